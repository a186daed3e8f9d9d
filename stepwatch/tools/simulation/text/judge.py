"""The judge's rules: whether a line is the mistake that was planned, and keeping later lines true to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation.acts import Act, Edit
from stepwatch.tools.simulation.lexicon import entries
from stepwatch.tools.simulation.phrases import DETERMINERS, FORBIDDING, LINKS, parse
from stepwatch.tools.simulation.text.script import Rewrite, Swap

LIKENESS = 0.6  # the share of a line's words from which it reads as a step
KEPT = 0.5  # the share of a step's words that a botched doing keeps


@lru_cache(20_000)
def content_words(text: str) -> frozenset[str]:
    """Scripts that leave no spaces between words are compared letter by letter."""
    return (
        frozenset(re.findall(r"[\u2e80-\u9fff]|\d+(?:[./]\d+)?|[^\W\d\u2e80-\u9fff]+", text.lower()))
        - DETERMINERS
        - LINKS
    )


class RuleJudge:
    def __init__(self, procedure: Procedure) -> None:
        self._steps = procedure.steps
        self._wordings = Counter(content_words(step.text) for step in procedure.steps)

    def objection(self, step: Step, edit: Edit, rewrite: Rewrite) -> str | None:
        """Why a careful reader would not take the line for that error of that step."""
        if rewrite.role == "duration":
            return None
        words, own, verb = content_words(rewrite.text), content_words(step.text), parse(rewrite.text).verb
        if words in self._wordings:
            return "it is a step as written"
        if rewrite.by == "model" and (not verb or FORBIDDING.match(rewrite.text)):
            return "it is no command"
        if edit == "botched":
            if not words - own:
                return "it changes nothing"
            unlike = verb != parse(step.text).verb or len(words & own) < KEPT * min(len(own), len(words))
            return "it is another action" if unlike and rewrite.by == "model" else None
        if edit == "replaced" and _same_action(verb, parse(step.text).verb):
            return "it is the same action"
        for other in self._steps:
            alike = len(words & content_words(other.text)) >= LIKENESS * len(words)
            if alike and (verb in content_words(other.text) or _same_action(verb, parse(other.text).verb)):
                return "it reads as a step of the procedure"
        return (
            "a later step needs what it puts away" if "away" in rewrite.text.split() and self.is_needed(step) else None
        )

    def has_twin(self, step: Step) -> bool:
        """Where two steps read alike, no reader could tell which of them is missing, repeated or out of place."""
        return self._wordings[content_words(step.text)] > 1

    def is_needed(self, step: Step) -> bool:
        """Whether a later step names this one's object."""
        later, head = self._steps[self._steps.index(step) + 1 :], parse(step.text).head
        return bool(head) and any(head in content_words(other.text) for other in later)


def _same_action(verb: str, other: str) -> bool:
    return verb == other or verb in (synonym.split()[0] for synonym in entries()["synonyms"].get(other, ()))


def carry_forward(acts: Sequence[Act], commands: Sequence[str], rewrites: Sequence[Rewrite | None]) -> list[str]:
    """The commands, with each wrong thing that nobody put right named in the later ones too."""
    mended = {act.error for act in acts if act.change in ("fix", "redo")}
    carried = []
    swaps: list[Swap] = []
    for act, command in zip(acts, commands, strict=True):
        for swap in swaps:
            command = swap.carried(command)
        carried.append(command)
        rewrite = rewrites[act.error] if act.error is not None and act.error not in mended else None
        if rewrite and rewrite.swap:
            swaps.append(rewrite.swap)
    return carried
