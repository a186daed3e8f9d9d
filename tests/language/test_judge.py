"""What is no mistake, what is only doubtful, and how a mistake is named."""

import pytest

from stepwatch.engines.language import StepReader, clues, is_english


def compare(step, line):
    return StepReader([step]).compare([(0, line)])[0]


@pytest.mark.parametrize(
    ("step", "line"),
    [
        ("Weigh the patient", "Weighed the patient: 72 kg"),
        ("Take the temperature", "Took the temperature, 36.8 C"),
        ("Measure the blood pressure", "Measured the blood pressure (120/80)"),
        ("Count the pulse", "Counted the pulse, 64 bpm"),
        ("Measure the opening", "Opening measured, 40 x 25 cm."),
        ("Check the battery voltage", "Battery voltage checked at 12.6 V."),
        ("Do not touch the contacts", "Did not touch the contacts"),
        ("Never shake the vial", "She didn't shake the vial."),
        ("Avoid touching the lens", "The lens was not touched."),
        ("Lift the lamp out. Do not touch the glass", "Lifted the lamp out and did not touch the glass."),
        ("Stick the yellow label on the lid", "The yellow label is stuck on the lid."),
        ("Stick the tape to the frame", "Tape was stuck onto the frame"),
        ("Reconnect the pump cable", "Pump connected."),
        ("Measure and add the salt", "Added the salt."),
        ("Drain the tank and close the valve", "Emptied the tank, then shut the tap."),
    ],
)
def test_no_mistake(step, line):
    assert compare(step, line).chance < 0.25


@pytest.mark.parametrize(
    ("step", "line"),
    [
        ("Inspect the hose", "Hose inspected, looks fine."),
        ("Put the swab in the red bag", "Put the swab in the red waste bag."),
    ],
)
def test_a_harmless_addition_accuses_nobody(step, line):
    assert compare(step, line).chance < 0.5


@pytest.mark.parametrize(
    ("step", "line"),
    [
        ("Do not touch the contacts", "Touched the contacts"),
        ("Avoid touching the lens", "He touches the lens."),
        ("Lift the lamp out. Do not touch the glass", "Lifted the lamp out and touched the glass."),
        ("Lift the lamp out. Do not touch the glass", "Did not lift the lamp out."),
        ("Stick the yellow label on the lid", "The red label is stuck on the lid."),
        ("Weigh the patient", "Weighed the dog: 12 kg"),
        ("Weigh out 20 g of resin", "Resin weighed: 35 g"),
        ("Fill the reservoir", "Filled the reservoir, spilling some on the floor."),
    ],
)
def test_a_mistake(step, line):
    assert compare(step, line).chance > 0.55


@pytest.mark.parametrize(
    ("line", "untold"),
    [
        ("Wiped the contacts with alcohol", "tighten the terminal screws"),
        ("The terminal screws are tightened.", "Wipe the contacts with alcohol"),
    ],
)
def test_half_a_step_is_doubtful(line, untold):
    comparison = compare("Wipe the contacts with alcohol and tighten the terminal screws", line)
    assert (comparison.chance, comparison.summary) == (0.3, f'nothing is said of "{untold}"')


@pytest.mark.parametrize(
    ("step", "line", "kind"),
    [
        ("Coat the gasket with grease", "She rinses the gasket in the sink.", "substitution"),
        ("Roll the vial between your palms", "He warms the vial in the microwave.", "substitution"),
        ("Add water to the tank", "He pours petrol into the tank.", "wrong_execution"),
    ],
)
def test_another_action_is_a_substitution(step, line, kind):
    comparison = compare(step, line)
    assert (comparison.kind, comparison.chance > 0.55) == (kind, True)


@pytest.mark.parametrize(
    ("step", "line", "seen"),
    [
        ("Undo the nut with a spanner", "Undid the nut with a pair of pliers.", "a pair of pliers"),
        ("Put a drop of glue on the pad", "Put a walnut-sized lump of wax on the pad.", "walnut-sized lump of wax"),
    ],
)
def test_a_name_is_quoted_whole(step, line, seen):
    assert seen in compare(step, line).differences[0].seen


def test_a_broken_prohibition_is_certain():
    assert compare("Do not touch the contacts", "Touched the contacts").chance > 0.9


def test_a_plain_retelling_does_not_need_the_large_model(monkeypatch):
    monkeypatch.setattr(clues, "second_opinion", lambda *texts: pytest.fail("the large model was asked"))
    assert compare("Open the valve", "She opens the valve up.").chance < 0.05


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Alte Batterie entfernt", False),
        ("Il a ouvert le boîtier de la radio", False),
        ("我们先洗手", False),
        ("Pt ID confirmed (name, DOB).", True),
        ("Heatsink reseated", True),
        ("12 Nm", True),
        ("", True),
    ],
)
def test_is_english(text, english):
    assert is_english(text) == english
