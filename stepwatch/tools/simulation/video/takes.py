"""The demonstrations that runs are cut from, and those that are kept to teach."""

from __future__ import annotations

import filecmp
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from stepwatch.engines.rehearsal.cuts import Cuts, pieces_of
from stepwatch.engines.rehearsal.splicing import span_of
from stepwatch.pipelines.capture import Capture, is_video_file, source_name
from stepwatch.pipelines.sources.features import is_features, read_features
from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
from stepwatch.pipelines.sources.source import refuse_if_too_long
from stepwatch.pipelines.sources.step_times import read_step_times, step_times_beside
from stepwatch.pipelines.sources.traces import is_trace
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Segment
from stepwatch.tools.evaluation.suites.plain import truths_from_labels
from stepwatch.tools.evaluation.suites.task import Truth
from stepwatch.tools.simulation.suite import SimulationError

CUT_SHARE = 3  # one demonstration in this many gives footage, and the others teach


@dataclass(frozen=True)
class Take:
    path: str
    cuts: Cuts
    truth: Truth

    @property
    def name(self) -> str:
        return source_name(self.path)

    @property
    def flaws(self) -> list[str]:
        """Steps whose mistakes would stay in a run. A wrong order and a foreign action do not."""
        lasting = (flag for flag in self.truth.mistakes if flag.kind != "transposition")
        return sorted({flag.step for flag in lasting if flag.kind != "insertion" or not flag.step.startswith("@")})


def read_takes(paths: Sequence[str], procedure: Procedure) -> list[Take]:
    for path in paths:
        refuse_if_mistaken(path)
        if is_trace(path) or not is_video_file(path):
            raise SimulationError(f"{source_name(path)}: runs are cut from video files or .npz features")
    if len(set(map(is_features, paths))) > 1:
        raise SimulationError("the demonstrations must all be video, or all be .npz features")
    spans = [_span(path) for path in paths]
    if len(paths) < 2:
        raise SimulationError(
            "it needs two demonstrations or more, since runs that are cut from the one that teaches would flatter it"
        )
    for one, other in combinations(paths, 2):
        if filecmp.cmp(one, other, shallow=False):
            raise SimulationError(f"{one} and {other} are the same recording; give each demonstration once")
    labels: dict[str, Sequence[Segment]] = {path: _labels(path, procedure) for path in paths}
    truths = truths_from_labels(labels, procedure)
    return [Take(p, _cuts(p, labels[p], span, procedure), truths[p]) for p, span in zip(paths, spans, strict=True)]


def share_out(takes: Sequence[Take], procedure: Procedure) -> tuple[list[Take], list[Take], list[str]]:
    """Those that teach, those that are cut, and what to tell the user."""
    fit = [take for take in takes if not take.flaws]
    if not fit:
        raise SimulationError(
            f"no demonstration is a whole, correct run to cut from: as timed, {takes[-1].name} has a mistake at "
            f"'{takes[-1].flaws[0]}', and each of the others has one too"
        )
    footage = fit[-max(len(takes) // CUT_SHARE, 1) :]
    teaching = [take for take in takes if take not in footage]
    notes = [f"The runs are cut from {_names(footage)}, and the suite teaches on {_names(teaching)}."]
    taught, cut = ({piece.step for take in side for piece in take.cuts} for side in (teaching, footage))
    if untaught := [f"'{step.id}'" for step in procedure.steps if step.visible and step.id in cut - taught]:
        notes.append(f"No demonstration that teaches shows {', '.join(untaught)}, so no mistake there can be caught.")
    return teaching, footage, notes


def _names(takes: Sequence[Take]) -> str:
    return ", ".join(take.name for take in takes)


def _span(path: str) -> tuple[float, float | None]:
    if is_features(path):
        return span_of(read_features(path).times)
    with Capture(path, fps=1, max_side=16) as capture:
        refuse_if_too_long(capture.name, capture.duration)
        return 0.0, capture.duration


def _labels(path: str, procedure: Procedure) -> list[Segment]:
    beside = step_times_beside(path)
    if beside is None:
        raise SimulationError(
            f"{source_name(path)}: it has no step times, so it cannot be cut; write them in a .csv file of the same "
            "name, or let `stepwatch teach` find them, check its NAME.found.csv and rename that"
        )
    return read_step_times(beside, procedure)


def _cuts(path: str, segments: Sequence[Segment], span: tuple[float, float | None], procedure: Procedure) -> Cuts:
    start, end = span[0], span[1] or max(segment.end for segment in segments)
    cuts = pieces_of(0, segments, start, end)
    for segment in segments:
        if segment.start >= end or segment.end <= start:
            raise SimulationError(
                f"{source_name(path)}: its step times have a row from {segment.start:g} to {segment.end:g} s, "
                f"but it runs from {max(start, 0):g} to {end:g} s"
            )
    return _with_waits(cuts, procedure)


def _with_waits(cuts: Cuts, procedure: Procedure) -> Cuts:
    """A wait with no times of its own is the longest pause in its place, and must not move with another step."""
    cuts, needs = list(cuts), procedure.prerequisites
    for step in procedure.steps:
        if step.wait and not (step.optional or step.one_of) and all(piece.step != step.id for piece in cuts):
            since = max((n for n, piece in enumerate(cuts) if piece.step in needs[step.id]), default=-1)
            until = min((n for n, p in enumerate(cuts) if p.step and step.id in needs[p.step]), default=len(cuts))
            if pauses := [n for n in range(since + 1, until) if cuts[n].idle]:
                longest = max(pauses, key=lambda n: cuts[n].seconds)
                cuts[longest] = cuts[longest]._replace(step=step.id)
    return cuts
