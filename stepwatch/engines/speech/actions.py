"""Whether some words tell of a step's action, or only mention its things."""

from __future__ import annotations

import re

from stepwatch.engines.language import represent
from stepwatch.engines.language.grammar import CLASS_BY_WORD, FILLERS, stems, verb_form
from stepwatch.engines.language.sentence import meaning
from stepwatch.engines.speech.verbs import (
    BY_DIRECTION,
    FAMILIES,
    HANDLING,
    LIGHT,
    MOTION,
    OPPOSITES,
    PARTICLES,
    PUSHING,
    SWITCHING,
)

ALIKE = 0.6  # the cosine from which two verbs are taken for synonyms; "open" and "close" have 0.58
LONGEST = 400  # characters that are read
_PREDICATE = re.compile(r"(?:^|; )([^\W\d_]+)[^()]{0,20}\(")
_NEXT_ACTION = re.compile(r", | and (?:then )?", re.IGNORECASE)
_BEGINNING = re.compile(
    r"^(?:(?:start|begin|try|keep|continu|finish)\w* (?:to |by |(?=\w+ing ))"
    r"|us(?:e|ing) .{0,40}? to |go(?:ing)? ahead)",
    re.IGNORECASE,
)


class StepAction:
    def __init__(self, text: str) -> None:
        words = _words(text)
        self.stems = frozenset(stem for word in _content(words) for stem in stems(word))
        # An instruction opens with its verb, even one that the extractor takes for a noun.
        self.verbs = {*_verbs(text), *(stem for word in _content(words[:1]) for stem in stems(word) & HANDLING)}
        self.own_particles = _free_particles(words, self.verbs)
        families = [family for family in FAMILIES if family[1] & self.verbs]
        if self.verbs & HANDLING:  # "slide it into the slot" is to insert it, and "brush it on" to apply it
            ways = self.own_particles or PARTICLES.intersection(words if self.verbs & PUSHING else ())
            families += [family for way, family in BY_DIRECTION.items() if way in ways and not self.verbs & SWITCHING]
        self.synonyms = self.verbs.union(*(verbs for _, verbs in families))
        implied = {particle for particles, _ in families for particle in particles}
        implied |= {"in", "on"}.intersection(words) if not self.own_particles else set()  # "spin it in the drum"
        self.particles = (implied | self.own_particles) - {OPPOSITES.get(word) for word in self.own_particles}
        self.tools = self.stems - {stem for word in _words(represent(text, "action-object")) for stem in stems(word)}

    def has(self, word: str) -> bool:
        return not self.stems.isdisjoint(stems(word))


class SaidAction:
    def __init__(self, text: str, *, announced: bool) -> None:
        """`announced` words came with "now", "next" or "done", so a thing alone may stand for its step."""
        pieces = (_BEGINNING.sub("", piece) for piece in _NEXT_ACTION.split(text[:LONGEST]))
        self._pieces = [(_words(piece), _verbs(piece)[:1]) for piece in pieces]
        self._announced = announced

    def agrees_with(self, step: StepAction) -> bool:
        for words, verbs in self._pieces:
            if self._is_terse(words, step):
                return True
            place = next((index for index, word in enumerate(words) if stems(word).intersection(verbs)), None)
            if place is None:
                continue
            verb, subject = verbs[0], [word for word in _content(words[:place]) if not word.endswith("ly")]
            # A subject must be the thing worked on: "the tubes go in", "the lid is closed".
            undergoes = verb in MOTION or (verb_form(words[place]) == "past" and not _takes_a_thing(words[place + 1 :]))
            if subject and not (undergoes and step.has(subject[-1])):
                return False
            if _does_the_same(verb, words, step):
                return True
        return False

    def _is_terse(self, words: list[str], step: StepAction) -> bool:
        """ "Battery in", "in goes the battery", "case open", "now the battery"."""
        words = [word for word in words if word not in FILLERS and word not in ("done", "finished")]
        leads = words[1:2] in (["goes"], ["go"], ["comes"], ["come"], ["with"])
        result = words[0 if leads else -1] if words else ""
        things = _content(words[2:] if leads else words)
        if result in step.particles or (stems(result) & step.verbs and not leads):
            things = [word for word in things if word != result and not stems(word) & MOTION]
        elif not self._announced or result in PARTICLES or _free_particles(words, set()):
            return False
        return bool(things) and all(map(step.has, things))


def _does_the_same(verb: str, words: list[str], step: StepAction) -> bool:
    particles = _free_particles(words, {verb})
    if any(OPPOSITES.get(word) in step.own_particles for word in particles):
        return False
    if verb[:-1] in HANDLING and verb[-1] == verb[-2]:  # the dictionary lacks "unclipping"
        verb = verb[:-1]
    if verb in step.synonyms or verb in step.tools:  # "taping it", for "Secure it with tape"
        return True
    if verb == "give":  # "giving it a shake"
        return words[-1] in step.synonyms
    if verb == "look":  # for leaks, and not for the torch
        return "check" in step.synonyms and not re.search(r"\bfor (?:the|an?|my|our)\b", " ".join(words))
    if verb == "come" and not particles & {"out", "off"}:  # "they come in two sizes"
        return False
    if verb in HANDLING:
        directions = PARTICLES.intersection(words) if verb in LIGHT else particles
        if not step.verbs or verb == "do" or directions & step.particles:
            return True
        if verb in LIGHT or step.verbs <= HANDLING:
            return False
    return any(meaning(verb) @ meaning(own) >= ALIKE and not _undoes(verb, own) for own in step.verbs)


def _undoes(one: str, other: str) -> bool:
    return one.startswith(("un", "dis", "de")) != other.startswith(("un", "dis", "de"))


def _free_particles(words: list[str], verbs: set[str]) -> set[str]:
    """Those that belong to a verb, as in "switch on the radio" and "switch it on", and not "set it on the mat"."""
    found = set()
    for index, word in enumerate(words):
        after_verb = index > 0 and bool(stems(words[index - 1]) & verbs)
        if word in PARTICLES - verbs and (
            after_verb or word in ("out", "off") or not _takes_a_thing(words[index + 1 :])
        ):
            found.add(word)
    return found


def _takes_a_thing(following: list[str]) -> bool:
    return bool(following) and (
        CLASS_BY_WORD.get(following[0]) in ("determiner", "pronoun") or bool(_content(following[:1]))
    )


def _words(text: str) -> list[str]:
    return re.findall(r"'\w+|[^\W_]+", re.sub(r"\b(in|on)to\b", r"\1", text[:LONGEST].lower()))


def _content(words: list[str]) -> list[str]:
    return [word for word in words if word not in CLASS_BY_WORD and word not in FILLERS]


def _verbs(text: str) -> list[str]:
    """In their base forms."""
    return [verb.lower() for verb in _PREDICATE.findall(represent(text, "roles")) if verb.isupper()]
