import pkgutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepwatch.engines.language import (
    REPRESENTATIONS,
    StepReader,
    correction_chance,
    load_sentence_encoder,
    represent,
)
from stepwatch.engines.language.roles import find_roles

STEPS = (
    "Add 1 tsp salt to the tank",
    "Disconnect the battery cable and tape its end",
    "Shake the bottle",
    "Shake the bottle",
    "Add 100 ml of water to the tank",
    "Add 250 ml of water to the tank",
)


@pytest.fixture(scope="module")
def reader():
    return StepReader(STEPS)


def compare(step, line):
    return StepReader([step]).compare([(0, line)])[0]


def test_the_summary_gives_what_was_seen_and_what_was_asked(reader):
    (comparison,) = reader.compare([(0, "She puts 2 tbsp of salt in the tank.")])
    assert comparison.summary == "2 tbsp of salt, where the step says 1 tsp"


def test_identical_steps_tie(reader):
    scores = reader.log_likelihoods("The bottle is shaken.")
    assert scores[2] == scores[3] == 0


def test_steps_that_differ_in_amount_are_told_apart(reader):
    scores = reader.log_likelihoods("A quarter of a litre of water goes into the tank.")
    assert scores[5] == 0
    assert scores[4] < -3


def test_a_line_that_skips_an_unnamed_step_fits_them_all(reader):
    scores = reader.log_likelihoods("Skipped this step.")
    assert not scores[:-1].any()
    assert scores[-1] < 0


@pytest.mark.parametrize(
    ("step", "line", "kind"),
    [
        (STEPS[2], "Skipped this step.", "deletion"),
        (STEPS[2], "He forgot to shake the bottle.", "deletion"),
        (STEPS[2], "The bottle was never shaken.", "deletion"),
        (STEPS[0], "Didn't add any salt.", "deletion"),
        (STEPS[1], "Disconnected the battery cable but didn't tape it.", "wrong_execution"),
        (STEPS[2], "She shakes the kettle.", "wrong_execution"),
        (STEPS[2], "She freezes the bottle.", "substitution"),
    ],
)
def test_kinds(step, line, kind):
    comparison = compare(step, line)
    assert (comparison.kind, comparison.chance > 0.5) == (kind, True)


@pytest.mark.parametrize(
    ("step", "line"),
    [
        ("Wait 1 minute, stir, and wait 1 minute", "Waited two minutes and stirred."),
        ("Apply two coats of paint", "One coat of paint, then another coat."),
        ("Heat the water to 80 °C or 176 °F", "The water is heated to 176 degrees."),
        ("Inflate the cuff to 180 mmHg", "Cuff inflated to 180."),
        ("Read the gauge. If it shows more than 3 bar, open the valve", "The gauge reads 2 bar."),
        ("Stir for 2 minutes", "Stirred for one minute and then for one more minute."),
        ("Stir for 60 s and let it rest for 5 s", "Stirred for a minute (60 s) and let it rest."),
    ],
)
def test_other_numbers_need_not_be_other_quantities(step, line):
    assert compare(step, line).chance < 0.5


def test_a_branch_may_be_followed_but_not_otherwise_than_written():
    step = "If the joint leaks, tighten the nut with a spanner"
    assert compare(step, "The joint leaks, so she tightens the nut with a spanner.").chance < 0.3
    assert compare(step, "The joint leaks, so she tightens the nut with pliers.").chance > 0.5


def test_one_quantity_does_not_excuse_two():
    comparison = compare("Heat for 60 seconds, then for 5 seconds more", "Heated for a minute, then one more minute.")
    assert comparison.differences == [("time", "5 seconds", "one more minute")]


def test_two_things_where_the_step_has_one():
    assert compare("Fit the washer", "Fitted two washers.").differences == [("amount", "the washer", "two washers")]


def test_a_result_is_the_same_alone_and_among_others():
    pairs = [(0, "Sugar goes in the tank."), (2, "He shakes the bottle and it bursts."), (4, "Topped up the tank.")]
    together = StepReader(STEPS).compare(pairs)
    for cached in ("entailment.doubt", "entailment.second_opinion", "sentence.meaning", "sentence.read"):
        pkgutil.resolve_name(f"stepwatch.engines.language.{cached}").cache_clear()
    assert [StepReader(STEPS).compare([pair])[0] for pair in reversed(pairs)] == together[::-1]


