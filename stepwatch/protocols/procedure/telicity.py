"""Whether a step has an end state or only goes on, by rules over its English text, and what each kind is missing."""

from __future__ import annotations

import json
import math
import re
import textwrap
from itertools import pairwise
from typing import Literal

from stepwatch.protocols.procedure.implied_states import CHANGE_OF, clauses_of, proposed_states
from stepwatch.protocols.procedure.importing.limits import Limits, limits_from
from stepwatch.protocols.procedure.importing.wording import ATTENDED, UNATTENDED
from stepwatch.protocols.procedure.model import Effect, Procedure, Step
from stepwatch.protocols.procedure.verbs import CHANGING, FINISHING, PLACING, REMOVING, SWITCHING

Telicity = Literal["end_state", "ongoing"]

ENDING = PLACING | REMOVING | CHANGING | FINISHING | {verb for verb in CHANGE_OF if " " not in verb}
LASTING = ATTENDED | UNATTENDED | {"keep", "watch", "observe", "monitor", "listen", "continue"}
UNTIL = {"until", "till"}
RESULTS = {
    "off",
    "out",
    "away",
    "into",
    "through",
    "dry",
    "clean",
    "smooth",
    "flat",
    "together",
}  # "wipe off", "rub dry"
TIMES = re.compile(r"\d*(?:s|(?:sec|second|min|minute|h|hr|hour|day)s?)(?:\d+(?:min)?)?|overnight")
LONGEST_QUOTED = 120  # characters of a step in a question
GUESSED_SECONDS = 2  # short, since a limit that is too long accuses someone


def telicity_of(text: str) -> Telicity | None:
    """None where the rules cannot tell: no verb is known, or the step holds work of both kinds."""
    kinds = {kind for words in clauses_of(text) for kind in _kinds(words)}
    return kinds.pop() if len(kinds) == 1 else None


def _kinds(words: list[str]) -> tuple[Telicity, ...]:
    verb, rest = words[0], words[1:]
    if rest[:1] == ["sure"]:
        return ()
    if not UNTIL.isdisjoint(words):
        return ("end_state",)
    timed = any(map(TIMES.fullmatch, rest))
    if verb in ENDING or (verb in SWITCHING and {"on", "off"} & set(rest)):
        return ("end_state", "ongoing") if timed else ("end_state",)  # "put it on ice for 5 minutes"
    if verb not in LASTING:
        return ()
    if timed:
        return ("ongoing",)
    if rest[:1] == ["in"] or not RESULTS.isdisjoint(rest):  # "stir in the milk"
        return ("end_state",)
    # With no time, baking or cooling is done when it is done, and the text does not say how that is known.
    # A count or an aim ("rinse 3 times", "wipe to remove the oil") may end a step too.
    bounded = verb in UNATTENDED or "times" in rest or any(a == "to" and b in ENDING for a, b in pairwise(rest))
    return ("end_state", "ongoing") if bounded else ("ongoing",)


def proposed_lines(procedure: Procedure) -> dict[str, str]:
    """By step, a line to paste: `check` where it has an end state, and `min_seconds` where it only goes on."""
    implied, lines = proposed_states(procedure), {}
    for step in procedure.steps:
        kind = telicity_of(step.text) if step.visible else None
        effects = step.states or implied.get(step.id)
        if kind == "end_state" and not step.check:
            question = _question(effects[0]) if effects else _general_question(step.text)
            # Quoted, since a question mark is refused inside { }.
            lines[step.id] = f"check: {json.dumps(question, ensure_ascii=False)}"
        elif kind == "ongoing" and step.min_seconds is None and (seconds := _least_seconds(step)):
            lines[step.id] = f"min_seconds: {seconds}"
    return lines


def _question(effect: Effect) -> str:
    plural = effect.object.endswith("s") and not effect.object.endswith(("ss", "us", "is", "lens", "gas"))
    return f"{'Are' if plural else 'Is'} the {effect.object} {effect.after}?"


def _general_question(text: str) -> str:
    """For a step whose result the rules cannot name."""
    return f"Has this been done: {textwrap.shorten(text, LONGEST_QUOTED, placeholder='...').rstrip('.!;:')}?"


def _least_seconds(step: Step) -> str | None:
    """Nothing where the text's time may not be the time for which the camera sees the step."""
    limits = limits_from(step.text, "")
    seconds = GUESSED_SECONDS if limits is None else limits.least if isinstance(limits, Limits) else None
    if not seconds or seconds >= (step.max_seconds or math.inf) or (isinstance(limits, Limits) and limits.wait):
        return None
    return f"{seconds:g}" if limits else f"{seconds}  # a guess: the text names no time"
