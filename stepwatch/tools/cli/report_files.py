"""`report --html` and `--csv`: files that only their owner can read, and that replace nothing but their own kind."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import click

from stepwatch.pipelines.exporting import reports_csv
from stepwatch.pipelines.files import check_output, writing
from stepwatch.protocols.errors import NotFoundError
from stepwatch.protocols.replacing import replacing
from stepwatch.protocols.report import Report
from stepwatch.storage import Store
from stepwatch.storage.backups import COMPANIONS
from stepwatch.tools.cli.words import STANDARD_OUTPUT

# Each option's kind of file, and what an earlier one has near its beginning. A spreadsheet saves a table otherwise.
KINDS = {
    "--html": ("a report of stepwatch's", b'<meta name="generator" content="stepwatch">'),
    "--csv": ("a table as stepwatch wrote it", b'"run","started_utc","station",'),
}
BEGINNING_BYTES = 512


def export(
    store: Store, chosen: Report | None, to_show: Callable[[Report], Report], *, html: str | None, csv: str | None
) -> None:
    """Of every run, unless one is `chosen`."""
    if html is not None and csv is not None and os.path.realpath(html) == os.path.realpath(csv):
        raise click.UsageError("--html and --csv need a FILE each")
    for option, file in ("--html", html), ("--csv", csv):
        if file not in (None, STANDARD_OUTPUT):
            _check(store, option, str(file), with_run=chosen is not None)
    if html is not None:
        from stepwatch.runtime.web.report_file import run_html, runs_html

        _write(html, run_html(store, chosen) if chosen else runs_html(store, lambda run: to_show(store.report(run))))
    if csv is not None:
        reports = [chosen] if chosen else map(to_show, store.reports())
        _write(csv, reports_csv(store, reports, [chosen.run] if chosen else None))


def _check(store: Store, option: str, file: str, *, with_run: bool) -> None:
    kind, signature = KINDS[option]
    if not with_run:
        with suppress(NotFoundError):
            store.resolve_run(file)
            raise click.UsageError(f"{file!r} is a RUN, which goes first: `stepwatch report {file} {option} FILE`")

    def is_ours(path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as opened:
            return signature in opened.read(BEGINNING_BYTES)

    check_output(file, [f"{store.database.file}{ending}" for ending in (*COMPANIONS, "-station")], kind, is_ours)


def _write(file: str, pieces: Iterable[str]) -> None:
    content = (piece.encode(errors="replace") for piece in pieces)
    if file == STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(content)
        sys.stdout.buffer.flush()
        return
    with writing(file), replacing(Path(file), private=True) as draft, draft.open("wb") as opened:
        opened.writelines(content)
    click.echo(f"Written to {click.format_filename(file)}", err=True)
