"""A step or a line, with everything that is worked out from it alone."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, cached_property, lru_cache
from itertools import pairwise

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.encoders.sentences import MOST_CHARACTERS, load_sentence_encoder
from stepwatch.engines.language.grammar import PEOPLE, is_known, stems
from stepwatch.engines.language.roles import Phrase, group
from stepwatch.engines.language.words import Word, read_words

CONTENT = ("noun", "verb", "adverb")
CLAUSE_ENDS = ("stop", "comma", "conjunction", "subordinator")
LEAST_ENGLISH = 0.5  # The share of a text's words that the dictionary must know.
FEWEST_FOREIGN = 3  # Fewer unknown words may be a terse note in a trade's own terms.
_SPELLED = re.compile(r"[\u2e80-\ud7ff]|[^\W\d_]{2,}")  # In East Asian scripts, each sign counts as a word.
_PLAIN = str.maketrans("\u2019", "'", "\0\u00ad\u200b\u200c\u200d\u2060\ufeff")  # And nothing invisible.
_PEOPLE_AND_THINGS = {
    "person": "thing",
    "worker": "tool",
    "man": "material",
    "woman": "container",
    "specialist": "substance",
}


class Sentence:
    def __init__(self, text: str) -> None:
        self.is_cut = len(text) > MOST_CHARACTERS
        self.text = " ".join(unicodedata.normalize("NFC", text[:MOST_CHARACTERS]).translate(_PLAIN).split())
        self.words = read_words(self.text)
        self.phrases = group(self.words)
        self.things = [phrase for phrase in self.phrases if phrase.head.tag == "noun"]
        self.verbs = [word for word in self.words if word.tag == "verb"]
        self.content = [word for word in self.words if word.tag in CONTENT and word.text != "'s"]
        self.stems = frozenset(stem for word in self.content for stem in stems(word.text))

    def has(self, word: Word) -> bool:
        """Whether any form of the word is here."""
        return not self.stems.isdisjoint(stems(word.text))

    def quote(self, *parts: Word | Phrase) -> str:
        return self.text[parts[0].span[0] : parts[-1].span[1]]

    def quote_whole(self, first: Word | Phrase, last: Word | Phrase | None = None) -> str:
        """Widened so that no name is cut: "a pair" to "a pair of pliers", and "pea" to "pea-sized drop"."""
        start, stop = first.span[0], (last or first).span[1]
        for before, word in pairwise(self.words):
            if before.span[1] == stop and self._runs_on(before, word):
                stop = word.span[1]
        for word, before in pairwise(reversed(self.words)):
            if word.span[0] == start and self.text[before.span[1] : start] == "-":
                start = before.span[0]
        return self.text[start:stop]

    def _runs_on(self, before: Word, word: Word) -> bool:
        if self.text[before.span[1] : word.span[0]] == "-" or before.text == "of" or before.tag == "determiner":
            return word.tag not in CLAUSE_ENDS
        is_a_name = before.tag in ("noun", "quantity") or self.text[: before.span[0]].endswith("-")
        return is_a_name and (word.tag == "noun" or word.text == "of")

    def likeness(self, word: Word) -> float:
        """How near the nearest word here comes to this one: 1 for a form of it, and about 0.3 for nothing like it."""
        if self.has(word):
            return 1.0
        return float((self._word_vectors @ meaning(word.text)).max(initial=0.0))

    def clause(self, word: Word) -> list[Word]:
        return next((clause for clause in self.clauses if word in clause), [word])

    @cached_property
    def clauses(self) -> list[list[Word]]:
        clauses: list[list[Word]] = [[]]
        for word in self.words:
            if word.tag in CLAUSE_ENDS:
                clauses.append([])
            else:
                clauses[-1].append(word)
        return [clause for clause in clauses if clause]

    @cached_property
    def doer(self) -> list[Word]:
        """The words that name who did it, where the first verb has a person as its subject."""
        first_verb = next((index for index, word in enumerate(self.words) if word.tag in ("verb", "auxiliary")), 0)
        subject: list[Word] = []
        for word in reversed(self.words[:first_verb]):
            if word.text in PEOPLE:
                return [word]
            if word.tag in ("noun", "determiner") or (word.tag == "filler" and subject):
                subject.insert(0, word)
            if word.tag not in ("noun", "adverb", "filler"):
                break
        names = [word.text for word in subject if word.tag == "noun"]
        return subject if names and meaning(f"the {names[-1]}") @ _personhood() > 0 else []

    @property
    def in_english(self) -> bool:
        spelled = [word.text for word in self.words if word.text.isalpha()]
        return sum(map(is_known, spelled)) >= LEAST_ENGLISH * len(spelled)

    @cached_property
    def _word_vectors(self) -> Floats:
        vectors = [meaning(word.text) for word in self.content]
        return np.array(vectors, np.float32).reshape(-1, load_sentence_encoder("int8").width)


def is_english(text: str) -> bool:
    """True where in doubt, as for a short line. It loads no model."""
    words = _SPELLED.findall(unicodedata.normalize("NFC", text[:MOST_CHARACTERS]))
    unknown = sum(not is_known(word.lower()) and not (word.isupper() and len(word) <= 4) for word in words)
    return unknown < FEWEST_FOREIGN or unknown <= (1 - LEAST_ENGLISH) * len(words)


@lru_cache(maxsize=256)
def read(text: str) -> Sentence:
    """A line is read once, though it is first matched and later compared."""
    return Sentence(text)


@lru_cache(maxsize=10_000)
def meaning(text: str) -> Floats:
    return load_sentence_encoder("int8").encode([text])[0]


@cache
def _personhood() -> Floats:
    return np.sum([meaning(f"the {who}") - meaning(f"the {what}") for who, what in _PEOPLE_AND_THINGS.items()], axis=0)
