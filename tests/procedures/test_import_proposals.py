"""What wording adds to a step. A limit that does not belong to the step would be a false accusation."""

import pytest


@pytest.fixture
def step(read):
    return lambda text, then="Close it": read(f"1. Open it\n2. {text}\n3. {then}", ".md").steps[1]


@pytest.mark.parametrize(
    ("text", "least", "most", "wait"),
    [
        ("Stir for 5 minutes", 150, 660, False),
        ("Gently rub your palms for 20-30 seconds.", 10, 120, False),
        ("Knead for about ten minutes", 200, 1860, False),
        ("Hold the button for at least 10 s", 5, None, False),
        ("Shake for up to half a minute", None, 120, False),
        ("Add the hardener and stir for 2 minutes", 60, None, False),
        ("Bake 20 minutes at 180 °C", 600, 2460, True),
        ("Centrifuge at 4,000 x g for 5 min.", 150, 660, True),
        ("Let the glue set for 1 hour", 1800, None, True),
        ("Cover and leave for 10 minutes before use", 300, None, True),
        ("Simmer for 10 minutes, stirring often", None, 1260, False),
        ("Wash the membrane for 15 min", None, 1860, False),
        ("Preheat the oven for 10 minutes", None, 1260, False),
        ("Run the engine for 2 minutes", None, 300, False),
    ],
)
def test_limits(step, text, least, most, wait):
    made = step(text)
    assert (made.min_seconds, made.max_seconds, made.wait) == (least, most, wait)


@pytest.mark.parametrize(
    "text",
    [
        "Seal the jar; it keeps for 3 days",
        "The mix is good for 20 minutes",
        "Stir every 5 minutes",
        "Fry for 2 minutes per side",
        "Sear both sides for 2 minutes",
        "Stir for 5 minutes or until golden",
        "Chop the onions and simmer for 5 minutes",
        "Bake for 10 minutes. Slice it.",
        "Set the timer to 10 minutes",
        "Set a timer for 10 minutes",
        "Stir after 5 minutes",
        "After 5 minutes, stir",
        "Mix the 5 minute epoxy",
        "Mix some 5-minute epoxy",
        "Thaw it within 20 min of use",
        "Heat it 10 minutes before use",
        "Rinse 3 times for 5 minutes",
        "Rinse 3 x 5 min",
        "Wash 3x for 5 min",
        "Stir for 1 minute, then rest for 5 minutes",
        "Do not stir for 5 minutes",
        "If it is lumpy, whisk for 2 minutes",
        "Ferment for 10 days",
        "Stir for a few minutes",
        "Press the second button",
        "Add 5 m of cable",
    ],
)
def test_no_limits(step, text):
    made = step(text)
    assert (made.min_seconds, made.max_seconds, made.wait) == (None, None, False)


@pytest.mark.parametrize("then", ["Meanwhile, wash the bowl", "Enjoy!"])
def test_no_wait_unless_a_seen_step_ends_it(step, then):
    made = step("Bake for 20 minutes", then)
    assert (made.min_seconds, made.wait) == (None, False)


@pytest.mark.parametrize(
    ("text", "optional"),
    [
        ("Optional: oil the chain", True),
        ("Oil the chain (optional)", True),
        ("If it squeaks, oil the chain", True),
        ("Oil the chain if necessary.", True),
        ("Do not touch the disc.", True),
        ("The light will turn green.", True),
        ("Oil the chain, and wipe it if necessary", False),
        ("Press the button. The light will turn green.", False),
        ("Fit the optional guard", False),
        ("The chain is oiled with a brush", False),
    ],
)
def test_what_need_not_be_seen_is_optional(step, text, optional):
    assert step(text).optional == optional


def test_steps_that_the_text_repeats(read):
    procedure = read("1. Open it\n2. Fill it\n3. Drain it\n4. Repeat steps 2-3 twice\n5. Shut it", ".txt")
    assert [step.repeat[1] for step in procedure.steps] == [1, 10, 10, 1, 1]
    assert [step.optional for step in procedure.steps] == [False, False, False, True, False]


def test_what_the_document_states_stands(read):
    (step,) = read("Step,Optional,max_seconds\nIf so stir for 5 minutes,no,20", ".csv").steps
    assert (step.optional, step.min_seconds, step.max_seconds) == (False, None, 20)
