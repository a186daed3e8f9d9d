"""A language model as writer and as judge. What it writes is used only once rules and model have both passed it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import TYPE_CHECKING

from stepwatch.engines.vlm.interface import Choice, Vlm, quote
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation.acts import Edit, Error
from stepwatch.tools.simulation.lexicon import confusions
from stepwatch.tools.simulation.phrases import parts_of_speech
from stepwatch.tools.simulation.text.script import Rewrite, Swap
from stepwatch.tools.simulation.text.writer import RuleWriter

if TYPE_CHECKING:
    import numpy as np

LINE_GRAMMAR = r"[A-Z] [a-zA-Z0-9 ,'/%-]{3,140}"
LINE_TOKENS = 48
LONGEST_QUOTED = 300  # characters of a step
SURE = 0.6  # the judge's chance from which its answer counts
EXAMPLE_STEPS = "Sand the shelf with the fine paper", "Pour 2 cups of water into the pot"
ORDERS: dict[Edit, tuple[str, ...]] = {  # what is asked for, and that for each of the examples
    "botched": (
        "The step with one detail wrong",
        "Sand the shelf with the coarse paper",
        "Pour 5 cups of water into the pot",
    ),
    "replaced": ("Another action, done in its place", "Varnish the shelf", "Scrub the pot"),
    "foreign": ("A needless action, done after it", "Draw a line on the shelf", "Drop a spoon into the pot"),
}
READINGS: dict[Edit | None, str] = {
    None: "the same action, done correctly",
    "botched": "the same action, done wrongly",
    "replaced": "a different action",
}


def quoted(text: str) -> str:
    return quote(text[:LONGEST_QUOTED])


class ModelWriter:
    """`frames` has a picture from the middle of some steps. `counts` records what became of the model's lines."""

    def __init__(
        self, procedure: Procedure, rules: RuleWriter, vlm: Vlm, frames: Mapping[str, np.ndarray], counts: Counter[str]
    ) -> None:
        self._procedure, self._rules, self._vlm, self._frames, self._counts = procedure, rules, vlm, frames, counts
        self._written, self._reads_as = cache(self._write), cache(self._read)
        self._fit = cache(self._fits_frame)

    def rewrite(self, error: Error, fallback: Rewrite) -> Rewrite:
        if fallback.role == "duration" or fallback.seconds:
            return fallback
        written = self.passed(error.step, error.edit, self._written(error.step, error.edit, fallback.role))
        if written or error.step not in self._frames or self._fit(error.step, fallback.text) >= 0.5:
            return written or fallback
        options = [option for option in self._rules.options(error.step, error.edit) if not option.seconds]
        best = max(options, key=lambda option: self._fit(error.step, option.text))
        self._counts["changed to fit the frame"] += best != fallback
        return best

    def passed(self, step_id: str, edit: Edit, text: str) -> Rewrite | None:
        step, undo = self._procedure.by_id[step_id], self._rules.steps[step_id].undo
        undo = undo if edit == "botched" else "Put things back as they were"
        swap = _swap_in(step.text, text) if edit == "botched" else None
        rewrite = Rewrite(text, "model", undo, undo if edit == "foreign" else "", swap, lasting=True, by="model")
        objection = self._rules.judge.objection(step, edit, rewrite) or self._objection(step, edit, text)
        self._counts[f"refused: {objection}" if objection else "kept"] += 1
        return None if objection else rewrite

    def _write(self, step_id: str, edit: Edit, role: str) -> str:
        """Small models echo an order, but follow examples."""
        order, *answers = ORDERS[edit]
        step = self._rules.steps[step_id]
        hint = f" The wrong detail is the {role}." if edit == "botched" and role != "mishap" else ""
        examples = (
            f"Step: {quote(text)}\n{order}: {answer}." for text, answer in zip(EXAMPLE_STEPS, answers, strict=True)
        )
        prompt = "\n\n".join(
            [f"People make mistakes at work.{hint}", *examples, f"Step: {quoted(step.text)}\n{order}:"]
        )
        verb = step.phrase.verb.capitalize() if edit == "botched" and step.phrase.verb.isalpha() else ""
        line = LINE_GRAMMAR.replace("[A-Z]", f'"{verb} "') if verb else LINE_GRAMMAR
        return self._vlm.write([], prompt, grammar=f'root ::= {line} "."', most=LINE_TOKENS).strip(" .")

    def _objection(self, step: Step, edit: Edit, text: str) -> str | None:
        """The judge is believed only about a step that it can tell from a mistake: it must pass the step itself."""
        if self._reads_as(step.text, step.text) != READINGS[None]:
            return "the judge cannot tell"
        if self._reads_as(step.text, text) != READINGS.get(edit, READINGS["replaced"]):
            return "the judge reads it otherwise"
        return "it does not fit the frame" if step.id in self._frames and self._fit(step.id, text) < 0.5 else None

    def _read(self, step_text: str, text: str) -> str | None:
        """Asked with each reading first in turn, since small models favour a position."""
        readings = list(READINGS.values())
        turns = [readings[n:] + readings[:n] for n in range(len(readings))]
        question = f"The instruction was {quoted(step_text)}. What the person did was {quoted(text)}. Which is that?"
        answers = self._vlm.choose([], [Choice(_lettered(question, turn), ["A", "B", "C"]) for turn in turns])
        chances = {
            reading: sum(answer[turn.index(reading)] for answer, turn in zip(answers, turns, strict=True)) / len(turns)
            for reading in readings
        }
        return next((reading for reading in readings if chances[reading] >= SURE), None)

    def _fits_frame(self, step_id: str, text: str) -> float:
        question = f"Could a person do this with the things in the picture: {quoted(text)}? Answer Yes or No."
        return float(self._vlm.choose([self._frames[step_id]], [Choice(question)])[0][0])


def _lettered(question: str, options: Sequence[str]) -> str:
    listed = (f"{letter}. {option}" for letter, option in zip("ABC", options, strict=True))
    return "\n".join([question, *listed, "Answer with the letter."])


def _swap_in(step_text: str, text: str) -> Swap | None:
    """Where a line differs from its step by one noun."""
    right, wrong = (re.findall(r"\w+", words.lower()) for words in (step_text, text))
    changes = [code for code in SequenceMatcher(None, right, wrong).get_opcodes() if code[0] != "equal"]
    if len(changes) != 1 or changes[0][2] - changes[0][1] != 1 or changes[0][4] - changes[0][3] != 1:
        return None
    swap = Swap(right[changes[0][1]], wrong[changes[0][3]])
    return swap if "NOUN" in parts_of_speech(swap.right) and confusions().get(swap.right, [""])[0] != "manner" else None
