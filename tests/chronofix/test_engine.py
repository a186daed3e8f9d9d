"""Fitting and judging as a whole: signals, the fallback, edge cases and bad input."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
import safetensors.numpy

from stepwatch.engines.chronofix.fitting import fit
from stepwatch.engines.chronofix.model import ChronoFix, follow
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.protocols.errors import ModelError
from tests.worlds import chain


@pytest.mark.parametrize("emissions", ["gaussian", "cosine"])
@pytest.mark.parametrize("signal", ["text", "vision", "fusion"])
@pytest.mark.parametrize(("demonstrations", "pca_dimensions"), [(1, 128), (2, None), (6, 8)])
def test_every_signal_and_emission_finds_a_skip(bench, signal, emissions, demonstrations, pca_dimensions):
    settings = {"signal": signal, "emissions": emissions, "pca_dimensions": pca_dimensions, "band": None}
    steps = bench(chain(*"abcde")).teach(*["abcde"] * demonstrations, **settings)
    assert steps.found("abcde") == {}
    assert steps.found("abde") == {"deletion:c": []}


def test_fusion_tells_apart_what_neither_signal_can(bench):
    steps = bench(chain(*"abcd"))

    def blurred(plan):  # a reads like b, and c looks like d
        text, vision = steps.perform(plan.replace("b", "a")).text, steps.perform(plan.replace("d", "c")).vision
        return steps.perform(plan)._replace(text=text, vision=vision)

    right = {}
    for signal in ("text", "vision", "fusion"):
        shown = [(blurred("abcd"), list("abcd")) for _ in range(8)]
        model = fit(steps.procedure, steps.ids, None, shown, Settings(signal=signal, band=None))
        right[signal] = np.mean(follow(model, blurred("badc" * 10)).steps == [1, 0, 3, 2] * 10)
    assert right["fusion"] == 1
    assert max(right["text"], right["vision"]) < 0.9


@pytest.mark.parametrize("emissions", ["gaussian", "cosine"])
def test_thresholds_flag_about_their_share_of_correct_actions(bench, emissions):
    # With jitter, a few draws set each state's variance, and whole states fall on one side of the threshold.
    settings = {"emissions": emissions, "false_flag_rate": 0.2, "pca_dimensions": 4, "jitter_chance": 0}
    steps = bench(chain(*"abcde")).teach(*["abcde"] * 40, **settings)
    signals = follow(steps.model, steps.perform("abcdeedcba" * 50)).signals
    for name in ("emission", "typicality"):
        assert np.mean(signals[name] < steps.model.thresholds[name]) == pytest.approx(0.2, abs=0.08)


def test_an_odd_action_is_flagged_and_is_a_finding_only_on_request(bench):
    steps = bench(chain(*"abcde"))
    run = steps.perform("abcde", noise=0)
    run.text[2] += 0.6 * steps.step_vectors[3]
    conclusion = steps.teach(*["abcde"] * 6).judge(run)
    assert (conclusion.verdict, [flag.id for flag in conclusion.unsure]) == ("conforms", ["wrong_execution:c:emission"])
    assert steps.teach(*["abcde"] * 6, flags="findings").found(run) == {"wrong_execution:c:emission": []}

    conclusion = steps.teach(*["abcde"] * 6, flags="findings", emission_threshold=1e9).judge(run)
    assert (conclusion.findings, [flag.id for flag in conclusion.unsure]) == ([], ["wrong_execution:c:typicality"])


def test_an_allowed_but_unusual_move_is_flagged(bench):
    steps = bench(chain(*"abc", c={"after": ["a"]})).teach()
    assert steps.judge("abc").unsure == []
    flags = steps.judge("acb").unsure
    assert (flags[0].id, flags[0].related) == ("transposition:c:transition", ["a"])
    assert steps.teach(transition_threshold=100).judge("acb").unsure == []


def test_a_run_of_something_else_does_not_pass(bench):
    steps = bench(chain(*"abc")).teach(*["abc"] * 4, emissions="cosine", temperature=1, smoothing=0.001)
    conclusion = steps.judge("xyz")
    assert (conclusion.verdict, conclusion.findings) == ("inconclusive", [])


def test_only_correct_demonstrations_teach_the_moves(bench):
    steps = bench(chain(*"abc"))
    transitions = steps.teach("abc", "abc").model.transitions
    np.testing.assert_array_equal(steps.teach("abc", "bac", "abc", "ac", "abxc").model.transitions, transitions)
    assert steps.teach("abc", "abc", "abc").model.transitions[0, 1] > transitions[0, 1]


def test_with_few_demonstrations_the_global_model_knows_other_tasks_steps(bench):
    other = bench(chain(*"xyb")).task(*["xyb"] * 4)
    steps = bench(chain(*"abc")).teach("abc", other_tasks=[other])
    assert len(steps.model.means) == 5  # b is shared
    assert steps.found("abc") == {}
    assert steps.found("axbc") == {"insertion:@10": []}
    assert steps.found("ayc") == {"substitution:b": []}
    assert [segment.step for segment in steps.judge("ayc").segments] == ["a", None, "c"]
    assert len(steps.teach("abc", other_tasks=[other], fallback=False).model.means) == 3
    assert len(steps.teach(*["abc"] * 3, other_tasks=[other]).model.means) == 3


@pytest.mark.parametrize("signal", ["text", "fusion"])
def test_a_step_never_shown_is_learnt_from_its_text(bench, signal):
    steps = bench(chain(*"abcd")).teach(*["abd"] * 3, signal=signal)
    assert steps.found("abcd") == {}
    assert steps.found("abd") == {"deletion:c": []}


def test_a_step_with_no_example_is_never_called_skipped(bench):
    steps = bench(chain(*"abcd", b={"confirm": "person"})).teach(*["abd"] * 3, signal="vision")
    conclusion = steps.judge(steps.perform("ad", noise=0))
    assert (conclusion.findings, [entry.id for entry in conclusion.unsure]) == ([], ["deletion:b", "deletion:c"])


def test_a_confirmed_step_is_not_missing(bench):
    assert bench(chain(*"abc")).teach().judge("ac", confirmed={"b"}).verdict == "conforms"


def test_no_action_one_action_and_one_step(bench):
    steps = bench(chain(*"abc")).teach()
    assert (steps.judge("").verdict, steps.found("")) == ("inconclusive", {})
    assert steps.found("b") == {"deletion:a": [], "deletion:c": []}
    for shown in ([], ["a"], ["a"] * 4):
        lone = bench(chain("a")).teach(*shown, jitter_std=0)
        assert (lone.found("a"), lone.found("aa")) == ({}, {"insertion:a": []})


@pytest.mark.parametrize("aligner", ["difflib", "needleman-wunsch"])
def test_five_hundred_steps(bench, aligner):
    ids = [f"s{k}" for k in range(500)]
    run = [*ids[:100], *ids[101:300], "s301", "s300", *ids[302:]]
    assert bench(chain(*ids)).teach(aligner=aligner).found(run) == {"deletion:s100": [], "transposition:s301": ["s300"]}


def test_fitting_is_repeatable_and_the_result_can_be_stored(bench):
    steps = bench(chain(*"abcd"))
    task = steps.task(*["abcd"] * 5)
    steps.model = fit(*task, Settings())
    np.testing.assert_equal(asdict(fit(*task, Settings())), asdict(steps.model))
    assert not np.array_equal(fit(*task, Settings(seed=1)).means, steps.model.means)

    run, fields = steps.perform("acbb"), asdict(steps.model)
    conclusion = steps.judge(run)
    arrays = {name: fields.pop(name) for name, value in list(fields.items()) if isinstance(value, np.ndarray)}
    stored = safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
    steps.model = ChronoFix(**json.loads(json.dumps(fields, allow_nan=False)), **safetensors.numpy.load(stored))
    assert json.dumps(asdict(steps.judge(run))) == json.dumps(asdict(conclusion))


def test_bad_input_is_named(bench):
    steps = bench(chain(*"ab")).teach()
    run, task = steps.perform("ab"), steps.task("ab")
    for actions, cause in [
        (run._replace(text=None), "needs text for each action"),
        (run._replace(text=run.vision), "48 dimensions, and this run's have 32"),
        (run._replace(text=run.text * np.nan), "one finite text embedding"),
    ]:
        with pytest.raises(ModelError, match=cause):
            steps.judge(actions)
    for changes, settings, cause in [
        ({"demonstrations": [], "step_vectors": None}, {}, "nothing to learn"),
        ({"demonstrations": []}, {"signal": "fusion"}, "needs a demonstration"),
        ({}, {"signal": "fusion", "fusion": "sum"}, "in one space"),
        ({"demonstrations": [(run, ["a"])]}, {}, "2 actions and 1 labels"),
        ({"demonstrations": [(run, ["a", "z"])]}, {}, "'z', which is no step"),
        ({"step_vectors": run.vision}, {}, "32 and 48 dimensions"),
    ]:
        with pytest.raises(ModelError, match=cause):
            fit(*task._replace(**changes), Settings(**settings))
    steps.model = replace(steps.model, step_ids=["a", "z"])
    with pytest.raises(ModelError, match="taught the step 'z'"):
        steps.judge(run)
