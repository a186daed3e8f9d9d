"""Reads lines against the steps of one procedure."""

from __future__ import annotations

from collections.abc import Sequence

from stepwatch.engines.arrays import Floats
from stepwatch.engines.language.comparison import Comparison
from stepwatch.engines.language.judge import judge
from stepwatch.engines.language.matching import Matcher
from stepwatch.engines.language.restating import in_full
from stepwatch.engines.language.sentence import Sentence, read


class StepReader:
    """Every answer rests on one line and the steps' texts, never on other lines."""

    def __init__(self, step_texts: Sequence[str], representation: str = "raw") -> None:
        self._steps = [Sentence(text) for text in step_texts]
        self._matcher = Matcher(self._steps, representation)

    def log_likelihoods(self, text: str) -> Floats:
        """[steps + 1] in nats, with a maximum of 0. The last is for belonging to no step."""
        return self._matcher.log_likelihoods(read(text))

    def compare(self, pairs: Sequence[tuple[int, str]]) -> list[Comparison]:
        """Compares each line with the step of the given index."""
        return [judge(in_full(self._steps[step], read(text), self._steps), read(text)) for step, text in pairs]
