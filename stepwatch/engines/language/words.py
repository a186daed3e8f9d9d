"""Splits a text into words, and tells the verbs from the names of things."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from stepwatch.engines.language.grammar import CLASS_BY_WORD, FILLERS, PEOPLE, base_form, is_plural, lemmas, verb_form
from stepwatch.protocols.quantities import Quantity, find_quantities

_WORD = re.compile(r"n't\b|'(?:s|re|m|ve|ll|d)\b|[^\W_]+?(?=n't\b)|[^\W_]+(?:[-./][^\W_a-z]\w*)*|[^\s\-\"'*_`]")
# Set phrases that act as one word.
_IDIOM = re.compile(
    r"\b(?:(?:all )?at once|in one go|(?:straight|right) away|all the way|bit by bit|little by little|upside down"
    r"|room temperature|e\.g|i\.e|make sure|with the help of|by means of|next to|on top of|out of)\b",
    re.IGNORECASE,
)
_IDIOM_TAGS = {"room temperature": "noun", "e.g": "filler", "i.e": "filler", "make sure": "filler"}
_BEGINS_A_THING = ("determiner", "quantity", "pronoun")
_UNMARKED_PASTS = ("put", "shut", "let")
_MOTION = ("go", "goes", "come", "comes", "fall", "falls")
_FOLLOWS_A_VERB = (*_BEGINS_A_THING, "preposition", "particle", "adverb")


@dataclass(eq=False)
class Word:
    text: str  # In lower case.
    span: tuple[int, int]
    tag: str  # A closed class, or "verb", "noun" (with what describes it), "adverb", "quantity" or "filler".
    quantity: Quantity | None = None


_EDGE = Word("", (0, 0), "stop")


def read_words(text: str) -> list[Word]:
    words = _split(text)
    has_verb = commanding = False
    before = _EDGE
    for index, word in enumerate(words):
        following = [*words[index + 1 : index + 5], _EDGE, _EDGE]
        if word.tag == "noun" and _is_verb(word, before, following, has_verb, commanding):
            word.tag = "verb"
        elif word.tag == "auxiliary" and before.tag == "stop" and following[0].tag == "determiner":
            word.tag = "verb"  # "Get a cloth"
        elif word.text == "on" and before.tag == "verb" and base_form(before.text) in ("put", "turn", "switch"):
            word.tag = "particle"
        elif word.text == "'s" and before.tag == "noun":
            word.tag = "noun"
        elif word.tag == "noun" and _describes_the_doing(word, before, following[0]):
            word.tag = "adverb"
        if word.tag == "verb":
            commanding = commanding if has_verb else verb_form(word.text) == "base" and before.tag != "noun"
            has_verb = True
        elif word.tag in ("stop", "subordinator"):
            has_verb = False
        if word.tag not in ("adverb", "filler"):
            before = word
    return words


def _split(text: str) -> list[Word]:
    words, start = [], 0
    plain = text.replace("\u2019", "'")
    wholes = [Word(found.text.lower(), found.span, "quantity", found) for found in find_quantities(text)]
    wholes += [_idiom(match) for match in _IDIOM.finditer(text)]
    for whole in [*sorted(wholes, key=lambda word: (word.span[0], -word.span[1])), None]:
        for match in _WORD.finditer(plain, start, whole.span[0] if whole else len(text)):
            words.append(Word(match.group().lower(), match.span(), _tag(match.group().lower())))
        if whole and whole.span[0] >= start:
            words.append(whole)
            start = whole.span[1]
    return words


def _idiom(match: re.Match[str]) -> Word:
    text = match.group().lower()
    return Word(text, match.span(), _IDIOM_TAGS.get(text, "preposition" if text.endswith((" of", " to")) else "adverb"))


def _tag(word: str) -> str:
    if word in CLASS_BY_WORD:
        return CLASS_BY_WORD[word]
    if word in FILLERS or not word[0].isalnum():
        return "filler"
    kinds = lemmas(word).keys()
    return "adverb" if kinds == {"ADV"} or ("ADV" in kinds and word.endswith("ly")) else "noun"


def _describes_the_doing(word: Word, before: Word, after: Word) -> bool:
    """ "Shake it hard", "until smooth": a word that can describe, with no thing after it to describe."""
    kinds = lemmas(word.text)
    if after.tag == "noun" or after.text == "of" or before.tag in ("determiner", "quantity"):
        return False
    if after.tag in ("comma", "conjunction") and before.tag == "preposition":
        return False
    return "ADV" in kinds and before.tag != "preposition" if "NOUN" in kinds else bool(kinds.keys() & {"ADJ", "ADV"})


def _is_verb(word: Word, before: Word, following: list[Word], has_verb: bool, commanding: bool) -> bool:
    form, after = verb_form(word.text), following[0]
    if not form or (after.text == "of" and form != "past"):
        return False
    only_verb = lemmas(word.text).keys() == {"VERB"}
    takes_a_thing = after.tag in _BEGINS_A_THING or after.tag == "particle"
    if before.text in PEOPLE or before.text in ("not", "n't", "never", "which", "then"):
        return True
    if before.text in ("it", "some") and form != "base" and after.tag != "noun":
        return True
    if before.tag == "auxiliary":
        return form in ("past", "ing") or (form == "base" and (after.tag != "noun" or only_verb) and not has_verb)
    if before.text == "to":
        return form == "base" and (takes_a_thing or only_verb or after.tag == "adverb")
    if before.tag in ("preposition", "negation"):
        return form == "ing" and (after.tag != "noun" or before.text in ("by", "without"))
    if before.tag in ("stop", "comma", "conjunction", "subordinator"):
        if after.tag == "auxiliary" or (before.text == "or" and not (takes_a_thing or only_verb)):
            return False
        if before.tag == "stop" or (before.tag == "comma" and not has_verb and form != "ing"):
            return takes_a_thing or (form != "s" and not _opens_a_note(word, following))
        if form == "base":
            return takes_a_thing or only_verb or (commanding and _reads_as_command(word, after))
        return takes_a_thing or (after.tag in _FOLLOWS_A_VERB and form != "s") or (only_verb and after.tag != "noun")
    if before.tag not in ("noun", "pronoun", "particle", "quantity"):
        return False
    if form == "past":
        return after.tag != "noun" or (not has_verb and before.tag == "noun")
    if form == "ing":
        return after.tag in _BEGINS_A_THING or (only_verb and after.tag != "noun")
    if after.tag == "auxiliary" or before.tag == "quantity":
        return False
    if word.text in _UNMARKED_PASTS or word.text in _MOTION:
        return True
    agrees = (form == "s") != is_plural(before.text)
    return not has_verb and (only_verb or (agrees and after.tag in _FOLLOWS_A_VERB))


def _opens_a_note(word: Word, following: list[Word]) -> bool:
    """Whether the word begins the subject of a note such as "Drain plug removed" or "Oil, 2 ml, added"."""
    if lemmas(word.text).keys() == {"VERB"} or following[0].tag not in ("noun", "comma"):
        return False
    for this, after in pairwise(following):
        if this.tag == "auxiliary" or (this.tag == "noun" and verb_form(this.text) == "past" and after.tag != "noun"):
            return True
        if this.tag not in ("noun", "comma", "quantity"):
            break
    return following[0].tag == "comma" and following[1].tag == "quantity"


def _reads_as_command(word: Word, after: Word) -> bool:
    """After "and" in an instruction: "and mix well" is a command, where "and water to the tube" names a thing."""
    if after.tag == "noun":
        return "ADJ" not in lemmas(word.text)
    return after.tag in ("adverb", "filler", "subordinator") or after.text in ("for", "at", "by", "with")
