"""Cuts a sentence into phrases, and says what part each one plays."""

from __future__ import annotations

from dataclasses import dataclass

from stepwatch.engines.language.words import Word, read_words

_ROLE_BY_PREPOSITION = {
    **dict.fromkeys(("with", "using", "via", "by", "with the help of", "by means of", "use", "uses", "used"), "tool"),
    **dict.fromkeys(("for", "during", "per", "like", "than", "about"), "manner"),
}
_MEASURED_ROLES = ("time", "temperature")


@dataclass(eq=False)
class Phrase:
    role: str  # action, object, tool, place, amount, time, temperature, manner or negation
    words: list[Word]
    lead: Word | None = None  # The preposition that gave it its role.

    @property
    def head(self) -> Word:
        return self.words[0 if self.role == "action" else -1]

    @property
    def span(self) -> tuple[int, int]:
        return self.words[0].span[0], self.words[-1].span[1]


def find_roles(text: str) -> list[Phrase]:
    return group(read_words(text))


def group(words: list[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    role, lead = "object", None
    for index, word in enumerate(words):
        last = phrases[-1] if phrases and phrases[-1].words[-1] is words[index - 1] else None
        if word.tag == "verb":
            phrases.append(Phrase("action", [word]))
            role, lead = _ROLE_BY_PREPOSITION.get(word.text, "object"), None
        elif word.text == "room temperature":
            phrases.append(Phrase("temperature", [word], lead))
        elif last and (last.words[-1].tag, word.tag) in (("verb", "particle"), ("noun", "noun")):
            last.words.append(word)
        elif word.tag == "noun":
            phrases.append(Phrase("amount" if word.text == "times" else role, [word], lead))
        elif word.quantity:
            dimension = word.quantity.dimension
            phrases.append(Phrase(dimension if dimension in _MEASURED_ROLES else "amount", [word], lead))
        elif word.tag in ("adverb", "negation"):
            phrases.append(Phrase("manner" if word.tag == "adverb" else "negation", [word]))
        elif word.tag == "preposition" and word.text != "of":
            role, lead = _ROLE_BY_PREPOSITION.get(word.text, "place"), word
        elif word.tag in ("stop", "subordinator", "comma") or word.text in ("but", "then"):
            role, lead = "object", None
    return phrases
