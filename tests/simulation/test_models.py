import json
from random import Random

import numpy as np
import pytest
from PIL import Image

from stepwatch.engines.vlm import vlm_installed
from stepwatch.tools.simulation.suite import SimulationError
from stepwatch.tools.simulation.text.runs import Simulator, write_text_suite
from tests.simulation.procedures import chain

PROCEDURE = chain("Melt the butter", "Whisk the eggs", "Sift the flour", "Brush the butter over the dough")
WRONG = "Melt the ghee"


class Scripted:
    """It always writes one answer. As a judge it is right about WRONG, unless it only ever picks the first option."""

    identity = "scripted"

    def __init__(self, answer, *, biased=False, pictured=""):
        self.answer, self.biased, self.pictured = answer, biased, pictured

    def write(self, pictures, prompt, **options):
        return self.answer

    def choose(self, pictures, choices):
        if pictures:
            return [np.array([0.9, 0.1] if self.pictured in choice.prompt else [0.1, 0.9]) for choice in choices]
        return [np.eye(3)[0 if self.biased else self._reading(choice.prompt)] for choice in choices]

    def _reading(self, prompt):
        wanted = "done wrongly" if WRONG in prompt else "done correctly"
        return next(n for n, line in enumerate(prompt.splitlines()[1:]) if wanted in line)


def simulated(vlm, count=120, **options):
    simulator = Simulator(PROCEDURE, vlm=vlm, **options)
    return [simulator.run(Random(seed)) for seed in range(count)], simulator.counts


def by_model(runs):
    return [run for run in runs if any(rewrite and rewrite.by == "model" for rewrite in run.rewrites)]


def test_a_models_line_is_used_only_for_the_error_that_it_is_and_is_carried_forward():
    runs, counts = simulated(Scripted(f"{WRONG}."))
    assert counts["kept"] == len(by_model(runs)) > 0
    assert counts.total() == sum(bool(rewrite) for run in runs for rewrite in run.rewrites)
    for run in by_model(runs):
        assert run.plan.mistakes == {"s0": ["wrong_execution"]}
        assert ("ghee" in run.lines[-1]) == (run.plan.errors[0].repair is None)


@pytest.mark.parametrize(
    ("vlm", "reason"),
    [
        (Scripted("Melt the butter."), "it is a step as written"),
        (Scripted(""), "it is no command"),
        (Scripted("Melt the butter gently."), "the judge reads it otherwise"),
        (Scripted(WRONG, biased=True), "the judge cannot tell"),
    ],
)
def test_a_bad_line_gives_way_to_the_rules_and_is_counted(vlm, reason):
    runs, counts = simulated(vlm)
    assert not by_model(runs)
    assert counts[f"refused: {reason}"] > 0
    assert [run.plan for run in runs] == [run.plan for run in simulated(None)[0]]


def test_the_judge_keeps_to_what_a_frame_shows():
    runs, counts = simulated(Scripted(WRONG, pictured="lard"), frames={"s0": np.zeros((8, 8, 3), np.uint8)})
    botched = [run for run in runs if (run.plan.errors[0].step, run.plan.errors[0].edit) == ("s0", "botched")]
    assert botched
    assert all("lard" in run.lines[0] for run in botched)
    assert counts["refused: it does not fit the frame"] == len(botched)


def test_free_form_keeps_only_the_mistakes_that_stand():
    answer = f"Step 1 done too early\nStep 9 left out\nStep 1 done wrongly: {WRONG}.\nStep 3 left out\nStep 4 replaced"
    (run,), counts = simulated(Scripted(answer), 1, freeform=True)
    assert run.plan.mistakes == {"s0": ["wrong_execution"], "s2": ["deletion"]}
    assert counts == {"kept": 2, "refused: it is no mistake there, or impossible": 2}


def test_a_free_form_run_with_no_mistake_is_dropped(tmp_path):
    options = {"seed": 0, "out": tmp_path, "vlm": Scripted("Step 1 done too early"), "freeform": True}
    assert write_text_suite(PROCEDURE, count=5, **options).about["dropped"] == 4
    with pytest.raises(SimulationError, match="no mistake that stands"):
        write_text_suite(PROCEDURE, count=2, **options)


@pytest.mark.skipif(not vlm_installed(), reason="needs the `vlm` extra")
def test_a_real_model_writes_and_judges(cli, tmp_path):
    (tmp_path / "task.yaml").write_text("steps: [{id: pump, text: Inflate the tyre to 60 psi}]")
    Image.new("RGB", (64, 48)).save(tmp_path / "pump.png")
    options = "--vlm-model", "smolvlm-256m", "--frame", "pump", "pump.png", "--json"
    assert json.loads(cli("simulate", "task.yaml", "--count", 2, "--out", "suite", *options).output)["model"]
