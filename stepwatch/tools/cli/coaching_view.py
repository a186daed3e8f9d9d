"""What `teach` tells the teacher."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table

from stepwatch.tools.cli.report_view import plain

if TYPE_CHECKING:
    from stepwatch.pipelines.teaching.options import Teaching

GRADE_STYLES = {"reliable": "green", "weak": "yellow", "unrecognised": "red", "untested": "dim"}


def print_teaching(teaching: Teaching, out: str, console: Console) -> None:
    model, coaching = teaching.model, teaching.coaching
    count = model.habits.demonstrations
    console.print(
        plain(f"Taught {model.procedure} from {count} demonstration{'s' * (count > 1)}: {out}", "bold"), end="\n\n"
    )
    table = Table("step", "shown", "takes", "recognised", "", "looks like", box=None, padding=(0, 1))
    for step in coaching.steps:
        table.add_row(
            plain(step.step),
            f"{step.shown} of {count}",
            f"{step.seconds:g} s",
            "" if step.recognised is None else f"{step.recognised:.0%}",
            plain(step.grade, GRADE_STYLES[step.grade]),
            plain(step.looks_like or ""),
        )
    console.print(table)
    console.print()
    console.print(plain(coaching.false_alarms))
    for advice in coaching.advice:
        console.print(plain(f"- {advice}"))
    if teaching.written:
        console.print("\nStep times were found for you. To correct them, save each beside its video as NAME.csv:")
        for path in teaching.written:
            console.print(plain(f"  {path}"), soft_wrap=True)
