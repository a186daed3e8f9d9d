"""The forms in which a text can be given to the sentence encoder."""

from __future__ import annotations

from itertools import zip_longest

from stepwatch.engines.language.grammar import base_form
from stepwatch.engines.language.roles import Phrase
from stepwatch.engines.language.sentence import Sentence, read

REPRESENTATIONS = ("raw", "roles", "action-object")


def represent(text: str, representation: str) -> str:
    """ "She adds 1 tsp of salt to the bowl" is "ADD(Amount: 1 tsp, Object: salt, Place: bowl)", or "add salt"."""
    if representation not in REPRESENTATIONS:
        raise ValueError(f"the representation must be one of {', '.join(REPRESENTATIONS)}, not {representation!r}")
    if representation == "raw":
        return text
    sentence = read(text)
    events = _events(sentence)
    if representation == "roles":
        return "; ".join(_frame(sentence, action, parts) for action, parts in events if action or parts) or text
    action, parts = events[0]
    things = [part for part in parts if part.role == "object"] or [part for part in parts if part in sentence.things]
    return " ".join([_predicate(action), *(sentence.quote(thing).lower() for thing in things)]).strip() or text


def _events(sentence: Sentence) -> list[tuple[Phrase | None, list[Phrase]]]:
    """Each action with the phrases that follow it. Those before the first action belong to it too."""
    actions = [phrase for phrase in sentence.phrases if phrase.role == "action"]
    groups: list[list[Phrase]] = [[]]
    for phrase in sentence.phrases:
        if phrase in actions[1:]:
            groups.append([])
        elif phrase not in actions and phrase.head not in sentence.doer:
            groups[-1].append(phrase)
    return list(zip_longest(actions, groups))


def _frame(sentence: Sentence, action: Phrase | None, parts: list[Phrase]) -> str:
    arguments = ", ".join(f"{part.role.capitalize()}: {sentence.quote(part)}" for part in parts)
    return f"{_predicate(action).upper()}({arguments})"


def _predicate(action: Phrase | None) -> str:
    return " ".join([base_form(action.head.text), *(word.text for word in action.words[1:])]) if action else ""
