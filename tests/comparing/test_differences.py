import json
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.engines.comparing import MOST_RUNS
from stepwatch.engines.comparing.order import _moved
from stepwatch.pipelines.comparing import compare, compare_stored
from stepwatch.protocols.errors import ComparisonError, NotFoundError
from stepwatch.protocols.procedure import Step
from stepwatch.protocols.report import Segment
from stepwatch.storage.reviews import add_mending
from tests.comparing.records import HOSTILE, KIT, SKIPPING, USUAL, begin, decide, found, record


def among_usual(store, run, count=3):
    """`run` comes first."""
    return compare_stored(store, [run, *(record(store) for _ in range(count))])


def said(comparison):
    return [[(each.aspect, each.mistake) for each in run.differences] for run in comparison.runs]


def states(comparison, step):
    return [cell.state for each in comparison.steps if each.id == step for cell in each.cells]


def test_runs_that_are_alike_have_no_odd_one(store):
    comparison = among_usual(store, record(store))
    assert (comparison.odd_one_out.run, comparison.odd_one_out.sentence) == (None, "No run stands out.")
    assert said(comparison) == [[]] * 4
    assert "They did their steps in the same order." in comparison.shared


def test_a_skipped_step_makes_the_odd_one_until_it_is_dismissed(store):
    run = record(store, [("open", 13), ("left", 13), ("close", 13)], ["deletion:right"])
    comparison = among_usual(store, run)
    assert (comparison.odd_one_out.run, comparison.odd_one_out.reasons) == (run, ["Found: deletion:right."])
    assert states(comparison, "right") == ["skipped", "done", "done", "done"]
    decide(store, run, "deletion:right", "dismissed")
    comparison = among_usual(store, run)
    assert (comparison.odd_one_out.run, states(comparison, "right")[0]) == (None, "not seen")
    assert said(comparison)[0] == [("steps", False)]


def test_an_allowed_swap_is_a_difference_and_no_mistake(store):
    comparison = among_usual(store, record(store, ["open", "right", "left", "close"]))
    assert said(comparison) == [[("order", False)], [], [], []]
    assert comparison.runs[0].differences[0].sentence == (
        '"Seat the right part" came before "Seat the left part", unlike in B, C and D. The procedure allows that.'
    )
    assert comparison.odd_one_out.run is None
    assert "They did their steps in the same order." not in comparison.shared


def test_a_forbidden_swap_is_told_once_and_is_a_mistake_only_by_a_finding(store):
    plan = "open", "left", "close", "right"
    assert said(among_usual(store, record(store, plan, [found("transposition:close", related=["right"])])))[0] == [
        ("order", True)
    ]
    (departure,) = among_usual(store, record(store, plan)).runs[0].differences
    assert not departure.mistake
    assert departure.sentence.endswith("That is not held against it.")


def test_an_optional_step_is_a_difference_and_no_mistake(store):
    comparison = among_usual(store, record(store, [*USUAL, ("wipe", 3)]))
    assert said(comparison) == [[("steps", False)], [], [], []]
    assert states(comparison, "wipe") == ["done", "left out", "left out", "left out"]


@pytest.mark.parametrize(("seconds", "differs", "odd"), [(13, False, False), (17, True, False), (40, True, True)])
def test_time_must_differ_far_more_to_make_an_odd_one(store, seconds, differs, odd):
    comparison = among_usual(store, record(store, ["open", ("left", seconds), "right", "close"]))
    assert (("time", False) in said(comparison)[0], bool(comparison.odd_one_out.run)) == (differs, odd)
    assert any("to differ is not to be wrong" in each for each in comparison.odd_one_out.caveats) == odd


def test_a_slow_step_is_not_odd_where_times_vary(store):
    plans = [[(step, 10 * 2 ** ((k + n) % 3 - 1)) for k, step in enumerate(USUAL)] for n in range(3)]
    runs = [record(store, plan) for plan in (["open", ("left", 60), "right", "close"], *plans)]
    assert compare_stored(store, runs).odd_one_out.run is None


def test_two_runs_have_differences_and_no_odd_one(store):
    comparison = among_usual(store, record(store, SKIPPING, ["deletion:right"]), count=1)
    assert ("steps", True) in said(comparison)[0]
    assert comparison.odd_one_out.run is None
    assert "three runs" in comparison.odd_one_out.caveats[0]


def test_one_faint_finding_makes_no_odd_one_but_two_do(store):
    faint = [found(name, confidence=0.6) for name in ("insertion:left", "insertion:right")]
    odd = among_usual(store, record(store, findings=faint[:1])).odd_one_out
    assert (odd.run, odd.caveats) == (None, ["What the debriefs found is not sure enough to set A apart."])
    assert among_usual(store, run := record(store, findings=faint)).odd_one_out.run == run


