"""Tries the VLM on the demonstrations, to learn which of its answers can be believed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from stepwatch.engines import shots
from stepwatch.engines.advice.hints import Hints
from stepwatch.engines.advice.model import Advice
from stepwatch.engines.advice.questions import said_around
from stepwatch.engines.evidence import CLEAR, Evidence, appraise
from stepwatch.engines.habits import Visit
from stepwatch.engines.teaching.fitting import Lesson
from stepwatch.engines.vlm import vlm_installed
from stepwatch.engines.vlm.checks import question_for, try_check
from stepwatch.engines.vlm.groundings import DEFAULT_GROUNDING, GroundingTrial, Moment, try_grounding
from stepwatch.engines.vlm.interface import Vlm, quote
from stepwatch.pipelines.advice import opened_vlm
from stepwatch.pipelines.keyframes import from_jpeg
from stepwatch.pipelines.sources.recordings import OnProgress
from stepwatch.pipelines.sources.video import Eye
from stepwatch.pipelines.stills import clearest_frames
from stepwatch.pipelines.teaching.options import Options
from stepwatch.protocols.errors import EncoderError, VlmError
from stepwatch.protocols.line import Line

MOST_DEMONSTRATIONS = 3
MOST_EXAMPLES = 36  # for the grounding
NOT_INSTALLED = "The checks were not tried, and will make no findings: the extra `vlm` is not installed."


class Pictured(NamedTuple):
    demonstration: int
    visit: Visit
    before: list[bytes]
    during: list[bytes]
    after: list[bytes]


@dataclass(frozen=True)
class Tryout:
    lesson: Lesson
    sources: Sequence[str]
    words: Sequence[Sequence[Line]]
    eye: Eye
    options: Options
    on_progress: OnProgress | None

    def advice(self) -> tuple[Advice | None, list[str]]:
        """With what the teacher should hear. A procedure's own checks are tried unasked, where that can be done."""
        if not (self.options.vlm or any(step.check for step in self.lesson.graph.steps)):
            return None, []
        if not (self.options.vlm or vlm_installed()):
            return None, [NOT_INSTALLED]
        try:
            with opened_vlm(self.options.vlm or True) as vlm:
                assert vlm
                return self._try(vlm)
        except (VlmError, EncoderError) as error:
            if self.options.vlm:
                raise
            return None, [f"The checks were not tried, and will make no findings: {error}"]

    def _try(self, vlm: Vlm) -> tuple[Advice, list[str]]:
        steps, pictured = self.lesson.graph.steps, list(self._pictures())
        advice, told = Advice(vlm.identity, {}, [], None, [step.text for step in steps]), []
        for k, step in enumerate(steps):
            if self.on_progress:
                self.on_progress("Trying the VLM", k, len(steps) + 1)
            if not (question := question_for(step) if self.options.vlm else step.check):
                continue
            # A step that is done again begins with its result there, and may have been botched before.
            own = [
                [each for each in pictured if (each.demonstration, each.visit.step) == (d, k)]
                for d in range(len(self.sources))
            ]
            done = [from_jpeg(jpeg) for visits in own if visits for jpeg in visits[-1].after]
            not_done = [from_jpeg(jpeg) for visits in own if visits for jpeg in visits[0].before]
            trial = try_check(vlm, question, done, not_done)
            advice.checks[step.id] = asdict(trial)
            advice.drawn.extend([] if step.check else [step.id])
            told.append(
                f"The check of {step.id}, {quote(question)}, is {'on' if trial.usable else 'off'}: {trial.reason}."
            )
        if not self.options.vlm or len(steps) < 2:
            return advice, told
        name = self.options.grounding or DEFAULT_GROUNDING
        grounding = try_grounding(name, vlm, advice.grounded, self._examples(pictured))
        return replace(advice, grounding=asdict(grounding)), [*told, _told_of(grounding)]

    def _pictures(self) -> Iterator[Pictured]:
        lesson = self.lesson
        for d, (source, shown) in enumerate(
            zip(self.sources[:MOST_DEMONSTRATIONS], lesson.demonstrations, strict=False)
        ):
            windows = [[shots.before(*v[1:]), [shots.during(*v[1:])], shots.after(*v[1:])] for v in shown.visits]
            wanted = [window for parts in windows for part in parts for window in part]
            found = clearest_frames(source, self.eye, lesson.interval, lesson.stirs[d], wanted)
            for visit, parts in zip(shown.visits, windows, strict=True):
                yield Pictured(d, visit, *([found[each] for each in part if each in found] for part in parts))

    def _examples(self, pictured: Sequence[Pictured]) -> list[tuple[Moment, int]]:
        usable = [each for each in pictured if each.during]
        chosen = [usable[index] for index in sorted(np.random.default_rng(0).permutation(len(usable))[:MOST_EXAMPLES])]
        hints, count = {d: self._hints(d) for d in {each.demonstration for each in chosen}}, len(self.lesson.graph)
        examples = []
        for d, (step, start, end), _, (jpeg,), _ in chosen:
            hinted = known.at((start + end) / 2) if (known := hints[d]) else np.full(count, 1 / count)
            examples.append((Moment(from_jpeg(jpeg), said_around(self.words[d], start, end), hinted), step))
        return examples

    def _hints(self, demonstration: int) -> Hints | None:
        """From a model that has not seen this demonstration, since one that has is never wrong."""
        lesson, shown = self.lesson, self.lesson.demonstrations[demonstration]
        if len(lesson.demonstrations) == 1:
            return None
        model, views = lesson.model(self.options.budget, [demonstration]), [CLEAR] * len(shown.times)
        evidence = Evidence(shown.times, *appraise(model, shown.vectors), lesson.stirs[demonstration], views)
        return Hints(evidence, model, lesson.graph)


def _told_of(trial: GroundingTrial) -> str:
    weight = (
        f"Its opinion has the weight {trial.weight:.2f}." if trial.weight else "Its opinion of the step is not used."
    )
    return (
        f"The VLM named the step in {trial.accuracy_after:.0%} of {trial.examples} pictures by the grounding "
        f"`{trial.name}` ({trial.accuracy_before:.0%} before debiasing, and {trial.chance:.0%} by chance). {weight}"
    )
