import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import Effect, Procedure, Step
from stepwatch.protocols.procedure.contradictions import contradictions
from stepwatch.protocols.procedure.implied_states import proposed_states
from stepwatch.protocols.procedure.writer import to_yaml

LID, LAMP = Effect("lid", "open", "closed"), Effect("lamp", None, "on")


def step_with(states):
    return f"steps:\n- text: Work\n  states: {states}\n"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((f"{{lid: open{arrow}closed}}", [LID]) for arrow in (" -> ", "->", " → ", " --> ", " => ", " > ", " to ")),
        ("{lid: open \u2013> closed}", [LID]),
        ("{lid: from open to closed}", [LID]),
        ("{lid: [open, closed]}", [LID]),
        ("{lid: {from: open, to: closed}}", [LID]),
        ("{lid: {before: open, after: closed}}", [LID]),
        ("\n    lid: open -> closed\n    lamp: on", [LAMP, LID]),
        ("\n    - lid: open -> closed\n    - lamp is on", [LAMP, LID]),
        ("'lid: open -> closed; lamp: on'", [LAMP, LID]),
        ("'lid: open -> closed, lamp: on'", [LAMP, LID]),
        ("{lamp: -> on}", [LAMP]),
        ("{lamp: [off, on]}", [Effect("lamp", "off", "on")]),
        ("{shelf: fixed to the wall}", [Effect("shelf", None, "fixed to the wall")]),
        ("{010: 1.10}", [Effect("010", None, "1.10")]),
        ("null", []),
        ("{}", []),
    ],
)
def test_forms_that_people_type(read, written, meant):
    procedure = read(step_with(written))
    assert list(procedure.steps[0].states) == meant
    assert read(to_yaml(procedure)) == procedure
    assert read(json.dumps(procedure.to_dict()), ".json") == procedure
    assert Procedure.from_dict(json.loads(json.dumps(procedure.to_dict(), sort_keys=True))) == procedure


@pytest.mark.parametrize(
    ("written", "line", "cause"),
    [
        ("closed", 3, "must name one object and its state"),
        ("\n    lamp: on\n    lid:", 5, "the state of 'lid' is empty"),
        ("\n    lamp: on\n    lid: open ->", 5, "no end state"),
        ("{lid: open -> ajar -> closed}", 3, "has 3 states"),
        ("{lid: open -> Open}", 3, "both before and after"),
        ("{lid closed: yes}", 3, "'yes' is no state"),
        ("{lamp: true}", 3, "such as on"),
        ("\n    - lid: open\n    - Lid: closed", 5, "names 'Lid' twice"),
        ("{lid: {from: open}}", 3, "needs one end state"),
        ("{lid: []}", 3, "no end state"),
        ("{lid: " + "very " * 50 + "shut}", 3, "over 200 characters"),
        (json.dumps({f"screw {n}": "tight" for n in range(11)}), 3, "more than 10 objects"),
    ],
)
def test_errors_name_the_line(read, written, line, cause):
    with pytest.raises(ProcedureError, match=f"task.yaml:{line}: .*{cause}"):
        read(step_with(written))


def test_a_step_without_states_is_stored_as_it_always_was():
    stored = Step(id="a", text="A").to_dict()
    assert "states" not in stored
    assert Step.from_dict(stored).states == ()


def proposals(*texts):
    found = proposed_states(Procedure("", tuple(Step(id=str(n), text=text) for n, text in enumerate(texts))))
    return [str(effect) for effects in found.values() for effect in effects]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Open the valve slowly", ["valve: closed -> open"]),
        ("Carefully put the fuse into its holder.", ["fuse: outside the holder -> in the holder"]),
        ("Take the tube out of the rack", ["tube: in the rack -> outside the rack"]),
        ("Remove the cap", ["cap: in place -> removed"]),
        ("Turn the pump on", ["pump: off -> on"]),
        ("Switch off the lamp, then shut the door", ["door: open -> closed", "lamp: on -> off"]),
        ("Fill the tank with water", ["tank: empty -> full"]),
        ("Pour 2 cups of milk into the jug", ["milk: outside the jug -> in the jug"]),
        ("Do not open the valve", []),
        ("If it leaks, close the valve", []),
        ("Open the door, look inside and close the door", []),
        ("Close it", []),
        ("Turn the dial to 5", []),
        ("Rub the back of one hand", []),
    ],
)
def test_proposals(text, meant):
    assert proposals(text) == meant


def test_a_shorter_name_is_the_same_object_unless_it_could_be_two():
    assert proposals("Open the tool box", "Close the box")[-1] == "tool box: open -> closed"
    assert proposals("Open the red box", "Open the blue box", "Close the box")[-1] == "box: open -> closed"


@given(
    st.lists(
        st.sampled_from(
            [
                "open",
                "put",
                "take",
                "off",
                "in",
                "on",
                "the",
                "of",
                "it",
                "cap",
                "no",
                ",",
                "and",
                ":",
                "2",
                "turn",
                "'x",
                "out",
            ]
        ),
        max_size=9,
    )
)
def test_any_proposal_can_be_stored(words):
    step = Step(id="a", text=" ".join(words))
    for effects in proposed_states(Procedure("", (step,))).values():
        assert all(effect.object and Effect.of(effect.object, effect.change) == effect for effect in effects)


def test_what_check_proposes_can_be_pasted(cli, read):
    steps = "steps:\n- id: a\n  text: Switch on the lamp\n{}- {{text: Open the vent, confirm: person}}"
    read(steps.format(""))
    proposal = cli("check", "task.yaml").stdout.split("\n\n")[2].splitlines()[-1].removeprefix("  a  ")
    assert read(steps.format(f"  {proposal}\n")).steps[0].states == (Effect("lamp", "off", "on"),)
    shown = cli("check", "task.yaml").stdout
    assert "lamp: off -> on" in shown
    assert "imply" not in shown


@pytest.mark.parametrize(
    ("first", "second", "warning"),
    [
        ("states: {lid: closed}", "states: {Lid: open -> closed}", "'b' expects Lid to be open, but 'a' leaves it"),
        ("states: {lid: open}", "states: {lid: closed}, after: []", "may come in either order"),
        ("states: {lid: open}", "states: {lid: open -> closed}", None),
        ("states: {lid: open}, one_of: way", "states: {lid: closed}, one_of: way", None),
        ("states: {leek: whole -> sliced}", "states: {leek: on the board -> in the pan}", None),
    ],
)
def test_contradictions(cli, read, first, second, warning):
    procedure = read(f"steps:\n- {{text: a, {first}}}\n- {{text: b, {second}}}")
    result = cli("check", "task.yaml", "--json")
    assert len(list(contradictions(procedure))) == bool(warning)
    assert (warning or "") in result.stderr
    assert (result.exit_code, json.loads(result.stdout)) == (0, procedure.to_dict())
