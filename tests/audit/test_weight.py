"""From the command, through the model file, to the evidence in a run."""

from copy import copy
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest

import stepwatch
from stepwatch.engines.model import Pictures
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.engines.tracking.tracker import Tracker
from stepwatch.engines.vlm.groundings import GroundingTrial
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.setup import Setup
from stepwatch.storage import Store
from stepwatch.storage.answers import answers_of
from tests.advice.scripted import NO, STEPS, YES, AtOnce, Scripted, follow
from tests.audit.scripted import TEXTS, Describer, Examinee, Following, step_in

TRIED = 0.7
# It answers for 8 pictures, and a weight is shrunk as if 4 more had shown nothing.
HALF_BLIND = Following(lambda pictures, _, option: step_in(pictures[0]) in TEXTS[:2] and step_in(pictures[0]) in option)


@pytest.fixture
def model(world, cli):
    trial = asdict(GroundingTrial("frame", TRIED, 1, 1, 0.25, 12))
    advice = replace(world.setup.model.advice, grounding=trial, grounded=TEXTS)
    taught = replace(world.setup.model, advice=advice, pictures=Pictures({"open": b"a picture"}, b"the view"))
    (path := Path("job.model")).write_bytes(model_to_bytes(taught))
    return path


@pytest.fixture
def run(world, model, monkeypatch):
    """The report of a run with the model as it now is, and the nats that the VLM gave to its best guesses."""
    monkeypatch.setattr("stepwatch.engines.advice.questions.ground", lambda *_: np.array([0.01, 0.97, 0.01, 0.01]))

    def run(plan, vlm, **options):
        (own := copy(world)).setup = Setup.taught(stepwatch.read_procedure(world.procedure), read_model(model))
        with Store(Path("runs.db")) as store:
            report, _ = follow(own, store, plan, vlm, **options)
            return report, [max(each.numbers) for each in answers_of(store, report.run) if each.kind == "grounding"]

    return run


@pytest.mark.parametrize(
    ("examinee", "weight"),
    [(Examinee(), 0), (HALF_BLIND, 8 / 12), (Examinee(sight=3), TRIED), (Examinee(identity="another"), TRIED)],
    ids=["chance", "middling", "no more than its trial", "other weights"],
)
def test_the_audit_scales_the_evidence(audit, shown, model, run, monkeypatch, examinee, weight):
    audit(examinee, *shown, "--part", "grounding", "--model", model)
    nats = [pytest.approx(weight * np.log(4 * 0.97))] * bool(weight)
    assert run(["open", "close", "wipe"], Scripted(lambda t: YES))[1] == nats * 2

    revised = []
    monkeypatch.setattr("stepwatch.pipelines.live_advice.SURE", 2)
    monkeypatch.setattr(Tracker, "revise", lambda _, cue: revised.append(cue[2].max()))
    run(STEPS, None, adviser=AtOnce(Scripted(lambda t: YES)))
    assert (revised[:1], len(revised) > 2) == (nats, bool(weight))


@pytest.mark.parametrize(("grounding", "weight"), [("trace", TRIED), ("frame", 0), ("dialogue", TRIED)])
def test_the_audit_asks_as_tracking_does(audit, shown, model, grounding, weight):
    taught = read_model(model)
    advice = replace(taught.advice, grounding=taught.advice.grounding | {"name": grounding})
    model.write_bytes(model_to_bytes(replace(taught, advice=advice)))
    found = audit(Describer(sight=1), *shown, "--part", "grounding", "--part", "bias", "--model", model)
    assert found["value"]("accuracy", "BOLD") == 0.25
    assert read_model(model).advice.weight == weight


def test_after_a_failed_audit_a_check_only_raises_a_doubt(audit, shown, model, run):
    assert [finding.id for finding in run(STEPS, Scripted(lambda t: NO))[0].findings] == ["wrong_execution:close:check"]
    assert "only raise doubts" in audit(Examinee(), *shown, "--part", "grounding", "--model", model)["stored"]
    report, _ = run(STEPS, Scripted(lambda t: NO))
    assert (report.findings, [each.id for each in report.unsure]) == ([], ["wrong_execution:close:check"])
    assert any("audit" in note for note in report.notes)
    assert run(STEPS, Scripted(lambda t: YES))[0].verdict == "conforms"


def test_all_else_in_the_model_stays_and_a_new_audit_replaces_the_old(audit, shown, model):
    before = model.read_bytes()
    for examinee in Examinee(), Examinee(identity="another"), Examinee(sight=3):
        audit(examinee, *shown, "--part", "grounding", "--model", model)
    after = read_model(model)
    assert (after.advice.audits, after.pictures.view, len(after.shown)) == (
        {"tried": pytest.approx(16 / 20), "another": 0},
        b"the view",
        3,
    )
    assert model_to_bytes(replace(after, advice=replace(after.advice, audits={}))) == before


def test_an_audit_alone_gives_no_weight(audit, shown, model, run):
    model.write_bytes(model_to_bytes(replace(read_model(model), advice=None)))
    assert "teach --vlm" in audit(Examinee(sight=3), *shown, "--part", "grounding", "--model", model)["stored"]
    assert run(["open", "close", "wipe"], Scripted(lambda t: YES))[1] == []


def test_a_failed_write_keeps_the_model_and_shows_the_audit(cli, using, shown, model, monkeypatch):
    def full(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    before = model.read_bytes()
    using(Examinee())
    monkeypatch.setattr(Path, "write_bytes", full)
    result = cli("audit", *shown, "--part", "grounding", "--model", model)
    assert (result.exit_code, model.read_bytes(), "No space left" in result.stderr) == (1, before, True)
    assert "Nothing was stored" in result.stdout


def test_a_model_that_does_not_fit_is_refused_before_any_question(cli, using, world, shown, model):
    using(examinee := Examinee())
    Path("other.yaml").write_text("steps: [Bake a cake, Ice it]")
    assert "another procedure" in cli("audit", "other.yaml", shown[1], "--model", model).stderr
    assert "not taught on video" in cli("audit", *shown, "--model", world.model).stderr
    assert examinee.prompts == []
