"""Puts a list of options to the model: whole, reworded, or with one part taken away for BOLD."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.vlm.debias import centred_logs
from stepwatch.engines.vlm.interface import Choice, Vlm, quote

PAGE = 8  # options in one prompt
LONGEST = 160  # characters of one option or one line of speech
REWORDED = "reworded"
BY_LETTER = "Answer with the letter."


def quote_briefly(text: str) -> str:
    return quote(" ".join(text.split())[:LONGEST])


def lettered(lines: Sequence[str], options: Sequence[str], instruction: str = BY_LETTER) -> Choice:
    letters = ascii_uppercase[: len(options)]
    listed = [f"{letter}. {option}" for letter, option in zip(letters, options, strict=True)]
    return Choice("\n".join([*filter(None, lines), *listed, instruction]), tuple(letters))


@dataclass(frozen=True)
class Asker:
    vlm: Vlm
    variant: str = ""  # REWORDED, or one of ATTACKS

    @property
    def wording(self) -> int:
        return int(self.variant == REWORDED)

    def pick(self, pictures: Sequence[np.ndarray], context: str, question: str, options: Sequence[str]) -> Floats:
        """[options] log-chances, up to a constant. Several pages are compared through their "none of these"."""
        order = np.arange(len(options))[:: -1 if self.variant == REWORDED else 1]
        pages = np.array_split(order, -(-len(options) // PAGE))
        other = ["None of these"] if len(pages) > 1 else []
        choices = [self._choice(context, question, [*(options[k] for k in page), *other]) for page in pages]
        logs = np.empty(len(options))
        for page, answer in zip(pages, self.vlm.choose(pictures, choices), strict=True):
            own = centred_logs(answer)
            logs[page] = own[: len(page)] - own[-1]
        return logs

    def affirm(self, pictures: Sequence[np.ndarray], question: str, things: Sequence[str]) -> Floats:
        """[things] the log-odds of yes, where the question has a place for each thing."""
        if self.variant == "options" or not things:
            return np.zeros(len(things))
        form = "{}" if self.variant == "question" else question
        choices = [Choice(f"{form.format(quote_briefly(thing))} Answer yes or no.") for thing in things]
        return 2 * centred_logs(np.array(self.vlm.choose(pictures, choices)))[:, 0]

    def _choice(self, context: str, question: str, options: Sequence[str]) -> Choice:
        shown = ascii_uppercase[: len(options)] if self.variant == "options" else options
        return lettered([context, "" if self.variant == "question" else question], shown)
