import json
from pathlib import Path

import pytest

from tests.commands.harness import finding_ids, printed, query, refusal, steps_seen
from tests.traces.bicycle import PROCEDURE, RETOLD, STEPS, edited
from tests.worlds import World

CHRONOFIX = "--method", "chronofix"


def is_chronofix(report):
    return any("ChronoFix" in note for note in report["notes"])


@pytest.fixture
def world(tmp_path):
    """Made-up features of the same steps."""
    world = World(tmp_path, [])
    world.procedure = PROCEDURE
    world.demos = [world.record(f"demo{n}", STEPS, labelled=True) for n in range(3)]
    return world


def describe(features):
    """Writes beside a labelled recording a trace that tells each of its steps."""
    rows = [row.split(",") for row in features.with_suffix(".csv").read_text().splitlines()[1:]]
    lines = [json.dumps({"start": start, "end": end, "text": RETOLD[step]}) for start, end, step in rows]
    features.with_suffix(".jsonl").write_text("\n".join(lines))


@pytest.mark.parametrize("representation", ["raw", "roles", "action-object"])
@pytest.mark.parametrize("method", ["stepwatch", "chronofix"])
def test_each_method_finds_a_skip_with_no_teaching(debrief, method, representation):
    report = debrief(edited(thorns=[]), "--method", method, "--set", f"representation={representation}")
    assert "deletion:thorns" in finding_ids(report)
    assert is_chronofix(report) == (method == "chronofix")


def test_a_model_taught_on_traces_keeps_its_method_unless_told_otherwise(cli, trace, debrief):
    demos = [trace(STEPS, f"demo{n}.jsonl") for n in range(3)]
    (coaching,) = printed(cli("teach", PROCEDURE, *demos, "--out", "text.model", "--json", *CHRONOFIX))
    assert {step["grade"] for step in coaching["steps"]} == {"reliable"}
    assert "3 correct demonstrations brought 0" in coaching["false_alarms"]
    for options, chronofix in ((), True), (("--method", "stepwatch"), False):
        report = debrief(edited(old=[]), "--model", "text.model", *options)
        assert (finding_ids(report), is_chronofix(report)) == (["deletion:old"], chronofix)


def test_a_pool_gives_chronofix_states_for_what_is_no_step(debrief):
    Path("other.yaml").write_text("steps: [Answer the telephone, Write down the caller's message]")
    entries = edited(old=["old", "Answer the telephone"])
    assert None not in steps_seen(debrief(entries, *CHRONOFIX))
    assert steps_seen(debrief(entries, *CHRONOFIX, "--pool", "other.yaml"))[3] is None


@pytest.mark.parametrize("signal", ["vision", "text", "fusion"])
def test_chronofix_judges_our_segments_of_uncut_frames(cli, world, signal):
    run = world.record("run", edited(thorns=[]), labelled=True)
    for features in (*world.demos, run):
        describe(features)
    taught = cli("teach", PROCEDURE, *world.demos, "--out", world.model, *CHRONOFIX, "--set", f"signal={signal}")
    assert taught.exit_code == 0, taught.output
    (report,) = printed(cli("run", PROCEDURE, run, "--model", world.model, "--json"))
    assert (finding_ids(report), is_chronofix(report)) == (["deletion:thorns"], True)
    assert query("runs.db", "SELECT count(*) FROM lines") == [(0 if signal == "vision" else len(STEPS) - 1,)]
    assert printed(cli("debrief", "last", "--json")) == [report | {"revision": 2}]


def test_a_model_of_frames_leaves_a_trace_to_be_read_without_it(cli, world, debrief, trace):
    assert cli("teach", PROCEDURE, *world.demos, "--out", world.model).exit_code == 0
    report = debrief(STEPS, "--model", world.model)
    assert (report["verdict"], "read without it" in report["notes"][0]) == ("conforms", True)
    assert "teach again" in refusal(cli("run", PROCEDURE, trace(STEPS), "--model", world.model, *CHRONOFIX))
    assert "give them to `teach`" in refusal(cli("run", PROCEDURE, trace(STEPS), "--model", world.model, "--budget", 1))


def test_a_setting_is_never_silently_ignored(cli, trace):
    assert "give --method chronofix" in refusal(cli("run", PROCEDURE, trace(STEPS), "--set", "emissions=cosine"))
    assert "no pictures" in refusal(cli("run", PROCEDURE, trace(STEPS), *CHRONOFIX, "--set", "signal=fusion"))


@pytest.mark.parametrize("method", ["stepwatch", "chronofix"])
def test_evaluate_scores_a_folder_of_traces(cli, trace, method):
    Path("suite").mkdir()
    Path("suite/procedure.yaml").write_text(PROCEDURE.read_text())
    for name, steps in ("right", STEPS), ("skip", edited(thorns=[])):
        rows = [f"{10 * n},{10 * n + 8},{step}\n" for n, step in enumerate(steps)]
        trace(steps, f"suite/{name}.jsonl").with_suffix(".csv").write_text("start,end,step\n" + "".join(rows))
    (summary,) = printed(cli("evaluate", "suite", "--method", method, "--json", "--out", "results"))
    assert [summary["figures"][name] for name in ("any_f1", "false", "final", "sequence_accuracy")] == [1, 0, 1, 1]
