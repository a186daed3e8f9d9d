"""A language model as one rater. It reads the words, and leaves the measures of video empty."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stepwatch.engines.vlm.interface import Choice, Vlm, quote
from stepwatch.tools.rubric.cases import Case
from stepwatch.tools.rubric.measures import MODEL_LABELLED

MOST_LINES = 16  # of the procedure and of the run, around the mistake
LONGEST_LINE = 160  # characters


def rater_name(vlm: Vlm) -> str:
    return f"{MODEL_LABELLED}: {vlm.identity}"


def rate(cases: Sequence[Case], vlm: Vlm, on_progress: Callable[[float], None]) -> dict[tuple[str, str], str]:
    answers = {}
    for done, case in enumerate(cases, 1):
        for mistake in (*case.mistakes, None):
            measures, shown = [m for m in case.measures(mistake) if not m.video], _shown(case, mistake)
            choices = [
                Choice(f"{shown}\n{m.question} Answer {' or '.join(worded)}.", worded)
                for m in measures
                for worded in [[answer.capitalize() for answer in m.answers]]
            ]
            for measure, chances in zip(measures, vlm.choose([], choices), strict=True):
                answers[case.item(mistake), measure.name] = measure.answers[chances.argmax()]
        on_progress(done / len(cases))
    return answers


def _shown(case: Case, mistake: int | None) -> str:
    marked = [place for place, line in enumerate(case.lines) if line.mistake == (mistake or 1) and not line.mends]
    start = max(min(marked[0] - MOST_LINES // 2, len(case.lines) - MOST_LINES), 0)
    window = slice(start, start + MOST_LINES)
    done = [quote(line.text[:LONGEST_LINE]) for line in case.lines[window]]
    asked = [f"Consider this part of it: {quote(case.lines[marked[0]].text[:LONGEST_LINE])}"] if mistake else []
    steps = (quote(step[:LONGEST_LINE]) for step in case.steps[window])
    return "\n".join(["The instructions:", *steps, "What a person did:", *done, *asked])
