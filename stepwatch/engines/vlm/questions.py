"""Turns an instruction into a question about how it leaves things."""

from __future__ import annotations

from itertools import pairwise

from lemminflect import getInflection

from stepwatch.engines.language.grammar import base_form, is_plural
from stepwatch.engines.language.sentence import Sentence, read
from stepwatch.engines.language.words import Word
from stepwatch.protocols.procedure.verbs import CHANGING, PLACING, REMOVING, SWITCHING

_PLACES = "in on inside beside under over behind around between against through"
DIVIDING = "break", "chop", "crack", "cut", "dice", "fold", "grate", "halve", "mince", "peel", "shred", "slice"
COVERING = "cover", "fill", "top"
ADJECTIVES = "open", "empty"
PLACES = {word: word for word in (*_PLACES.split(), "next to", "on top of")} | {"into": "in", "onto": "on"}
_NAMING = "noun", "determiner", "quantity"
_VAGUE = "if", "unless", "or", "not", "n't", "never", "without", "optionally"


def end_state_question(text: str) -> str | None:
    """About the last action of the first sentence. None where the rules are not sure that it leaves a mark."""
    sentence = read(text)
    words = _first_sentence(sentence.words)
    if not words or not sentence.in_english or any(word.text in _VAGUE for word in words):
        return None
    starts = [
        index for index, word in enumerate(words) if not index or (word.tag == "verb" and _joins(words[index - 1]))
    ]
    # An earlier action's result may be undone by a later one: "open the door and close it".
    verb, *rest = words[starts[-1] :]
    return _question(sentence, base_form(verb.text), rest)


def _first_sentence(words: list[Word]) -> list[Word]:
    end = next((index for index, word in enumerate(words) if word.tag == "stop" or word.text == "("), len(words))
    return [word for word in words[:end] if word.tag not in ("adverb", "filler")]


def _joins(word: Word) -> bool:
    return word.tag in ("comma", "conjunction") or word.text == "then"


def _question(sentence: Sentence, verb: str, words: list[Word]) -> str | None:
    particle = words.pop(0).text if words and (words[0].tag == "particle" or words[0].text in ("in", "on")) else ""
    thing, words = _name(words)
    # Where a verb or "and" follows, the name may be cut short: "the garlic clove", "the nut and bolt".
    if not thing or (words and (words[0].tag == "verb" or _joins(words[0]))):
        return None
    link = words[0].text if words else ""
    place = _phrase(sentence, _name(words[1:])[0])
    state = _state(verb, particle or ("" if place else link), link, place)
    head = next((before for before, word in pairwise(thing) if word.text == "of"), thing[-1])
    head = thing[-1] if thing[0].tag == "quantity" else head
    return state and f"{'Are' if is_plural(head.text) else 'Is'} {_phrase(sentence, thing)} {state}?"


def _state(verb: str, particle: str, link: str, place: str) -> str | None:
    if verb in ADJECTIVES:
        return verb
    if verb in SWITCHING:
        return f"switched {particle}" if particle in ("on", "off") else None
    if verb in REMOVING:
        return (
            f"{'off' if link == 'off' else 'out of'} {place}" if place and link in ("from", "off", "out of") else None
        )
    if verb in PLACING and place and (link in PLACES or link == "to"):
        return f"{PLACES.get(link, 'in')} {place}"
    if verb not in CHANGING:
        return None
    done = getInflection(verb, "VBN")[0]
    if place and verb not in DIVIDING and (link in PLACES or link == "to" or (link == "with" and verb in COVERING)):
        return f"{done} {link} {place}"
    return f"{done} {particle}" if particle in ("in", "on", "up", "down") else done


def _name(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """The words that name the first thing, and those after them."""
    end = next((i for i, word in enumerate(words) if word.tag not in _NAMING and word.text != "of"), len(words))
    return (words[:end] if end and words[end - 1].tag == "noun" else []), words[end:]


def _phrase(sentence: Sentence, name: list[Word]) -> str:
    """Without its amount, which a picture does not show."""
    first = next((word for word in name if word.tag == "noun"), None)
    return f"the {sentence.quote(first, name[-1])}" if first else ""
