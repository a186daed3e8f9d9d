"""A mistake, and the sentence that tells it to a person."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Difference, Finding, Kind


class Form(Enum):
    """Each with its kind of finding, the end of its id, and its sentence."""

    SKIPPED = "deletion", "", "{step} was skipped."
    NONE_CHOSEN = "deletion", "", "Neither {step} nor {related} was done, and one of them is needed."
    TOO_FEW = "deletion", ":repeats", "{step} lasted long enough for {seen:.0f} of the {limit:.0f} times it asks for."
    TOO_FEW_COUNTED = "deletion", ":repeats", "{step} was done {seen:.0f} of the {limit:.0f} times it asks for."
    DENIED = "deletion", "", "{step} was not done: {detail}."
    REPLACED = "substitution", "", "{step} was not done: something else was done in its place."
    REPLACED_BY_STEP = "substitution", "", "{step} was not done: {related} was done again in its place."
    REPLACED_BY_LINE = "substitution", "", '{step} was not done. In its place: "{detail}"'
    OTHER_ACTION = "substitution", "", "{step} was replaced by another action: {detail}."
    EARLY = "transposition", "", "{step} was done before {related}, which should come first."
    REPEATED = "insertion", "", "{step} was done {seen:.0f} times, where the procedure allows {limit:.0f}."
    SECOND_CHOICE = "insertion", "", "{step} was done as well as its alternative, {related}."
    FOREIGN = "insertion", "", "Something that is no step of the procedure was done for {seen_time}."
    FOREIGN_LINE = "insertion", "", 'This is no step of the procedure: "{detail}"'
    DIFFERENT = "wrong_execution", ":different", "{step} was done differently: {detail}."
    CHECK_FAILED = "wrong_execution", ":check", '{step} failed its check, "{detail}": the picture says no.'
    SHORT = "wrong_execution", ":short", "{step} took {seen_time}, and should take at least {limit_time}."
    LONG = "wrong_execution", ":long", "{step} took {seen_time}, and should take at most {limit_time}."

    def __init__(self, kind: Kind, suffix: str, sentence: str) -> None:
        self.kind, self.suffix, self.sentence = kind, suffix, sentence


@dataclass(frozen=True)
class Mistake:
    form: Form
    step: str | None
    start: float
    end: float
    related: tuple[str, ...] = ()
    seen: float = 0.0  # a count or seconds, as the form has it
    limit: float = 0.0
    corrected: bool = False
    detail: str = ""  # words from a line, or about it
    differences: tuple[Difference, ...] = ()

    @property
    def id(self) -> str:
        moment = round(self.start, 2 if self.detail else 0)  # a line's time is exact, and a frame's is not
        return f"{self.form.kind}:{self.step or f'@{moment:.10g}'}{self.form.suffix}"

    @property
    def absence(self) -> bool:
        """Whether it rests on a step not having been seen."""
        return self.form.kind in ("deletion", "substitution") and not self.form.suffix

    @property
    def extra(self) -> bool:
        """Whether it rests on a step having been seen once more than it should."""
        return self.corrected or self.form in (Form.REPEATED, Form.SECOND_CHOICE)

    def finding(self, procedure: Procedure, confidence: float) -> Finding:
        names = [quoted(procedure, other) for other in self.related]
        names[3:] = [f"{len(names) - 3} more steps"] if len(names) > 4 else names[3:]
        joint = " nor " if self.form is Form.NONE_CHOSEN else " and "
        sentence = self.form.sentence.format(
            step=quoted(procedure, self.step) if self.step else "",
            related=joint.join(filter(None, [", ".join(names[:-1]), *names[-1:]])),
            detail=self.detail,
            seen=self.seen,
            limit=self.limit,
            seen_time=spoken_time(self.seen),
            limit_time=spoken_time(self.limit),
        )
        return Finding(
            id=self.id,
            kind=self.form.kind,
            step=self.step,
            related=list(self.related),
            start=round(float(self.start), 2),
            end=round(float(self.end), 2),
            confidence=round(float(confidence), 2),
            corrected=self.corrected,
            differences=list(self.differences),
            explanation=sentence + " It was then put right." * self.corrected,
        )


def quoted(procedure: Procedure, step_id: str) -> str:
    return f'"{procedure.by_id[step_id].text}"'


def not_verified(procedure: Procedure, step_id: str) -> str:
    return f"{quoted(procedure, step_id)} was not verified"


def is_suspicion(entry: Finding, procedure: Procedure) -> bool:
    """Of an entry in `unsure`. That a step was not verified is said of every run, and is none."""
    return entry.step is None or not entry.explanation.startswith(not_verified(procedure, entry.step))


def spoken_time(seconds: float) -> str:
    return f"{round(seconds, 1):g} s" if seconds < 120 else f"{round(seconds / 60, 1):g} min"
