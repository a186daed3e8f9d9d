"""Output that needs no rich, which takes longer to import than most of it takes to print."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from stepwatch.protocols.report import Report

if TYPE_CHECKING:
    from stepwatch.storage.reviews import Review

STANDARD_OUTPUT = "-"
VERDICT_COLOURS = {"conforms": "green", "deviated": "red", "inconclusive": "yellow"}


def show_report(report: Report, *, as_json: bool, review: Review | None = None) -> None:
    """On standard output. The JSON is the report as it was made, without its review."""
    if as_json:
        print(json.dumps(report, default=vars), flush=True)
        return
    from rich.console import Console

    from stepwatch.tools.cli.report_view import print_report

    print_report(report, Console(), review)