def test_two_that_stand_out_leave_no_one(store):
    runs = [record(store, findings=findings) for findings in (["insertion:left"], [], [], ["wrong_execution:open"])]
    odd = compare_stored(store, runs).odd_one_out
    assert (odd.run, odd.caveats) == (None, ["A and D each differ from the rest."])


def test_the_only_run_to_do_a_step_is_odd_and_not_wrong(store):
    runs = [record(store, SKIPPING, ["deletion:right"]) for _ in range(3)]
    assert "In each: Found: deletion:right." in compare_stored(store, runs).shared
    odd = compare_stored(store, [*runs, right := record(store)]).odd_one_out
    assert odd.run == right
    assert "to differ is not to be wrong" in odd.caveats[0]


def test_a_run_that_could_not_be_followed_is_never_named_unless_it_is_mended(store):
    lost = record(store, [("close", 200), "open"], verdict="inconclusive")
    comparison = among_usual(store, lost)
    assert comparison.odd_one_out.sentence == "No run stands out among B, C and D."
    assert comparison.odd_one_out.caveats == ["A could not be followed for certain."]
    assert (comparison.runs[0].doubt, said(comparison)) == ("The picture was too dark.", [[]] * 4)
    add_mending(store, store.report(lost), [Segment(step, 50 * k, 50 * k + 50) for k, step in enumerate(USUAL)])
    assert among_usual(store, lost).odd_one_out.run == lost


def test_runs_with_no_debrief_can_be_named(store):
    comparison = compare_stored(store, [begin(store) for _ in range(3)])
    assert comparison.odd_one_out.caveats[0] == "A, B and C could not be followed for certain."
    assert comparison.shared == []


def test_an_interruption_is_no_difference(store):
    comparison = among_usual(store, record(store, ["open", ("left", 4)], status="interrupted", verdict="conforms"))
    assert (said(comparison), states(comparison, "close")[0]) == ([[]] * 4, "not seen")


def test_edited_procedures_are_aligned_by_id(store):
    steps = KIT.steps[0], Step(id="check", text="Check the case", after=("open",)), *KIT.steps[1:4]
    later = {"procedure": replace(KIT, steps=steps), "started_at": "2026-04-01T00:00:00.000Z"}
    comparison = among_usual(store, record(store, ["open", ("check", 4), *USUAL[1:]], **later))
    assert [step.id for step in comparison.steps] == ["open", "check", "left", "right", "close", "wipe"]
    assert states(comparison, "check") == ["done", *["not in its procedure"] * 3]
    assert (said(comparison), comparison.odd_one_out.run) == ([[]] * 4, None)
    assert "edited" in comparison.notes[0]


def test_what_cannot_be_compared_is_refused(store):
    one, other = record(store), record(store, procedure=replace(KIT, name="Other"))
    for runs, cause in ([one], "not 1"), ([one] * (MOST_RUNS + 1), "not 13"), ([one, one[:9]], "twice"):
        with pytest.raises(ComparisonError, match=cause):
            compare(runs, db=store.path)
    with pytest.raises(ComparisonError, match=f"{one}' is of 'Pack a kit', and run '{other}' of 'Other'"):
        compare([one, "last"], db=store.path)
    with pytest.raises(NotFoundError, match="no run 'absent'"):
        compare([one, "absent"], db=store.path)


def test_the_command_prints_text_as_text(store, cli):
    procedure = replace(KIT, name=HOSTILE + "\x1b[2J")
    runs = [record(store, procedure=procedure) for _ in range(7)]
    runs.append(record(store, SKIPPING, [found("deletion:right", explanation="[red]Gone\x07")], procedure=procedure))
    printed = " ".join(cli("compare", *runs, "--db", store.path).output.split())
    assert f"{HOSTILE}\\x1b[2J: H is the odd one out. [red]Gone\\x07" in printed
    assert (
        json.loads(cli("compare", *runs, "--db", store.path, "--json").output) == compare(runs, db=store.path).to_dict()
    )
    refused = cli("compare", "last", "--db", store.path)
    assert (refused.exit_code, refused.output) == (1, "Error: name from 2 to 12 runs to compare, not 1\n")


@given(st.permutations("abcdefg"))
def test_the_moved_steps_are_the_fewest(order):
    moved = _moved(order, "abcdefg")
    kept = [step for step in order if step not in moved]
    assert kept == sorted(kept)
    assert all(list(longer) != sorted(longer) for longer in combinations(order, len(kept) + 1))
