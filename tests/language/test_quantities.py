import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.protocols.quantities import find_quantities
from stepwatch.protocols.quantities.units import UNIT_BY_SPELLING, in_base_units, readings


def only(text):
    (quantity,) = find_quantities(text)
    return quantity


@pytest.mark.parametrize(
    ("text", "dimension", "low", "high"),
    [
        ("half a minute", "time", 30, 30),
        ("an hour and a half", "time", 5400, 5400),
        ("one and a half hours", "time", 5400, 5400),
        ("1 h 30 min", "time", 5400, 5400),
        ("1min30s", "time", 90, 90),
        ("three quarters of an hour", "time", 2700, 2700),
        ("1½ min", "time", 90, 90),
        ("1 1/2 min", "time", 90, 90),
        ("1,5 min", "time", 90, 90),
        ("two point five seconds", "time", 2.5, 2.5),
        ("one hundred and twenty-five seconds", "time", 125, 125),
        ("5\u201310 min", "time", 300, 600),
        ("between 30 seconds and 2 minutes", "time", 30, 120),
        ("a minute or two", "time", 60, 120),
        ("at least 20 s", "time", 20, math.inf),
        ("20 s or more", "time", 20, math.inf),
        ("up to 2 min", "time", 0, 120),
        ("-20°C", "temperature", 253.15, 253.15),
        ("212 degrees Fahrenheit", "temperature", 373.15, 373.15),
        ("250 \u00b5l", "volume", 2.5e-7, 2.5e-7),
        ("half a litre", "volume", 5e-4, 5e-4),
        ("500mg", "mass", 5e-4, 5e-4),
        ("12,000 x g", "acceleration", 117679.8, 117679.8),
        ("6-8 Nm", "torque", 6, 8),
        ("5 nm", "length", 5e-9, 5e-9),
        ("5 mM", "concentration", 5, 5),
        ("a quarter-inch", "length", 0.00635, 0.00635),
        ("a quarter turn", "angle", math.pi / 2, math.pi / 2),
        ("twice", "count", 2, 2),
        ("half a dozen", "count", 6, 6),
    ],
)
def test_reading(text, dimension, low, high):
    quantity = only(f"Now for {text}, please.")
    assert (quantity.text, quantity.dimension) == (text, dimension)
    assert (quantity.low, quantity.high) == pytest.approx((low, high))


@pytest.mark.parametrize(
    "text", ["fold it in half", "a second coat", "in a cup", "see step 3", "an M5 bolt", "once it boils", "all at once"]
)
def test_no_quantity(text):
    assert find_quantities(text) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("put 5 in the box", [("5", "count")]),
        ("spin at 1000g, add 100g", [("1000g", "acceleration"), ("100g", "mass")]),
        ("add 5 ml to 100 ml of buffer", [("5 ml", "volume"), ("100 ml", "volume")]),
        ("pump it up to 80 psi", [("80 psi", "pressure")]),
        ("heat to 200 °F or 93 °C", [("200 °F", "temperature"), ("93 °C", "temperature")]),
    ],
)
def test_context(text, found):
    assert [(quantity.text, quantity.dimension) for quantity in find_quantities(text)] == found


@pytest.mark.parametrize(
    ("asked", "seen", "allowed"),
    [
        ("30 s", "half a minute", True),
        ("30 s", "32 s", False),
        ("about 30 s", "33 s", True),
        ("about 20 s", "about 15 s", False),
        ("1 tbsp", "3 tsp", True),
        ("1 tbsp", "1 tsp", False),
        ("350 °F", "180 °C", True),
        ("37 °C", "104 °F", False),
        ("0 °C", "32 °F", True),
        ("30 degrees", "90 degrees", False),
        ("a quarter turn", "90 degrees", True),
        ("12 oz", "355 ml", True),
        ("12 oz", "340 g", True),
        ("2-3 min", "150 s", True),
        ("2-3 min", "3-4 min", False),
        ("at least 20 s", "a minute", True),
        ("at least 20 s", "less than 20 s", False),
        ("no more than 10 s", "under 10 s", True),
        ("5 ml", "more than 5 ml", False),
        ("5 ml", "5 mg", False),
    ],
)
def test_agreement(asked, seen, allowed):
    assert only(asked).allows(only(seen)) == allowed


def test_pint_knows_every_unit():
    for unit in set(UNIT_BY_SPELLING.values()):
        for reading in readings(unit):
            low, high = in_base_units(1, 2, reading)
            assert low < high


@given(st.integers(1, 9999), st.sampled_from(sorted(UNIT_BY_SPELLING)))
def test_a_quantity_allows_itself_and_not_its_double(value, spelling):
    one, double = (
        only(f"{number}{' '.join(spelling)}".replace("a minute", " a minute")) for number in (value, 2 * value)
    )
    assert one.allows(one)
    assert not one.allows(double)


PARTS = (
    "a an half one two hundred point and of to or - / . , 0 1 1/0 ½ ² ٣ 9e9 min h s ° C in about at least up between"
)


@given(st.text() | st.lists(st.sampled_from([*PARTS.split(), *" " * 30])).map("".join))
def test_spans_are_in_order_and_quote_the_text(text):
    found = find_quantities(text)
    assert all(text[slice(*quantity.span)] == quantity.text and quantity.low <= quantity.high for quantity in found)
    assert all(one.span[1] <= other.span[0] for one, other in pairwise(found))
