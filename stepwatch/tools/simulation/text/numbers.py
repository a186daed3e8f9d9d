"""Amounts, times and temperatures in a step, and how people get them wrong."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction

SPELLED = "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"
FIGURE = (
    r"(?:\d{1,3} )?\d{1,2}/[1-9]\d?|\d{0,3} ?[\u00bc-\u00be\u2153\u2154]|\d{1,3}(?:,\d{3})+|\d{1,9}(?:[.,]\d{1,6})?"
)
NUMBER = re.compile(
    rf"(?<![A-Za-z\d#/.,:-])(?<![Ss]tep )(?=\S)(?P<low>{FIGURE}|(?:{'|'.join(SPELLED)})\b)"
    rf"(?:(?: ?[-\u2013] ?| to | or )(?P<high>{FIGURE}))?(?![\d:/])(?P<gap>[ -]?)(?P<unit>[\u00b0\u00ba]? ?[^\W\d]*)"
)
SECONDS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
WARMTH = re.compile(r"[\u00b0\u00ba]|deg|[CF]$")
COUNTED = re.compile(r",? (?:twice|\w+ times|\d ?[x\u00d7])(?!\w)", re.IGNORECASE)
ABBREVIATIONS = {"min", "sec", "tsp", "tbsp", "psi", "bar", "rpm"}


def value_of(figure: str) -> float:
    if figure in SPELLED:
        return SPELLED.index(figure) + 2.0
    if not figure[-1].isdecimal():
        return float(figure[:-1].strip() or 0) + unicodedata.numeric(figure[-1])
    figure = re.sub(r",(?=\d{3})", "", figure).replace(",", ".")
    return float(sum(map(Fraction, figure.split())))


def stated_seconds(text: str) -> float | None:
    for number in NUMBER.finditer(text):
        if scale := _time_scale(number["unit"]):
            return scale * value_of(number["low"])
    return None


def wrong_numbers(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each role, the text with one number wrong, and whether that is too much. A range is missed altogether."""
    for number in list(NUMBER.finditer(text))[:3]:
        low, high, unit = value_of(number["low"]), value_of(number["high"] or number["low"]), number["unit"]
        before = text[: number.start()].lower()
        role = "time" if _time_scale(unit) else "temperature" if WARMTH.match(unit) else "amount"
        less, more = low / 2, high * 2
        if role == "temperature":
            error = 50 if low >= 150 else 15
            less, more = low - error, high + error
        elif low.is_integer() and (low > 1 or role == "amount") and not _is_measure(unit):
            less = low // 2  # things are counted whole
        if less > 0 and not before.endswith(("up to ", "at most ", "than ")):
            yield role, _with_value(text, number, less), False
        if more > 0 and not before.endswith(("at least ", "minimum of ")):
            yield role, _with_value(text, number, more), True


def _time_scale(unit: str) -> int | None:
    return SECONDS.get(unit.lower()) or SECONDS.get(unit.lower().removesuffix("s"))


def _is_measure(unit: str) -> bool:
    return len(unit) <= 2 and unit != "" and unit.lower() not in ("x", "of")


def _with_value(text: str, number: re.Match[str], value: float) -> str:
    from lemminflect import getAllLemmas, getInflection

    share = Fraction(value).limit_denominator(16)
    figure = str(share) if value < 1 and "." not in number["low"] else f"{round(value, 4):.10g}"
    if number["low"] in SPELLED and value <= 10:
        figure = ("one", *SPELLED)[int(value) - 1] if value.is_integer() else figure
    unit = number["unit"]
    agrees = number["gap"] == " " and len(unit) > 2 and unit.islower() and unit not in ABBREVIATIONS
    lemmas = getAllLemmas(unit) if agrees and (value > 1) != (value_of(number["high"] or number["low"]) > 1) else {}
    if "NOUN" in lemmas and "ADJ" not in lemmas:
        unit = getInflection(lemmas["NOUN"][0], "NNS" if value > 1 else "NN")[0]
    return f"{text[: number.start()]}{figure}{number['gap']}{unit}{text[number.end() :]}"
