"""Reads lines against the steps of one procedure."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.encoders.sentences import load_sentence_encoder
from stepwatch.engines.language.comparison import Comparison, Difference
from stepwatch.engines.language.representations import represent
from stepwatch.protocols.quantities import find_quantities


class StepReader:
    def __init__(self, step_texts: Sequence[str], representation: str = "raw") -> None:
        self._texts, self._representation = list(step_texts), representation
        self._vectors = load_sentence_encoder().encode([represent(text, representation) for text in step_texts])

    def log_likelihoods(self, text: str) -> Floats:
        vector = load_sentence_encoder().read(represent(text, self._representation)).vector
        scores = 25 * np.append(self._vectors @ vector, 0.4).astype(float)
        return scores - scores.max()

    def compare(self, pairs: Sequence[tuple[int, str]]) -> list[Comparison]:
        return [self._compare(self._texts[step], line) for step, line in pairs]

    def _compare(self, step: str, line: str) -> Comparison:
        for seen in find_quantities(line):
            asked = [quantity for quantity in find_quantities(step) if quantity.comparable(seen)]
            if asked and not any(quantity.allows(seen) for quantity in asked):
                return Comparison(0.95, differences=[Difference("amount", asked[0].text, seen.text)])
        return Comparison(0.05)
