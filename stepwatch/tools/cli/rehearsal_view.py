"""What `rehearse` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from stepwatch.tools.cli.report_view import plain

if TYPE_CHECKING:
    from stepwatch.engines.rehearsal.result import Cell, Rehearsal

STYLES = {"caught": "green", "partly": "yellow", "blind": "bold red"}
LEGEND = (
    "Each entry gives the trials caught, and below it the range in which the true chance likely lies (95%). "
    "?N were only suspected. ! is a blind spot. A foreign action comes straight after its step."
)


def print_rehearsal(rehearsal: Rehearsal, console: Console) -> None:
    count = rehearsal.demonstrations
    heading = f"Rehearsed {rehearsal.procedure} on {count} demonstration{'s' * (count != 1)} left out of the teaching"
    console.print(plain(heading, "bold"), end="\n\n")
    table = Table(box=None, padding=(0, 1), pad_edge=False)
    for name in ("step", *(cell.kind for cell in rehearsal.kinds)):
        table.add_column(name, overflow="fold", max_width=24 if name == "step" else 13)
    for row in rehearsal.steps:
        if row.cells:
            table.add_row(plain(row.step), *map(_entry, row.cells))
    table.add_row(plain("all steps", "bold"), *map(_entry, rehearsal.kinds))
    console.print(table)
    console.print()
    console.print(plain(LEGEND, "dim"))
    for row in rehearsal.steps:
        if row.unwatched:
            console.print(plain(f"'{row.step}' was not rehearsed. {row.unwatched}"))
    console.print()
    for sentence in rehearsal.summary:
        console.print(plain(sentence))
    console.print()
    console.print(plain("Blind spots" if rehearsal.blind_spots else "No blind spot among the mistakes tried.", "bold"))
    for spot in rehearsal.blind_spots:
        console.print(plain(f"- {spot.problem} {spot.remedy}"))
    console.print()
    console.print(plain(" ".join(rehearsal.caveats)))


def interval_of(cell: Cell) -> str:
    return f"{100 * cell.caught.low:.0f}-{cell.caught.high:.0%}"


def _entry(cell: Cell) -> Text:
    if cell.grade not in STYLES:
        return plain("not a mistake" if cell.why else "not tried", "dim")
    counts = f"{'! ' * (cell.grade == 'blind')}{cell.caught.count}/{cell.caught.of}" + f" ?{cell.unsure}" * bool(
        cell.unsure
    )
    return Text.assemble((counts, STYLES[cell.grade]), "\n", (interval_of(cell), "dim"))
