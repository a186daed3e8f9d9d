"""A comparison, for people."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from stepwatch.engines.comparing.results import Cell, ComparedRun, Comparison, Words
from stepwatch.protocols.display import clock
from stepwatch.tools.cli.report_view import plain
from stepwatch.tools.cli.words import VERDICT_COLOURS

STEP_WIDTH, CELL_WIDTH = 20, 13


def print_comparison(comparison: Comparison, console: Console) -> None:
    def section(title: str, *parts: RenderableType) -> None:
        if parts:
            console.print(Text(f"\n{title}", "bold"))
        for part in parts:
            console.print(Padding.indent(part, 2))

    odd = comparison.odd_one_out
    console.print(plain(f"{comparison.procedure}: {odd.sentence}", "bold"))
    for reason in odd.reasons + odd.caveats:
        console.print(Padding.indent(plain(reason), 2))
    for note in comparison.notes:
        console.print(plain(f"Note: {note}"))
    section("Runs", _grid(map(_run, comparison.runs)))
    section("Steps, each with its place in the run", *_steps(comparison, console.width))
    section("Shared", *map(plain, comparison.shared))
    if differences := [row for run in comparison.runs for row in _differences(run)]:
        section("Differences", _grid(differences))
    if comparison.vlm:
        section("The VLM's words, which are guesses and never findings", *_words(comparison, comparison.vlm))


def _grid(rows: Iterable[list[Text]]) -> Table:
    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*row)
    for column in table.columns:
        column.overflow = "fold"
    return table


def _run(run: ComparedRun) -> list[Text]:
    verdict = plain(run.overruled, "bold") if run.overruled else plain(run.verdict, VERDICT_COLOURS[run.verdict])
    return [plain(run.letter, "bold"), plain(run.run), plain(clock(run.duration)), verdict, plain(run.source, "dim")]


def _steps(comparison: Comparison, width: int) -> Iterator[Table]:
    """As many runs to a table as fit."""
    most = max((width - STEP_WIDTH) // CELL_WIDTH, 2)
    for first in range(0, len(comparison.runs), most):
        heads = [plain(run.letter, "bold") for run in comparison.runs[first : first + most]]
        rows = ([plain(step.id), *map(_cell, step.cells[first : first + most])] for step in comparison.steps)
        yield _grid([[Text(), *heads], *rows])


def _cell(cell: Cell) -> Text:
    if cell.seconds is None:
        return plain(cell.state, "red" if cell.state == "skipped" else "dim")
    return plain(f"#{cell.place} ", "dim") + plain(f"{cell.seconds:.1f} s")


def _differences(run: ComparedRun) -> Iterator[list[Text]]:
    if run.doubt:
        yield [plain(run.letter, "bold"), plain("unsure", "yellow"), plain(run.doubt)]
    for each in run.differences:
        kind = plain("mistake", "red") if each.mistake else plain(each.aspect, "dim")
        yield [plain(run.letter, "bold"), kind, plain(each.sentence)]


def _words(comparison: Comparison, words: Words) -> Iterator[Text]:
    letters = {run.run: run.letter for run in comparison.runs}
    yield plain(words.sentence)
    for remark in words.remarks:
        own, theirs = f'{letters[remark.run]}: "{remark.words}"', f'{letters[remark.other_run]}: "{remark.other_words}"'
        yield plain(f"{remark.category.capitalize()}, at {remark.step}. {own} {theirs}")
