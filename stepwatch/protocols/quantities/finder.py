"""Finds quantities in one pass over a text's tokens."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

from stepwatch.protocols.quantities.model import Quantity
from stepwatch.protocols.quantities.numbers import ARTICLES, PARTS, Number, Tokens, plus_fraction, read_number
from stepwatch.protocols.quantities.units import UNIT_BY_SPELLING, in_base_units, readings


def _phrases(text: str) -> set[tuple[str, ...]]:
    return {tuple(phrase.split()) for phrase in text.split(",")}


ABOUT = _phrases("about,around,roughly,approximately,approx,approx .,circa,nearly,almost,some,close to,~,≈,a good")
AT_LEAST = _phrases("at least,no less than,not less than,no fewer than,minimum of,minimum,≥,> =")
AT_MOST = _phrases(
    "at most,no more than,not more than,no longer than,not longer than,maximum of,maximum,max,up to,within,≤,< ="
)
MORE = _phrases("more than,longer than,greater than,in excess of,above,above the,over,>")
LESS = _phrases("less than,fewer than,shorter than,below,below the,under,<")
OR_MORE = _phrases("or more,or longer,or above,or higher,minimum,+")
OR_LESS = _phrases("or less,or fewer,or below,or lower,at most,maximum,max")
OR_SO = _phrases("or so,or thereabouts,give or take,ish,- ish")
BEFORE_UNIT = _phrases("of a,of an,a,an,more,extra,additional,further,full,whole,level,heaped,heaping")
AFTER_INCHES = {"", *".,;:)", "across", "long", "wide", "thick", "deep", "apart", "high", "from", "of", "in", "away"}
AFTER_ONCE = {"", *".,;:)", "and", "or", "with", "to", "for", "only"}  # Elsewhere it means "as soon as".
TIMES = {"twice": 2.0, "thrice": 3.0}
LABELS = ("step", "steps", "figure", "page", "#")
LONGEST_PHRASE = 4
CLOCK_UNITS = ("day", "hour", "minute", "second")
SMALLEST_CENTRIFUGE_G = 100


class Amount(NamedTuple):
    value: float
    unit: str
    stop: int


def find_quantities(text: str) -> list[Quantity]:
    """Every quantity in the text, in order. A number with no known unit is a count."""
    tokens = Tokens(text)
    found: list[Quantity] = []
    at = free = 0
    while at < len(tokens):
        if not (first := _amount(tokens, at)):
            at += 1
            continue
        low, high = _range(tokens, at, first)
        if high.unit or _is_count(tokens, at, high):
            quantity, free = _qualified(text, tokens, free, at, low, high)
            found.append(quantity)
        at = max(free, high.stop)
    return found


def _amount(tokens: Tokens, at: int) -> Amount | None:
    if tokens[at] in TIMES:
        return Amount(TIMES[tokens[at]], "", at + 1)
    if tokens[at] == "once" and tokens[at + 1] in AFTER_ONCE and tokens[at - 1] != "at":
        return Amount(1.0, "", at + 1)
    if not (amount := _simple_amount(tokens, at)):
        return None
    while amount.unit in CLOCK_UNITS:  # "1 h 30 min"
        rest = _simple_amount(tokens, amount.stop + (tokens[amount.stop] == "and"))
        if not rest or rest.unit not in CLOCK_UNITS[CLOCK_UNITS.index(amount.unit) + 1 :]:
            break
        amount = Amount(_converted(amount, rest.unit) + rest.value, rest.unit, rest.stop)
    return amount


def _simple_amount(tokens: Tokens, at: int) -> Amount | None:
    negative = tokens[at] == "minus" or (tokens[at] == "-" and tokens.touches(at + 1) and not tokens.touches(at))
    number = read_number(tokens, at + negative)
    if not number and tokens[at] not in (*ARTICLES, "another"):
        return None
    unit, stop = _unit(tokens, number.stop if number else at + 1)
    if not number:  # "In a cup", "with a teaspoon" and "a second coat" measure nothing.
        measures = tokens[stop] in ("of", "and") or unit in ("minute", "hour", "day", "week", "inch", "centimeter")
        if not unit or len(tokens[stop - 1]) < 3 or not (measures or tokens[stop - 2] in ("full", "whole")):
            return None
        number = Number(1.0, at + 1)
    if negative and _dimension(unit) != "temperature":
        return None
    if unit == "gram" and tokens[at - 1] in ("at", "@") and number.value >= SMALLEST_CENTRIFUGE_G:
        unit = "standard_gravity"
    total = plus_fraction(tokens, Number(number.value, stop))
    if not unit or _unit(tokens, total.stop)[0]:  # In "2 cups and half a litre", the half is another quantity.
        total = Number(number.value, stop)
    return Amount(-total.value if negative else total.value, unit, total.stop)


def _unit(tokens: Tokens, at: int) -> tuple[str, int]:
    """The unit that begins at or just after `at`, and where it stops."""
    plain = tokens.past_hyphen(at)
    for start in (plain, plain + _length_after(tokens, plain, BEFORE_UNIT)):
        for stop in range(min(start + LONGEST_PHRASE, len(tokens)), start, -1):
            written = tuple(tokens.written[start:stop])
            unit = UNIT_BY_SPELLING.get(written) or UNIT_BY_SPELLING.get(tuple(map(str.lower, written)))
            if written == ("in",) and not (tokens.touches(start) or tokens[stop] in AFTER_INCHES):
                continue
            if written == ('"',) and not tokens.touches(start):
                continue
            if written[0] == "a" and tokens[at - 1] in PARTS:  # "Half a minute" is no rate.
                continue
            if unit:
                return unit, stop
    return "", at


def _range(tokens: Tokens, at: int, first: Amount) -> tuple[Amount, Amount]:
    link = tokens[first.stop]
    if link in ("-", "to", "or", "~") or (link == "and" and tokens[at - 1] == "between"):
        second = _amount(tokens, first.stop + 1)
        if second and first.unit and not second.unit and link == "or" and tokens[at] in ARTICLES:  # "A minute or two"
            second = second._replace(unit=first.unit)
        # "1 ml to 2 tubes" is no range, nor is "5 ml to 100 ml of buffer", nor "200 °F or 93 °C".
        if second and (not first.unit or _continues(first, second, link)):
            value = _converted(first, second.unit) if first.unit else first.value
            low, high = sorted((value, second.value))
            return second._replace(value=low), second._replace(value=high)
    return first, first


def _continues(first: Amount, second: Amount, link: str) -> bool:
    if first.unit in CLOCK_UNITS and second.unit in CLOCK_UNITS:
        return True
    return first.unit == second.unit and (link != "to" or abs(second.value) <= 3 * abs(first.value))


def _is_count(tokens: Tokens, at: int, amount: Amount) -> bool:
    """Leaves out "step 3", "in half", "a third time" and the like."""
    if tokens[at - 1] in LABELS or tokens[amount.stop] in ("st", "nd", "rd", "th"):
        return False
    return tokens[amount.stop - 1] not in PARTS or amount.value > 1 or tokens[amount.stop] in ("of", "the", *ARTICLES)


def _qualified(text: str, tokens: Tokens, free: int, at: int, low: Amount, high: Amount) -> tuple[Quantity, int]:
    """Takes in the words around the amounts, back to the token `free` at most."""
    unit, stop, written = high.unit, high.stop, (low.value, high.value)
    at -= tokens[at - 1] == "between" and low != high
    about = _length_before(tokens, at, ABOUT, free)
    at -= about
    bounds = (AT_LEAST, AT_MOST, MORE, LESS) if unit or tokens[at - 1] in ("than", "least") else ()
    before = max(bounds, key=lambda phrases: _length_before(tokens, at, phrases, free), default=set())
    after = max((OR_MORE, OR_LESS, OR_SO), key=lambda phrases: _length_after(tokens, stop, phrases))
    if _names_a_target(tokens, at, unit):
        before = set()
    lead, trail = _length_before(tokens, at, before, free), _length_after(tokens, stop, after)
    strict = bool(lead) and before in (MORE, LESS)
    if (lead and before in (AT_LEAST, MORE)) or (trail and after is OR_MORE):
        written = (high.value if strict else low.value, math.inf)
    elif (lead and before in (AT_MOST, LESS)) or (trail and after is OR_LESS):
        written = (-math.inf, low.value if strict else high.value)
    span = tokens.spans[at - lead][0], tokens.spans[stop + trail - 1][1]
    approximate = bool(about or (trail and after is OR_SO)) or tokens[at + 1] == "couple"
    least, most = in_base_units(*written, next(iter(readings(unit))))
    quantity = Quantity(span, text[slice(*span)], _dimension(unit), max(least, 0.0), most, approximate)
    return quantity._replace(unit=unit, written=written, strict=strict), stop + trail


def _names_a_target(tokens: Tokens, at: int, unit: str) -> bool:
    """In "pump it up to 80 psi" and "pour over 2 cups", the little word is the verb's."""
    if tokens[at - 1] == "over" or (tokens[at - 2], tokens[at - 1]) == ("up", "to"):
        lead = tokens[at - 2 - (tokens[at - 1] == "to")]
        return _dimension(unit) != "time" and lead not in ("for", "of", "with", "add", "use", "just", "well")
    return False


def _length_before(tokens: Tokens, at: int, phrases: Collection[tuple[str, ...]], free: int) -> int:
    lengths = range(min(LONGEST_PHRASE, at - free), 0, -1)
    return next((n for n in lengths if tuple(tokens[index] for index in range(at - n, at)) in phrases), 0)


def _length_after(tokens: Tokens, at: int, phrases: Collection[tuple[str, ...]]) -> int:
    lengths = range(LONGEST_PHRASE, 0, -1)
    return next((n for n in lengths if tuple(tokens[index] for index in range(at, at + n)) in phrases), 0)


def _dimension(unit: str) -> str:
    return next(iter(readings(unit).values()))


def _converted(amount: Amount, unit: str) -> float:
    if amount.unit == unit:
        return amount.value
    return amount.value * in_base_units(1, 1, amount.unit)[0] / in_base_units(1, 1, unit)[0]
