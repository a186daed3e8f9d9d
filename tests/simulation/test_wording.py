from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.tools.simulation.text.numbers import wrong_numbers
from stepwatch.tools.simulation.text.runs import Simulator
from stepwatch.tools.simulation.text.script import Rewrite
from stepwatch.tools.simulation.text.voices import Voice, retell
from stepwatch.tools.simulation.text.writer import RuleWriter
from tests.simulation.procedures import bicycle, chain

SHE, PASSIVE = Voice("She", "VBZ", "her"), Voice("", "VBN", "the")


def runs(procedure, count=150, **options):
    simulator = Simulator(procedure)
    return [simulator.run(Random(seed), **options) for seed in range(count)]


@pytest.mark.parametrize(
    ("command", "voice", "told"),
    [
        ("Rinse the slide, then drain it", SHE, "She rinses the slide, then drains it."),
        ("Add salt and pepper and stir.", SHE, "She adds salt and pepper and stirs."),
        ("In a tray, gently wash your hands. Do not splash.", SHE, "In a tray, she gently washes her hands."),
        ("Shut the lids", PASSIVE, "The lids are shut."),
        ("Check the inside of the tyre", PASSIVE, "The inside of the tyre is checked."),
        ("Place le couvercle sur la boîte", SHE, "Place le couvercle sur la boîte"),
    ],
)
def test_a_command_is_retold(command, voice, told):
    assert retell(command, voice, Random(0), synonyms=False) == told


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("Add 1 cup of rice", ["Add 2 cups of rice"]),
        ("Add 1/2 tsp salt", ["Add 1/4 tsp salt", "Add 1 tsp salt"]),
        ("Fit four bolts", ["Fit two bolts", "Fit eight bolts"]),
        ("Stir for 2-4 minutes", ["Stir for 1 minute", "Stir for 8 minutes"]),
        ("Bake at 180°C", ["Bake at 130°C", "Bake at 230°C"]),
        ("Rest for at least 10 min", ["Rest for at least 5 min"]),
        ("Repeat step 3 with buffer P1 at 12:30", []),
    ],
)
def test_a_number_goes_plainly_wrong(text, wrong):
    assert [text for _, text, _ in wrong_numbers(text)] == wrong


def test_correct_steps_vary_in_wording():
    assert len({run.lines[0] for run in runs(bicycle(), correct=True)}) >= 6


def test_a_wrong_thing_is_carried_forward_unless_it_is_put_right():
    procedure = chain("Melt the butter", "Whisk the eggs", "Sift the flour", "Brush the butter over the dough")
    seen = set()
    for run in runs(procedure, 600):
        error, rewrite = run.plan.errors[0], run.rewrites[0]
        if error.step == "s0" and rewrite and rewrite.swap:
            assert (rewrite.swap.wrong in run.lines[-1]) == (error.repair is None)
            assert run.plan.mistakes == {"s0": ["wrong_execution"]}
            seen.add(error.repair is None)
    assert seen == {True, False}


def test_no_mistake_turns_a_step_into_another():
    writer = RuleWriter(chain("Seat the left earbud", "Seat the right earbud", "Fit 2 pads", "Fit 4 pads"))
    texts = {option.text for step in ("s0", "s2") for option in writer.options(step, "botched")}
    assert "Fit 1 pad" in texts
    assert texts.isdisjoint({"Seat the right earbud", "Fit 4 pads"})


@pytest.mark.parametrize(
    ("text", "things"),
    [
        ("Add 2 tbsp oil to the pan", {"vinegar"}),
        ("Measure and add a pinch of salt", {"sugar"}),
        ("Add 2 tbsp extra-virgin olive oil", set()),
        ("Peel the garlic cloves", set()),
        ("Leave it until it is no longer hot", set()),
    ],
)
def test_only_a_whole_name_that_the_step_asks_for_is_confused(text, things):
    options = RuleWriter(chain(text)).options("s0", "botched")
    assert {option.swap and option.swap.wrong for option in options if option.role in ("thing", "manner")} == things


def test_two_verbs_with_one_object_are_one_action():
    writer = RuleWriter(chain("Measure and add the salt to the bowl"))
    assert writer.steps["s0"].filled("{step} again") == "Measure and add the salt to the bowl again"
    assert "Sniff the salt" in {option.text for option in writer.options("s0", "replaced")}


def test_one_word_does_not_make_a_trade():
    writer = RuleWriter(chain("Slide the drive into the bay", "Dispose of the box"))
    assert RuleWriter(chain("Check the level of the oil")).steps["s0"].thing == "the oil"
    assert "Take a photo of the box" in {option.text for option in writer.options("s1", "foreign")}


def test_steps_that_read_alike_are_never_skipped_or_moved():
    found = {
        e.edit for run in runs(chain("Rinse the tube", "Rinse the tube", "Rinse the tube")) for e in run.plan.errors
    }
    assert found == {"botched", "foreign"}


@pytest.mark.parametrize(
    ("edit", "text", "objection"),
    [
        ("botched", "Inflate a tyre to 60 psi", "it is a step as written"),
        ("botched", "Inflate the tyre", "it changes nothing"),
        ("botched", "Paint the tyre blue", "it is another action"),
        ("botched", "The tyre has 20 psi", "it is no command"),
        ("replaced", "Pump up the tyre", "it is the same action"),
        ("foreign", "Test the brake", "it reads as a step of the procedure"),
        ("botched", "Inflate the tyre to 20 psi", None),
    ],
)
def test_the_judge_holds_a_line_to_its_plan(edit, text, objection):
    procedure = bicycle()
    rewrite = Rewrite(text, "model", "", by="model")
    assert RuleWriter(procedure).judge.objection(procedure.by_id["pump"], edit, rewrite) == objection


def test_another_language_gets_no_english_words():
    texts = "Öffne das Gehäuse", "Ziehe 4 Schrauben fest", "打开盖子", "Ferme le couvercle", "Filter einsetzen"
    simulated = runs(chain(*texts))
    assert {line for run in simulated for line in run.lines} == {*texts, *(f"Ziehe {n} Schrauben fest" for n in (2, 8))}
    assert {e.label for run in simulated for e in run.plan.errors} == {
        "deletion",
        "insertion",
        "transposition",
        "wrong_execution",
    }


WORDS = "Add put the a of and then , . ( ) {it} {0} \\1 0 1/2 ½ 3-4 1,000 min °C left salt up do not é 打 - %"


@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join), min_size=1, max_size=5))
def test_any_text_can_be_simulated(texts):
    for run in runs(chain(*texts), 8):
        assert all(line.strip() for line in run.lines)