def test_other_languages_accuse_only_by_their_numbers():
    step = "Ziehe die Schraube mit 5 Nm fest"
    assert compare(step, "Er dreht den Bolzen vorsichtig hinein").chance < 0.5
    assert compare(step, "Schraube mit 9 Nm festgezogen").differences[0].seen.startswith("9 Nm")


def test_a_step_too_long_to_read_accuses_nobody():
    step = "Check the panel for dents and scratches. " * 40 + "Wipe it with a sponge."
    assert compare(step, "Wiped it with a sponge.").chance < 0.5


def test_a_long_step_is_read_where_it_matters():
    step = "Keep children and pets well away from the work area. " * 12 + "Wipe the panel with a sponge."
    assert compare(step, "She wipes the panel with a sponge.").chance < 0.3
    assert compare(step, "She wipes the panel with a wire brush.").chance > 0.5


def test_typing_habits_change_nothing(reader):
    clean = "Didn't add 1 tsp of salt."
    typed = "\ufeff Didn\u2019t  add 1\u00a0tsp of\tsalt.\r\n"
    assert reader.log_likelihoods(typed) == pytest.approx(reader.log_likelihoods(clean))
    assert reader.compare([(0, typed)]) == reader.compare([(0, clean)])


def assert_sane(steps, line, representation="raw"):
    reader = StepReader(steps, representation)
    scores = reader.log_likelihoods(line)
    assert scores.shape == (len(steps) + 1,)
    assert np.isfinite(scores).all()
    assert scores.max() == 0
    for comparison in reader.compare([(index, line) for index in range(len(steps))]):
        assert 0 < comparison.chance < 1
        assert comparison.chance < 0.5 or comparison.summary
    assert 0 < correction_chance(line) < 1


@pytest.mark.parametrize(
    "text", ["", " ", "?!", "\ud800", "[SEP] [CLS]", "洗手 🧼", "1 " * 10**6, "x" * 10**7], ids=len
)
def test_odd_text(text):
    assert_sane([STEPS[0], text], text)
    assert_sane([text], STEPS[0])


def test_no_steps():
    assert_sane([], "Skipped this step.")
    assert_sane([], "Shook it.")


SOME_WORDS = "the a of not no if , . and it she is 's to with up in half two 3 ml pump pumps oil hot at once"
PHRASES = st.lists(st.sampled_from(SOME_WORDS.split()), max_size=10).map(" ".join)


@settings(max_examples=40)
@given(PHRASES, PHRASES, st.sampled_from(REPRESENTATIONS))
def test_any_jumble_of_words(step, line, representation):
    assert_sane([step], line, representation)


def test_roles():
    text = "Slowly pour 50 ml of saline into the tray with a syringe for 2 min at 37 °C. Do not stir"
    assert [(phrase.role, text[slice(*phrase.span)]) for phrase in find_roles(text)] == [
        ("manner", "Slowly"),
        ("action", "pour"),
        ("amount", "50 ml"),
        ("object", "saline"),
        ("place", "tray"),
        ("tool", "syringe"),
        ("time", "2 min"),
        ("temperature", "37 °C"),
        ("negation", "not"),
        ("action", "stir"),
    ]


def test_representations():
    line = "The nurse adds 5 ml of saline to the cup."
    assert [represent(line, representation) for representation in REPRESENTATIONS] == [
        line,
        "ADD(Amount: 5 ml, Object: saline, Place: cup)",
        "add saline",
    ]


@pytest.mark.parametrize(
    ("line", "corrects"),
    [
        ("Redid the knot.", True),
        ("Took the extra out.", True),
        ("Swapped it for the right one.", True),
        ("She goes back and washes her hands.", True),
        ("Removed the wrong screw and fitted the short one.", True),
        ("Removed the wrong screw.", False),
        ("He did not put it back properly.", False),
        ("Took the right glove off and lowered the right arm.", False),
        ("Replaced the battery.", False),
        ("Mixed it again.", False),
        ("Knob turned back to 3 bar.", True),
        ("Backed the nut off to 8 Nm.", True),
        ("He went back to tighten the clamp.", True),
        ("Went back to the office for lunch.", False),
        ("She goes back to work.", False),
        ("Turned the knob to 3 bar.", False),
    ],
)
def test_corrections(line, corrects):
    assert (correction_chance(line) > 0.5) == corrects


def test_the_encoder_gives_unit_vectors_that_depend_on_one_text():
    encoder = load_sentence_encoder()
    vectors = encoder.encode(["Open the valve", "", "Shut the door " * 500])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert (vectors[0] == encoder.encode(["Open the valve"])[0]).all()
    assert encoder.encode([]).shape == (0, vectors.shape[1])
