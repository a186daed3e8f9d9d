"""The folder that `--out` fills."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from stepwatch.pipelines.files import write_whole, writing
from stepwatch.tools.evaluation.outcome import Outcome
from stepwatch.tools.evaluation.plots.confusion import draw_confusion
from stepwatch.tools.evaluation.plots.curves import draw_calibration, draw_tradeoff
from stepwatch.tools.evaluation.plots.drawing import png
from stepwatch.tools.evaluation.plots.timeline import draw_timeline
from stepwatch.tools.evaluation.summary import Summary, by_task, figures_of

LONGEST_NAME = 50  # characters, which may take four bytes each


def make_folders(out: Path) -> None:
    """Comes before the work, so that a bad path costs no time."""
    with writing(f"in {out}"):
        for name in "timelines", "confusion":
            (out / name).mkdir(parents=True, exist_ok=True)


def write_results(out: Path, summary: Summary, outcomes: Sequence[Outcome]) -> None:
    timelines = [_picture("timelines", n, f"{o.task.name}-{Path(o.run).stem}") for n, o in enumerate(outcomes, 1)]
    lines = [json.dumps({**_run_result(o), "timeline": name}) for o, name in zip(outcomes, timelines, strict=True)]
    with writing(f"in {out}"):
        write_whole(out / "figures.json", f"{json.dumps(summary.to_dict(), indent=2)}\n".encode())
        write_whole(out / "runs.jsonl", "".join(f"{line}\n" for line in lines).encode())
        write_whole(out / "calibration.png", png(draw_calibration, summary))
        write_whole(out / "tradeoff.png", png(draw_tradeoff, summary))
        for number, (task, own) in enumerate(by_task(outcomes).items(), 1):
            write_whole(out / _picture("confusion", number, task), png(draw_confusion, own))
        for outcome, name in zip(outcomes, timelines, strict=True):
            write_whole(out / name, png(draw_timeline, outcome))


def _run_result(outcome: Outcome) -> dict[str, Any]:
    true = outcome.truth.mistakes
    return {
        "task": outcome.task.name,
        "run": outcome.run,
        "correct": outcome.truth.correct,
        "caught": sorted(outcome.flags & true),
        "missed": sorted(true - outcome.flags),
        "false": sorted(outcome.flags - true),
        "figures": figures_of([outcome]),
        **asdict(outcome.conclusion),
        "warnings": [{"t": t, "state": state, "finding": asdict(finding)} for t, state, finding in outcome.changes],
    }


def _picture(folder: str, number: int, words: str) -> str:
    """The number keeps apart the names that differ only in what is dropped."""
    safe = re.sub(r"\W+", "-", words)[-LONGEST_NAME:].strip("-")
    return f"{folder}/{number:03}-{safe}.png"
