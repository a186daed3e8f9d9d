"""Whether a line tells the step's actions: all of them, only some, or another one altogether."""

from __future__ import annotations

from itertools import pairwise

from stepwatch.engines.language.entailment import doubt, second_opinion
from stepwatch.engines.language.grammar import base_form
from stepwatch.engines.language.omissions import denied_words
from stepwatch.engines.language.sentence import CONTENT, Sentence
from stepwatch.engines.language.words import Word

SAME_WORD = 0.6  # The cosine from which a word of the line tells one of the step.
CLEAR_DOUBT = 3.0


def untold_action(step: Sentence, line: Sentence, told: str) -> str:
    """One of the step's distinct actions of which the line says nothing. Empty if there is none."""
    parts = _actions(step)
    for part in parts if len(parts) > 1 else []:
        elsewhere = {word.text for word in step.content if word not in part}
        own = [word for word in part if word.tag in CONTENT and word.text not in elsewhere]
        unsaid = own and all(line.likeness(word) < SAME_WORD for word in own)
        if unsaid and _does_not_follow(told, f"{step.quote(*part)}."):
            return step.quote(*part)
    return ""


def is_another_action(step: Sentence, line: Sentence, told: str) -> bool:
    """Whether the line does not do the step's verb to the step's thing, and the step does not do the line's."""
    verbs = [verb for verb in line.verbs if verb not in denied_words(line)]
    if not verbs or not step.verbs or any(map(step.has, verbs)) or any(map(line.has, step.verbs)):
        return False
    thing = next((f"the {step.quote(thing)}" for thing in step.things if thing.role == "object"), "it")
    asked, done = (f"{_command(text, verb)} {thing}." for text, verb in ((step, step.verbs[0]), (line, verbs[0])))
    return _does_not_follow(step.text, done) and _does_not_follow(told, asked)


def tells_none_of(step: Sentence, line: Sentence, asked: str, told: str) -> bool:
    """Whether the line is another action, and does not follow from the step as a whole either."""
    return _does_not_follow(asked, told) and is_another_action(step, line, told)


def _does_not_follow(premise: str, hypothesis: str) -> bool:
    return doubt(premise, hypothesis) > 0 and second_opinion(premise, hypothesis).doubt > CLEAR_DOUBT


def _command(sentence: Sentence, verb: Word) -> str:
    particles = [word.text for word in sentence.clause(verb) if word.tag == "particle"]
    return " ".join([base_form(verb.text), *particles[:1]]).capitalize()


def _actions(step: Sentence) -> list[list[Word]]:
    """The commands that "and" or "then" joins in the first sentence. "Measure and add salt" is one."""
    parts: list[list[Word]] = [step.words[:1]]
    for before, word in pairwise(step.words):
        if word.text in (".", "(", "if", "or"):
            break
        if word.tag == "verb" and before.text in ("and", "then") and any(one.tag == "noun" for one in parts[-1]):
            while parts[-1][-1].tag in ("conjunction", "comma"):
                parts[-1].pop()
            parts.append([])
        parts[-1].append(word)
    return [part for part in parts if any(word.tag == "verb" for word in part)]
