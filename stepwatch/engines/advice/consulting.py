"""The VLM's part in a debrief. It asks only what has not been answered, so stored answers serve without the VLM."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import islice

import numpy as np

from stepwatch.engines import shots
from stepwatch.engines.advice.checking import judge_check, with_checks
from stepwatch.engines.advice.hints import Hints
from stepwatch.engines.advice.questions import Questions, said_around
from stepwatch.engines.debrief.verdict import WORTH_SAYING, Conclusion
from stepwatch.engines.evidence import Evidence
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import FrameModel
from stepwatch.engines.shots import Shot, Window
from stepwatch.engines.vlm.describing import describe
from stepwatch.engines.vlm.interface import Vlm, quote
from stepwatch.protocols.advice import Answer
from stepwatch.protocols.errors import VlmError
from stepwatch.protocols.report import Check, Finding, Segment

MOST_LOOKS = 8  # second opinions, and again descriptions, in one debrief
FAILED_AUDIT = "The VLM did not beat chance in its audit, so it has no weight, and its checks only raise doubts."

Album = Callable[[Window], Shot | None]  # the clearest picture that was kept of a time


class Consultation:
    def __init__(
        self,
        answers: Sequence[Answer],
        vlm: Vlm | None,
        album: Album,
        model: FrameModel,
        graph: StepGraph,
        keep: Callable[[Answer], None],
    ) -> None:
        """One VLM is heard: the one that was tried on this procedure, if it has answered. `keep` gets new answers."""
        tried = [answer.vlm for answer in answers if model.advice and answer.vlm == model.advice.vlm]
        identity = tried[0] if tried else vlm.identity if vlm else answers[-1].vlm
        self.answers = [answer for answer in answers if answer.vlm == identity]
        self._questions, self._keep = Questions(identity, model, graph), keep
        self._failure = (
            "" if not vlm or vlm.identity == identity else "the one that teaching tried has answered already."
        )
        self._unanswered: list[str] = []
        self._vlm, self._album, self._model, self._graph = vlm, album, model, graph

    def second_opinions(self, conclusion: Conclusion, evidence: Evidence) -> bool:
        """Asks which step is shown wherever that could change a finding. Gives whether anything was learnt."""
        known, disputed = len(self.answers), list(islice(_disputed(conclusion), MOST_LOOKS))
        if disputed and self._vlm and self._questions.grounding and not conclusion.distrusted:
            hints = Hints(evidence, self._model, self._graph)
            for segment in disputed:
                self._ground((segment.start, segment.end), evidence, hints)
        return len(self.answers) > known

    def checked(self, conclusion: Conclusion, *, finished: bool, confirmed: Set[str]) -> tuple[Conclusion, list[Check]]:
        """Each step's last visit is the one that counts."""
        last, procedure = {segment.step: segment for segment in conclusion.segments}, self._graph.procedure
        found = {step: self._check(step, last[step]) for step in self._questions.checks if step in last}
        self._unanswered = [step for step, check in found.items() if check is None]
        checks = sorted(filter(None, found.values()), key=lambda check: check.t)
        return with_checks(
            conclusion, checks, self._questions, procedure, finished=finished, confirmed=confirmed
        ), checks

    def described(self, conclusion: Conclusion) -> Conclusion:
        unplanned = [each for each in (*conclusion.findings, *conclusion.unsure) if _unplanned(each)]
        told = {each.id: self._describe(each) for each in unplanned[: 0 if conclusion.distrusted else MOST_LOOKS]}
        findings, unsure = ([told.get(f.id, f) for f in part] for part in (conclusion.findings, conclusion.unsure))
        return replace(conclusion, findings=findings, unsure=unsure)

    def notes(self) -> list[str]:
        questions = self._questions
        untried = [step for step in questions.checks if step not in questions.trials]
        unfollowed = [step.id for step in self._graph.unfollowed if step.check]
        notes = {
            f"The VLM was not asked everything: {self._failure}": self._failure,
            f"Checks with no answer, or no clear picture: {', '.join(self._unanswered)}.": self._unanswered,
            f"Checks of steps that the camera does not follow: {', '.join(unfollowed)}.": unfollowed,
            f"Checks that teaching turned off: {', '.join(questions.turned_off)}.": questions.turned_off,
            f"Checks that make no findings until `teach --vlm` has tried them: {', '.join(untried)}.": untried,
            FAILED_AUDIT: questions.failed_audit,
        }
        return [note for note, due in notes.items() if due]

    def _ground(self, visit: Window, evidence: Evidence, hints: Hints) -> None:
        if not self._answered("grounding", [visit]) and (shot := self._album(shots.during(*visit))):
            said = said_around(evidence.lines, *visit)
            self._ask(lambda vlm: [self._questions.ground(vlm, visit, shot.t, shot.pixels, said, hints.at(shot.t))])

    def _check(self, step: str, segment: Segment) -> Check | None:
        visit = segment.start, segment.end
        windows, question = shots.after(*visit), self._questions.checks[step]

        def answered() -> list[Answer]:
            return [answer for answer in self._answered("check", windows) if answer.question == question]

        asked = [window for window in windows if any(window[0] < each.t <= window[1] for each in answered())]
        if not answered() or judge_check(step, answered(), self._questions).answer != "yes":
            pictures = (shot[:2] for window in windows if window not in asked and (shot := self._album(window)))
            self._ask(lambda vlm: self._questions.check(vlm, step, visit, pictures))
        return judge_check(step, answered(), self._questions) if answered() else None

    def _describe(self, finding: Finding) -> Finding:
        span = finding.start, finding.end
        if not self._answered("description", [span]) and (
            shot := self._album(shots.during(*span)) or self._album(span)
        ):
            self._ask(
                lambda vlm: [Answer(shot.t, "description", vlm.identity, "", *span, text=describe(vlm, shot.pixels))]
            )
        for answer in self._answered("description", [span]):
            if answer.text:
                return replace(finding, explanation=f"{finding.explanation} The VLM's guess: {quote(answer.text)}.")
        return finding

    def _answered(self, kind: str, windows: Sequence[Window]) -> list[Answer]:
        return [a for a in self.answers if a.kind == kind and any(start < a.t <= end for start, end in windows)]

    def _ask(self, asking: Callable[[Vlm], Iterable[Answer]]) -> None:
        """After one failure the rest are not tried, since each might take the whole deadline."""
        try:
            for answer in asking(self._vlm) if self._vlm and not self._failure else ():
                self.answers.append(answer)
                self._keep(answer)
        except VlmError as error:
            self._failure = str(error)


def _unplanned(finding: Finding) -> bool:
    return finding.step is None or (finding.kind == "substitution" and not finding.related)


def _disputed(conclusion: Conclusion) -> Iterator[Segment]:
    """The visits on which a finding or a suspicion rests, those of the most doubtful first."""
    alleged = [each for each in (*conclusion.findings, *conclusion.unsure) if each.confidence >= WORTH_SAYING]
    middles = np.array([(segment.start + segment.end) / 2 for segment in conclusion.segments])
    for finding in sorted(alleged, key=lambda each: abs(each.confidence - 0.5)):
        nearest = np.argsort(np.abs(middles - (finding.start + finding.end) / 2))
        yield from (conclusion.segments[index] for index in nearest[: 2 if finding.kind == "deletion" else 1])
