import json
from pathlib import Path

import pytest
import yaml

from tests.commands.harness import events_in, finding_ids, printed, steps_seen
from tests.traces.bicycle import EXAMPLE, PROCEDURE, RETOLD, STEPS, edited

TOO_SOFT = "Inflated the tyre to 25 psi."
PHONE = "He answers a phone call from his sister."


def with_settings(**settings):
    document = yaml.safe_load(PROCEDURE.read_text())
    for step in document["steps"]:
        step.update(settings.get(step["id"], {}))
    Path("procedure.yaml").write_text(yaml.safe_dump(document))
    return "procedure.yaml"


@pytest.mark.parametrize("order", [STEPS, edited(pump=["refit"], refit=["pump"])])
def test_a_retelling_in_any_valid_order_conforms(debrief, order):
    report = debrief(order)
    assert (report["verdict"], report["findings"], steps_seen(report)) == ("conforms", [], order)
    assert [segment["start"] for segment in report["segments"]] == list(range(0, 90, 10))


@pytest.mark.parametrize(
    ("entries", "found"),
    [
        (edited(thorns=[]), "deletion:thorns"),
        (edited(brake=[]), "deletion:brake"),
        (edited(thorns=["He did not check the inside of the tyre for thorns."]), "deletion:thorns"),
        (edited(thorns=["new"], new=["thorns"]), "transposition:new"),
        (edited(seat=["seat", "thorns"]), "insertion:thorns"),
        (edited(old=["old", PHONE]), "insertion:@30"),
        (edited(brake=["brake", PHONE]), "insertion:@90"),
        (edited(thorns=[PHONE]), "substitution:thorns"),
        (edited(pump=[TOO_SOFT]), "wrong_execution:pump:different"),
    ],
)
def test_one_mistake_is_one_finding(debrief, entries, found):
    report = debrief(entries)
    assert (report["verdict"], finding_ids(report)) == ("deviated", [found])
    assert not report["findings"][0]["corrected"]


def test_a_finding_names_what_was_expected_and_what_was_seen(debrief, cli):
    report = debrief(edited(pump=[TOO_SOFT]))
    (finding,) = report["findings"]
    assert "25 psi, where the step says 60 psi" in finding["explanation"]
    assert (finding["differences"][0]["expected"], finding["differences"][0]["seen"]) == ("60 psi", "25 psi")
    (again,) = printed(cli("debrief", report["run"], "--json"))
    assert again == report | {"revision": 2}


@pytest.mark.parametrize("mending", ["pump", "He notices the mistake and corrects it, inflating the tyre to 60 psi."])
def test_a_mistake_that_is_put_right_is_one_corrected_finding(debrief, mending):
    (finding,) = debrief(edited(pump=[TOO_SOFT, mending]))["findings"]
    assert (finding["id"], finding["corrected"]) == ("wrong_execution:pump:different", True)


def test_two_lines_in_a_row_for_one_step_are_no_repeat_unless_they_say_so(debrief):
    assert debrief(edited(seat=["seat", "He pushes the tyre back onto the rim."]))["findings"] == []
    assert finding_ids(debrief(edited(brake=["brake", "He tests the front brake again."]))) == ["insertion:brake"]


def test_time_limits_hold_for_lines(debrief):
    report = debrief(STEPS, procedure=with_settings(thorns={"min_seconds": 20}, pump={"max_seconds": 60}))
    assert finding_ids(report) == ["wrong_execution:thorns:short"]


def test_repeats_are_counted_in_lines(debrief):
    procedure = with_settings(brake={"repeat": [3, 3]})
    assert finding_ids(debrief(edited(brake=["brake"] * 3), procedure=procedure)) == []
    assert finding_ids(debrief(edited(brake=["brake"] * 2), procedure=procedure)) == ["deletion:brake:repeats"]


def test_a_step_that_a_person_confirms_needs_no_line(debrief):
    procedure = with_settings(thorns={"confirm": "person"})
    without, told = debrief(edited(thorns=[]), procedure=procedure), debrief(STEPS, procedure=procedure)
    assert without["findings"] == told["findings"] == []
    assert [sum("not verified" in entry["explanation"] for entry in r["unsure"]) for r in (without, told)] == [1, 0]


def test_a_trace_of_other_work_accuses_nobody(debrief):
    report = debrief(["Draws blood from the left arm.", "Labels the sample.", PHONE, "Signs the chart."])
    assert (report["verdict"], report["findings"]) == ("inconclusive", [])


