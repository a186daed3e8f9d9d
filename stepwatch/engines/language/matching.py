"""Scores how well a line fits each step of a procedure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.language.amounts import Amount, amounts_in, compare_amounts
from stepwatch.engines.language.grammar import stems
from stepwatch.engines.language.omissions import is_bare_omission
from stepwatch.engines.language.representations import represent
from stepwatch.engines.language.sentence import Sentence, meaning

# Nats for each of `Matcher.clues`, and then the score of belonging to no step, by multinomial logistic regression.
WEIGHTS = {
    "raw": (19.2, 5.1, 3.7, 5.4, -2.0, 2.4, 9.4),
    "roles": (12.4, 6.6, 3.0, 4.2, -1.7, 1.8, 7.8),
    "action-object": (6.2, 8.7, 4.0, 4.8, -2.1, 1.4, 5.1),
}
UNRELATED = 0.3  # The cosine of two words that have nothing to do with each other.
BY_CHANCE = 0.2  # What keeps one word from ruling a step out.


class Matcher:
    def __init__(self, steps: Sequence[Sentence], representation: str) -> None:
        self._steps, self._representation = steps, representation
        self._vectors = [meaning(represent(step.text, representation)) for step in steps]
        *self._weights, self._no_step = WEIGHTS[representation]
        steps_with = Counter(stem for step in steps for stem in step.stems)
        self._rarities = [
            np.log([(len(steps) + 1) / max(steps_with[stem] for stem in stems(word.text)) for word in step.content])
            for step in steps
        ]

    def log_likelihoods(self, line: Sentence) -> Floats:
        if is_bare_omission(line):  # "Skipped this step" fits any step, and the order must decide.
            return np.append(np.zeros(len(self._steps)), -self._no_step if self._steps else 0.0)
        scores = np.append(self.clues(line) @ self._weights, self._no_step)
        return scores - scores.max()

    def clues(self, line: Sentence) -> Floats:
        """For each step: the sentences' cosine, the share of its words that the line has, how far the line's words
        single it out, whether a quantity agrees, whether only one of the two has a quantity, and whether the line
        has a quantity of the step's own thing that no step asks for."""
        if not self._steps:
            return np.zeros((0, len(self._weights)))
        told = [word for word in line.content if word not in line.doer]
        found = _relatedness([[step.likeness(word) for word in told] for step in self._steps])
        singled_out = np.log((found + BY_CHANCE) / (found.mean(axis=0) + BY_CHANCE)).sum(axis=1)
        vector = meaning(represent(line.text, self._representation))
        measures = any(amount.quantity.unit for amount in amounts_in(line))
        compared = [compare_amounts(step, line) for step in self._steps]
        fits_a_step = any(_of_a_thing_in(line, amounts.agreed) for amounts in compared)
        rows = []
        for step, step_vector, rarity, evidence, amounts in zip(
            self._steps, self._vectors, self._rarities, singled_out, compared, strict=True
        ):
            covered = _relatedness([line.likeness(word) for word in step.content]) @ rarity / (rarity.sum() or 1.0)
            alone = (measures or bool(amounts_in(step))) and not (amounts.agreed or amounts.differing)
            mismeasured = _of_a_thing_in(line, amounts.differing) and not fits_a_step
            by_words = step_vector @ vector, covered, evidence / np.sqrt(len(told) or 1)
            rows.append([*by_words, bool(amounts.agreed), alone, mismeasured])
        return np.array(rows, float)


def _of_a_thing_in(line: Sentence, pairs: list[tuple[Amount, Amount]]) -> bool:
    return any(wanted.thing and line.has(wanted.thing.head) for wanted, _ in pairs)


def _relatedness(likeness: list[float] | list[list[float]]) -> Floats:
    return np.clip((np.array(likeness, float) - UNRELATED) / (1 - UNRELATED), 0, 1)
