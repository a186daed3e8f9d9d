"""Reads one number, in digits or in words, from a list of tokens."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

_VULGAR = "¼-¾⅐-⅞"
_TOKEN = re.compile(rf"(?:\d+(?:[.,/\u2044]\d+)*|(?<![\w.])\.\d+)|(?<=\d)[a-z]+|[^\W\d_{_VULGAR}º]+\d*|\S")
_SAME_SIGNS = str.maketrans("\u00b5º˚\u2010\u2011\u2013\u2014\u2212\u2044”", '\u03bc°°-----/"')
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
LONGEST_NUMBER = 15  # Longer ones are serial numbers.

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WHOLE = {word: value for value, word in enumerate(_SMALL.split())}
WHOLE |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
PARTS = _PARTS | {f"{word}s": value for word, value in _PARTS.items()} | {"sixteenth": 16, "sixteenths": 16}
ARTICLES = ("a", "an")


class Number(NamedTuple):
    value: float
    stop: int  # The index after its last token.


class Tokens:
    """`tokens[index]` is in lower case, and empty beyond either end."""

    def __init__(self, text: str) -> None:
        matches = list(_TOKEN.finditer(text))
        self.spans = [match.span() for match in matches]
        self.written = [match.group().translate(_SAME_SIGNS) for match in matches]
        self._lower = [token.lower() for token in self.written]

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: int) -> str:
        return self._lower[index] if 0 <= index < len(self._lower) else ""

    def touches(self, index: int) -> bool:
        """Whether no space lies between this token and the one before."""
        return 0 < index < len(self) and self.spans[index - 1][1] == self.spans[index][0]

    def past_hyphen(self, index: int) -> int:
        return index + (self[index] == "-" and self.touches(index))


def read_number(tokens: Tokens, at: int) -> Number | None:
    number = _fraction(tokens, at) or _whole(tokens, at)
    if number and number.value.is_integer():
        return plus_fraction(tokens, number, bare=True)
    if number and tokens[number.stop] in ARTICLES and tokens[number.stop + 1] == "dozen":
        return Number(12 * number.value, number.stop + 2)
    return number


def plus_fraction(tokens: Tokens, number: Number, *, bare: bool = False) -> Number:
    """Adds a following "and a half" or, if `bare`, "1/2"."""
    at = tokens.past_hyphen(number.stop)
    joined = tokens[at] == "and"
    if joined or (bare and not tokens[at].isalpha()):
        part = _fraction(tokens, tokens.past_hyphen(at + 1) if joined else at)
        if part and part.value < 1:
            return Number(number.value + part.value, part.stop)
    return number


def _fraction(tokens: Tokens, at: int) -> Number | None:
    token = tokens[at]
    if re.fullmatch(f"[{_VULGAR}]", token):
        return Number(unicodedata.numeric(token), at + 1)
    if match := re.fullmatch(r"(\d{1,4})/(\d{1,6})", token):
        above, below = map(int, match.groups())
        return Number(above / below, at + 1 + (tokens[at + 1] in ("th", "rd"))) if below else None
    if token in ("half", "quarter"):
        return Number(1 / PARTS[token], at + 1)
    part = tokens.past_hyphen(at + 1)
    if (token in ARTICLES or 0 < WHOLE.get(token, 0) < 10) and tokens[part] in PARTS:
        return Number(WHOLE.get(token, 1) / PARTS[tokens[part]], part + 1)
    return None


def _whole(tokens: Tokens, at: int) -> Number | None:
    token = tokens[at]
    if re.fullmatch(r"\d+([.,]\d+)?|\.\d+", token) or _THOUSANDS.fullmatch(token):
        if len(token) > LONGEST_NUMBER:
            return None
        value = float(token.replace(",", "" if _THOUSANDS.fullmatch(token) else "."))
        return Number(value * SCALES.get(tokens[at + 1], 1), at + 1 + (tokens[at + 1] in SCALES))
    if token in ARTICLES and tokens[at + 1] in ("couple", "pair", "single"):
        return Number(1.0 if tokens[at + 1] == "single" else 2.0, at + 2)
    if token not in WHOLE and not (token in ARTICLES and tokens[at + 1] in SCALES):
        return None
    return _decimals(tokens, _spelled(tokens, at))


def _spelled(tokens: Tokens, at: int) -> Number:
    thousands, value, stop = 0, WHOLE.get(tokens[at], 1), at + 1
    while True:
        after = tokens.past_hyphen(stop) + (tokens[stop] == "and" and tokens[stop - 1] in SCALES)
        word = tokens[after]
        room = 100 if value % 100 == 0 and value + thousands else 10 if value % 10 == 0 and value % 100 > 10 else 0
        if word == "thousand" and not thousands:
            thousands, value = 1000 * value, 0
        elif word in SCALES and 0 < value < 100:
            value *= SCALES[word]
        elif 0 < WHOLE.get(word, 0) < room:
            value += WHOLE[word]
        else:
            return Number(float(thousands + value), stop)
        stop = after + 1


def _decimals(tokens: Tokens, number: Number) -> Number:
    if tokens[number.stop] != "point":
        return number
    digits = ""
    while len(digits) < LONGEST_NUMBER and (digit := WHOLE.get(tokens[number.stop + 1 + len(digits)], 10)) < 10:
        digits += str(digit)
    return Number(number.value + float(f".{digits}"), number.stop + 1 + len(digits)) if digits else number
