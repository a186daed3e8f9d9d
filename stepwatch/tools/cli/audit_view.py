"""What `audit` found."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table

from stepwatch.tools.cli.report_view import plain

if TYPE_CHECKING:
    from stepwatch.tools.audit.auditing import Audit
    from stepwatch.tools.audit.figures import Figure

TITLES = {
    "bias": "Option bias",
    "cast": "Self-consistency",
    "time": "Time",
    "telicity": "Telicity",
    "grounding": "Naming steps",
}


def print_audit(audit: Audit, stored: str | None, console: Console) -> None:
    console.print(plain(f"Audit of {audit.vlm}", "bold"))
    console.print("Figures are percentages, with their 95% intervals.", highlight=False)
    for part in audit.parts:
        for title in dict.fromkeys(figure.table for figure in part.figures):
            console.line()
            console.print(plain(f"{TITLES[part.part]}: {title[0].lower()}{title[1:]}", "bold"))
            console.print(_table([figure for figure in part.figures if figure.table == title]))
    console.line()
    for part in audit.parts:
        console.print(plain(f"{TITLES[part.part]}: ", "bold") + plain(part.verdict))
    console.line()
    console.print(plain(audit.verdict, "bold"))
    if stored:
        console.print(plain(stored))


def _table(figures: Sequence[Figure]) -> Table:
    columns = list(dict.fromkeys(figure.column for figure in figures))
    table = Table("", "items", "chance", *columns, box=None, padding=(0, 1))
    for row in dict.fromkeys(figure.row for figure in figures):
        own = {figure.column: figure for figure in figures if figure.row == row}
        items = "/".join(dict.fromkeys(str(figure.items) for figure in own.values()))
        chance = "/".join(dict.fromkeys(f"{100 * figure.chance:.0f}" for figure in own.values()))
        table.add_row(row, items, chance, *(_cell(own[column]) if column in own else "" for column in columns))
    return table


def _cell(figure: Figure) -> str:
    return f"{100 * figure.value:.0f} ({100 * figure.low:.0f}-{100 * figure.high:.0f})"