def test_a_budget_of_nothing_leaves_only_suspicions(debrief):
    report = debrief(edited(thorns=[]), "--budget", 0)
    assert (report["verdict"], report["findings"]) == ("inconclusive", [])
    assert "deletion:thorns" in [entry["id"] for entry in report["unsure"]]


def test_warnings_come_with_the_line_that_shows_them(debrief):
    debrief(edited(thorns=[], pump=[TOO_SOFT]), "--events", "events.jsonl")
    warnings = [(e["t"], e["state"], e["finding"]["id"]) for e in events_in("events.jsonl", "deviation")]
    assert warnings == [(30, "raised", "deletion:thorns"), (50, "raised", "wrong_execution:pump:different")]
    assert [event["step"] for event in events_in("events.jsonl", "belief")] == edited(thorns=[])
    assert [event["step"] for event in events_in("events.jsonl", "step_completed")] == edited(thorns=[])


def test_the_example(cli):
    (report,) = printed(cli("run", PROCEDURE, EXAMPLE / "run.jsonl", "--json"))
    assert finding_ids(report) == ["deletion:thorns", "wrong_execution:pump:different"]


@pytest.mark.parametrize(
    "entries",
    [
        ["Run started", *STEPS, "Done."],
        [f"10:0{n} [INFO] {RETOLD[step]}" for n, step in enumerate(STEPS)],
        edited(old=["Next she will test the front brake.", "old"]),
        edited(old=["Did not test the front brake.", "old"]),
        edited(old=["He picks up the new inner tube.", "old"]),
        edited(old=["Pulled out the old inner tube, then checked the inside of the tyre for thorns."], thorns=[]),
        edited(
            pump=["Started inflating the tyre to 60 psi."], refit=["refit", "Finished inflating the tyre to 60 psi."]
        ),
    ],
)
def test_what_logs_put_around_the_steps_is_no_mistake(debrief, entries):
    assert debrief(entries)["findings"] == []


def test_a_step_that_was_only_announced_is_neither_passed_nor_called_skipped(debrief):
    report = debrief(edited(thorns=["About to check the inside of the tyre for thorns."]))
    assert (report["verdict"], report["findings"]) == ("inconclusive", [])


def test_denying_an_optional_step_is_no_mistake(debrief):
    entries = edited(thorns=["He did not check the inside of the tyre for thorns."])
    report = debrief(entries, procedure=with_settings(thorns={"optional": True}))
    assert (report["verdict"], steps_seen(report)) == ("conforms", edited(thorns=[]))


@pytest.mark.parametrize(
    ("count", "found"), [("3 times", []), ("once", ["deletion:brake:repeats"]), ("nine times", ["insertion:brake"])]
)
def test_a_stated_count_is_set_against_the_repeats(debrief, count, found):
    entries = edited(brake=[f"He tests the front brake {count}."])
    assert finding_ids(debrief(entries, procedure=with_settings(brake={"repeat": [2, 4]}))) == found


@pytest.mark.parametrize(("least", "found"), [(11, []), (60, ["wrong_execution:thorns:short"])])
def test_a_wait_is_timed_by_its_neighbours_and_not_by_its_line(debrief, least, found):
    assert finding_ids(debrief(STEPS, procedure=with_settings(thorns={"wait": True, "min_seconds": least}))) == found


@pytest.mark.parametrize("mending", ["Redid it, inflating the tyre to 30 psi.", "Went back to the van for a coffee."])
def test_words_of_correction_alone_put_nothing_right(debrief, mending):
    finding, *_ = debrief(edited(pump=[TOO_SOFT, mending]))["findings"]
    assert (finding["step"], finding["corrected"]) == ("pump", False)


def test_lines_at_one_time_keep_their_order(cli):
    lines = [json.dumps({"start": 0, "text": RETOLD[step]}) for step in edited(thorns=["new"], new=["thorns"])]
    Path("run.jsonl").write_text("\n".join(lines))
    assert finding_ids(*printed(cli("run", PROCEDURE, "run.jsonl", "--json"))) == ["transposition:new"]


def test_a_trace_in_another_language_accuses_nobody(debrief):
    report = debrief(["Das Vorderrad wurde ausgebaut.", "Sie zieht den alten Schlauch aus dem Reifen heraus."])
    assert (report["verdict"], report["findings"], "English" in report["reason"]) == ("inconclusive", [], True)


def test_two_waits_with_no_lines_share_their_time(debrief):
    wait = {"wait": True, "max_seconds": 1}
    assert debrief(edited(old=[], thorns=[]), procedure=with_settings(old=wait, thorns=wait))["findings"] == []
