"""A command retold as something done, in one narrator's tense and person."""

from __future__ import annotations

import re
from functools import lru_cache
from random import Random
from typing import NamedTuple

from stepwatch.tools.simulation.lexicon import entries, word_set
from stepwatch.tools.simulation.phrases import (
    ASIDE,
    PARTICLES,
    Phrase,
    further_verbs,
    is_plural,
    parse,
    sentences,
)


class Voice(NamedTuple):
    subject: str
    tense: str  # a Penn Treebank tag; VBN is the passive
    owner: str  # stands for "your"


PAST = Voice("", "VBD", "the")
VOICES = (
    PAST,
    Voice("I", "VBD", "my"),
    Voice("He", "VBD", "his"),
    Voice("She", "VBZ", "her"),
    Voice("The person", "VBZ", "their"),
    Voice("They are", "VBG", "their"),
    Voice("", "VBN", "the"),
)
OTHER_VOICE_CHANCE = 0.15
SYNONYM_CHANCE = 0.4
SAME_IN_THE_PAST = word_set("put set cut let shut spread split read")


@lru_cache(4096)
def inflected(verb: str, tense: str) -> str:
    from lemminflect import getInflection

    if verb in SAME_IN_THE_PAST and tense in ("VBD", "VBN"):
        return verb
    return "fitted" if verb == "fit" and tense in ("VBD", "VBN") else (getInflection(verb, tense) or [verb])[0]


def retell(command: str, narrator: Voice, random: Random, *, synonyms: bool = True) -> str:
    """Text that is no English command stays as it is."""
    if not parse(command).verb:
        return command
    voice = PAST if not narrator.subject and random.random() < OTHER_VOICE_CHANCE else narrator
    command = ASIDE.sub("", command) if random.random() < 0.5 else command
    phrase = parse(command)
    others = entries()["synonyms"].get(phrase.verb) if synonyms else []
    swap = others and phrase.object and not phrase.particle and PARTICLES.isdisjoint(phrase.tail.split()[:1])
    return _retold(command, voice, random.choice(others) if swap and random.random() < SYNONYM_CHANCE else "")


@lru_cache(20_000)
def _retold(command: str, voice: Voice, synonym: str) -> str:
    """Remarks and warnings among a step's later sentences tell of no action, and are left out."""
    first, *later = sentences(command)
    told = [_sentence(first, voice, synonym), *(_sentence(text, voice, "") for text in later if parse(text).verb)]
    return re.sub(r"\byour\b", voice.owner, " ".join(told))


def _sentence(text: str, voice: Voice, synonym: str) -> str:
    phrase = parse(text.rstrip(".!;: "))
    if not phrase.verb:
        return text
    verb, _, particle = (synonym or phrase.verb).partition(" ")
    particle = particle or phrase.particle
    lead = phrase.lead[:1].lower() + phrase.lead[1:]
    if voice.tense == "VBN":
        if not lead and phrase.object and not further_verbs(phrase.tail) and _stands_alone(phrase):
            be = "are" if is_plural(phrase.object) else "is"
            return _tidy(phrase.object, be, inflected(verb, "VBN"), particle, tail=phrase.tail)
        voice = PAST
    tail = phrase.tail
    for start, end in reversed(further_verbs(tail)):
        tail = tail[:start] + inflected(tail[start:end].lower(), voice.tense) + tail[end:]
    subject = voice.subject if voice.subject == "I" else voice.subject.lower()
    setting, comma, adverbs = lead.rpartition(",")
    return _tidy(setting + comma, subject, adverbs, inflected(verb, voice.tense), particle, phrase.object, tail=tail)


def _stands_alone(phrase: Phrase) -> bool:
    """Whether the object is whole, so that it can be the subject."""
    return phrase.object.startswith("the ") and not re.match(r"\s*(?:[,(]|and\b|or\b)", phrase.tail)


def _tidy(*words: str, tail: str) -> str:
    text = " ".join(word.strip() for word in words if word.strip()) + tail
    return f"{text[:1].upper()}{text[1:]}."
