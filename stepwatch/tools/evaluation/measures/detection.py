"""How well the mistakes were found."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np

from stepwatch.engines.debrief.verdict import Conclusion
from stepwatch.protocols.report import Finding, Kind
from stepwatch.tools.evaluation.measures.averages import Figures, mean, ratio
from stepwatch.tools.evaluation.outcome import Outcome
from stepwatch.tools.evaluation.suites.task import Flag, flags_of

ALL_KINDS = get_args(Kind)
SKIPS = ("deletion",)
SEQUENCE_KINDS = "deletion", "insertion", "transposition"
DONE_KINDS = tuple(kind for kind in ALL_KINDS if kind not in SKIPS)  # these have footage to be judged


class Agreement(NamedTuple):
    hits: int
    found: int
    true: int

    @classmethod
    def of(cls, pairs: Sequence[tuple[Set[object], Set[object]]]) -> Agreement:
        """Pools each run's found and true sets."""
        hits = sum(len(found & true) for found, true in pairs)
        return cls(hits, sum(len(found) for found, _ in pairs), sum(len(true) for _, true in pairs))

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.hits, self.found + self.true)


def detection_figures(outcomes: Sequence[Outcome]) -> Figures:
    flags = [(outcome.flags, outcome.truth.mistakes) for outcome in outcomes]
    sequence, skips, any_kind = (by_step(flags, kinds) for kinds in (SEQUENCE_KINDS, SKIPS, ALL_KINDS))
    correct = [outcome for outcome in outcomes if outcome.truth.correct]
    with_skips = [outcome for outcome in outcomes if steps_with(outcome.truth.mistakes, SKIPS)]
    scores = [pair for outcome in outcomes for pair in _step_scores(outcome)]
    return {
        "recall": ratio(sequence.hits, sequence.true),
        "precision": ratio(sequence.hits, sequence.found),
        "skip_f1": skips.f1,
        "any_f1": any_kind.f1,
        "typed_f1": Agreement.of(flags).f1,
        "step_auc": auc([s for s, faulty in scores if faulty], [s for s, faulty in scores if not faulty]),
        "eda": mean(right for outcome in outcomes for right in _segments_judged_right(outcome)),
        "false": mean(len(steps_with(outcome.flags)) for outcome in correct),
        "clean": mean(not outcome.flags for outcome in correct),
        "exact": mean(found == true for found, true in flags),
        "wrong": ratio(any_kind.found - any_kind.hits, len(outcomes)),
        "inconclusive": mean(outcome.conclusion.verdict == "inconclusive" for outcome in outcomes),
        "passed": mean(outcome.conclusion.verdict == "conforms" for outcome in with_skips),
    }


def flag_everything(outcome: Outcome) -> Outcome:
    """The control: it knows when each step was done, and holds every kind of mistake against every one."""
    findings = [
        Finding(id=f"{kind}:{step.id}", kind=kind, step=step.id, start=0, end=0, confidence=1, explanation="")
        for step in outcome.task.procedure.steps
        for kind in ALL_KINDS
    ]
    return replace(outcome, conclusion=Conclusion("deviated", None, list(outcome.truth.segments), findings))


def steps_with(flags: Iterable[Flag], kinds: Collection[str] = ALL_KINDS) -> set[str]:
    return {flag.step for flag in flags if flag.kind in kinds}


def by_step(flags: Iterable[tuple[Set[Flag], Set[Flag]]], kinds: Collection[str]) -> Agreement:
    """Agreement on which steps have a mistake of any of these kinds."""
    return Agreement.of([(steps_with(found, kinds), steps_with(true, kinds)) for found, true in flags])


def auc(faulty: Sequence[float], sound: Sequence[float]) -> float | None:
    """The chance that a faulty step scores above a sound one, a tie counting half."""
    ranked = np.sort(sound)
    below, not_above = np.searchsorted(ranked, faulty, "left"), np.searchsorted(ranked, faulty, "right")
    return ratio(float(np.sum(below + not_above)) / 2, len(faulty) * len(sound))


def _step_scores(outcome: Outcome) -> list[tuple[float, bool]]:
    """Each step's highest confidence, and whether it has a labelled mistake."""
    scores: dict[str, float] = {}
    for entry in outcome.conclusion.findings + outcome.conclusion.unsure:
        for step, _ in flags_of([entry], outcome.truth.segments):
            scores[step] = max(scores.get(step, 0.0), entry.confidence)
    faulty = steps_with(outcome.truth.mistakes)
    return [(scores.get(step, 0.0), step in faulty) for step in outcome.task.procedure.by_id]


def _segments_judged_right(outcome: Outcome) -> Iterator[bool]:
    """For each labelled segment, whether most of its frames are accused exactly when it is faulty."""
    flagged, faulty = steps_with(outcome.flags, DONE_KINDS), steps_with(outcome.truth.mistakes, DONE_KINDS)
    accused = np.array([step in flagged for step in outcome.final], bool)
    for finding in outcome.conclusion.findings:
        if finding.step is None or finding.kind == "substitution":
            accused |= (finding.start <= outcome.times) & (outcome.times < finding.end)
    for index, (segment, frames) in enumerate(zip(outcome.truth.segments, outcome.frames_by_segment(), strict=True)):
        is_faulty = segment.step in faulty or f"@{index}" in faulty
        if len(frames) and (segment.step or is_faulty):
            yield bool(accused[frames].mean() > 0.5) == is_faulty
