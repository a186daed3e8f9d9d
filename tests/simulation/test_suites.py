import json
import os
import subprocess
import sys
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.engines.debrief.rules import Reading
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.traces.teaching import untaught_model
from stepwatch.pipelines.sources.traces import read_trace
from stepwatch.protocols.procedure.writer import to_yaml
from stepwatch.tools.evaluation.suites.reader import read_suite
from stepwatch.tools.simulation.text.runs import Simulator
from tests.simulation.procedures import BICYCLE, STAINING, chain, graphs


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_suite_is_laid_out_for_evaluation(cli, tmp_path):
    summary = json.loads(cli("simulate", STAINING, "--count", 20, "--out", "suite", "--json").output)
    (task,) = read_suite(tmp_path / "suite")
    assert (summary["runs"], summary["correct"]) == (20, 4)
    assert task.folds == [([], list(task.runs))]
    for name, truth in task.runs.items():
        plan = json.loads((task.folder / name).with_suffix(".plan.json").read_text())
        assert [line.text for line in read_trace(task.source(name))] == [act["text"] for act in plan["acts"]]
        assert [segment.step for segment in truth.segments] == [act["step"] for act in plan["acts"]]
        assert truth.correct == (not truth.mistakes) == (not plan["errors"])


def test_a_seed_gives_the_same_bytes_in_any_process(cli, tmp_path):
    cli("simulate", STAINING, "--seed", 3, "--out", "a")
    cli("simulate", STAINING, "--seed", 4, "--out", "c")
    program = "from stepwatch.tools.cli import main; main()"
    arguments = [sys.executable, "-c", program, "simulate", STAINING, "--seed", "3", "--out", "b"]
    subprocess.run(arguments, env={**os.environ, "PYTHONHASHSEED": "1"}, check=True, capture_output=True)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


def test_an_earlier_simulation_is_replaced_whole(cli, tmp_path):
    cli("simulate", BICYCLE, "--count", 5, "--out", "suite")
    first = (tmp_path / "suite/change-a-front-inner-tube/run-0002.jsonl").read_bytes()
    assert cli("simulate", BICYCLE, "--count", 2, "--out", "suite").exit_code == 0
    assert [path.read_bytes() for path in sorted(tmp_path.glob("suite/*/*.jsonl"))][1:] == [first]


@pytest.mark.parametrize("name", ["notes.txt", "truth.json", "more/run.jsonl"])
def test_what_simulate_did_not_write_is_never_replaced(cli, tmp_path, name):
    cli("simulate", BICYCLE, "--count", 2, "--out", "suite")
    mine = tmp_path / "suite/change-a-front-inner-tube" / name
    mine.parent.mkdir(exist_ok=True)
    mine.write_text("mine")
    before = contents(tmp_path)
    result = cli("simulate", BICYCLE, "--out", "suite")
    assert result.exit_code == 1
    assert f"{name} in it is not as `simulate` left it" in result.output
    assert contents(tmp_path) == before


@pytest.mark.parametrize("count", [1, 500])
def test_a_procedure_of_any_size(cli, tmp_path, count):
    (tmp_path / "task.yaml").write_text(to_yaml(chain(*(f"Tighten bolt B{n}" for n in range(count)))))
    assert cli("simulate", "task.yaml", "--count", 5, "--out", "suite").exit_code == 0
    assert [truth.correct for truth in read_suite(tmp_path / "suite")[0].runs.values()] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("steps", "options", "message"),
    [
        ("[Open it, {text: Dry, wait: true, min_seconds: 50000}, Shut it]", [], "takes over 12 hours"),
        (
            "[{text: A, repeat: 1000}, {text: B, repeat: 1000}, {text: C, repeat: 1000}]",
            ["--correct", 1],
            "2,000 lines",
        ),
        ("[Open it]", ["--freeform"], "--freeform needs a model"),
        ("[Open it]", ["--clips", "clips"], "--clips is for video"),
        ("[Open it]", ["--demo", "a.mp4", "--vlm"], "are for text"),
        ("[Open it]", ["--vlm", "--frame", "shut", "a.png"], "no step 'shut'"),
        ("[Open it]", ["--vlm", "--frame", "open-it", "task.yaml"], "cannot be read as a JPEG or PNG"),
    ],
)
def test_what_cannot_be_simulated_is_refused(cli, tmp_path, steps, options, message):
    (tmp_path / "task.yaml").write_text(f"steps: {steps}")
    result = cli("simulate", "task.yaml", "--out", "suite", *options)
    assert result.exit_code
    assert message in result.output
    assert not contents(tmp_path / "suite")


@given(graphs(), st.integers(0, 10**6))
def test_the_debriefs_rules_find_nothing_in_a_correct_runs_times(procedure, seed):
    run = Simulator(procedure).run(Random(seed), correct=True)
    followed = [step.id for step in procedure.steps if not step.wait]
    if not {act.step for act in run.plan.acts} & set(followed):
        return
    graph = StepGraph(procedure, followed)
    visits = [
        Visit(graph.index[a.step], *span)
        for a, span in zip(run.plan.acts, run.spans, strict=True)
        if a.step in followed
    ]
    assert Reading(visits, graph, untaught_model(graph, "raw", 0.5).habits, (0, run.spans[-1][1])).mistakes() == []


def test_the_default_debrief_finds_most_simulated_mistakes(cli):
    cli("simulate", BICYCLE, "--count", 10, "--out", "suite")
    figures = json.loads(cli("evaluate", "suite", "--json").output)["figures"]
    assert figures["typed_f1"] >= 0.7
    assert figures["false"] == 0
