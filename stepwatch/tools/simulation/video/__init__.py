"""Runs with planned mistakes, cut and joined from labelled demonstrations."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from stepwatch.pipelines.files import PathLike
from stepwatch.pipelines.sources.features import is_features
from stepwatch.protocols.display import printable
from stepwatch.protocols.procedure import Procedure, read_procedure
from stepwatch.tools.simulation.plans import is_correct_run
from stepwatch.tools.simulation.suite import SimulationError, Suite, run_name, writing_suite
from stepwatch.tools.simulation.video.clips import match_clips
from stepwatch.tools.simulation.video.features import join_features
from stepwatch.tools.simulation.video.film import join_video
from stepwatch.tools.simulation.video.shots import Editor, Script, Shot
from stepwatch.tools.simulation.video.takes import Take, read_takes, share_out

MOST_RUNS = 1000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VideoSuite:
    folder: Path
    scripts: list[Script]
    notes: list[str]  # what the user should know before scoring it


def write_video_suite(
    procedure_path: PathLike,
    demonstrations: Sequence[PathLike],
    *,
    count: int,
    seed: int,
    out: PathLike,
    clips: PathLike | None = None,
    on_progress: Callable[[str, float], None] | None = None,
) -> VideoSuite:
    """Some demonstrations teach, and the runs are cut from the others."""
    if not 1 <= count <= MOST_RUNS:
        raise SimulationError(f"from demonstrations it makes 1 to {MOST_RUNS} runs, not {count}")
    procedure = read_procedure(procedure_path)
    teaching, footage, notes = share_out(read_takes(list(map(str, demonstrations)), procedure), procedure)
    features, editors = is_features(footage[0].path), [Editor(take, procedure) for take in footage]
    scripts = [
        editors[number % len(editors)].script(
            run_name(number, ".npz" if features else ".mp4"), Random(f"{seed} {number}"), is_correct_run(number)
        )
        for number in range(1, count + 1)
    ]
    replacements = match_clips(Path(clips), scripts, features=features) if clips is not None else {}

    notes += _notes(procedure, scripts, replacements)
    about = {"seed": seed, "count": count, "cut_from": [take.name for take in footage], "notes": notes}
    with writing_suite(Path(out), procedure, about) as suite:
        for number, take in enumerate(teaching, 1):
            _add_demonstration(suite, take, f"demo-{number}{Path(take.path).suffix.lower()}")
        for done, script in enumerate(scripts):
            if on_progress:
                on_progress("Cutting runs", done / count)
            spans = (join_features if features else join_video)(script, replacements, suite.folder)
            pieces = [
                _exported(shot, script, span, replacements) for shot, span in zip(script.shots, spans, strict=True)
            ]
            suite.add_run(script.name, script.plan, spans, {"pieces": pieces})
    for note in notes:
        log.warning("%s", printable(note))
    return VideoSuite(suite.folder, scripts, notes)


def _add_demonstration(suite: Suite, take: Take, name: str) -> None:
    shutil.copyfile(take.path, suite.folder / name)
    suite.add_demonstration(name, [(segment.start, segment.end, segment.step) for segment in take.truth.segments])
    suite.runs[name]["correct"] = take.truth.correct
    for step, kind in sorted(take.truth.mistakes):
        suite.runs[name]["mistakes"].setdefault(step, []).append(kind)


def _exported(shot: Shot, script: Script, span: tuple[float, float], clips: dict[str, Path]) -> dict[str, Any]:
    clip = clips.get(shot.name)
    cuts = [{"start": round(p.start, 3), "end": round(p.end, 3), "pace": p.pace} for p in shot.work]
    piece = {
        "name": shot.name,
        "step": shot.act.step,
        "change": shot.act.change,
        "wording": shot.wording,
        "start": span[0],
        "end": span[1],
        "source": clip.name if clip else script.take.name,
        "cuts": [] if clip else cuts,
        "stand_in": shot.stand_in and not clip,
    }
    if shot.changed and not is_features(script.name):
        piece["first_frame"], piece["last_frame"] = shot.frame_names
    return piece


def _notes(procedure: Procedure, scripts: Sequence[Script], clips: dict[str, Path]) -> list[str]:
    notes = []
    if count := sum(shot.stand_in and shot.name not in clips for script in scripts for shot in script.shots):
        notes.append(
            f"Foreign actions with no footage of their own: {count}. Each is a stand-in made from another step, and "
            "says little about real ones. Replace them with --clips, or label other work in a demonstration."
        )
    if not any(step.min_seconds for step in procedure.steps):
        notes.append("No step has a min_seconds, so a shortened step would be no mistake, and none was made.")
    if clips:
        notes.append(f"Pieces replaced by clips: {len(clips)}.")
    return notes
