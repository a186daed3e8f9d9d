"""What raters are asked. The measures and scales are the thesis's (Tables 5.1 and B.2); the wording is ours."""

from __future__ import annotations

from typing import Literal, NamedTuple

from stepwatch.protocols.errors import StepwatchError
from stepwatch.tools.simulation.priors import KINDS

YES_NO = "yes", "no"
ONE_TO_FIVE = "1", "2", "3", "4", "5"
MODEL_LABELLED = "model-labelled"


class RubricError(StepwatchError):
    """A rating sheet cannot be made or read."""


class Measure(NamedTuple):
    name: str
    answers: tuple[str, ...]
    question: str
    of: Literal["mistake", "run"] = "mistake"
    video: bool = False

    @property
    def ordinal(self) -> bool:
        return self.answers[0].isdigit()

    @property
    def key(self) -> str:
        return self.name.replace(" ", "_").replace("-", "_")


VALIDITY = Measure("error validity", YES_NO, "Is this really a mistake? Say no if it is an acceptable way to work.")
LOGIC = Measure("procedure logic", YES_NO, "Going by the words, does this mistake make what follows impossible?")
CONFIDENCE = Measure("logic confidence", ONE_TO_FIVE[:3], "How sure is your procedure logic? 1 is a guess, 3 certain.")
STATES = Measure(
    "state-change coherence",
    YES_NO,
    "Does anything appear, vanish or change with nothing to cause it? This is no wherever procedure logic is no.",
)
TAXONOMY = Measure(
    "taxonomy fit",
    KINDS,
    "Which kind is it? wrong_execution: done with a detail wrong. deletion: not done. substitution: something else "
    "done in its place. insertion: an extra action. transposition: done out of order.",
)
MEASURES = (
    VALIDITY,
    Measure("human plausibility", ONE_TO_FIVE, "Would a real person slip like this here? 1 is never, 5 very readily."),
    Measure("confusability", ONE_TO_FIVE, "Could the person fail to notice it? 1 is glaring, 5 almost invisible."),
    LOGIC,
    CONFIDENCE,
    STATES,
    TAXONOMY,
    Measure("video plausibility", ONE_TO_FIVE, "On video, does it look acted? 1 is staged, 5 natural.", video=True),
    Measure(
        "sequence consistency",
        ONE_TO_FIVE,
        "Over the whole run, does each action come after what it needs? 1 is seldom, 5 always.",
        "run",
    ),
    Measure(
        "text-video grounding",
        ONE_TO_FIVE,
        "Over the whole run, do the words tell what the video shows? 1 is hardly, 5 throughout.",
        "run",
        video=True,
    ),
)
