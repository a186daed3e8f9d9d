"""What a model learns from pictures, and keeps when it is taught again without them."""

import shutil
import stat
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

import stepwatch
from stepwatch.engines.advice.model import Advice
from stepwatch.engines.model import Pictures
from stepwatch.engines.model_file import model_from_bytes, model_to_bytes, pictures_from_bytes
from stepwatch.engines.states.model import TOLD, StateModel
from stepwatch.pipelines.capture import Capture
from stepwatch.pipelines.keyframes import from_jpeg
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.sources import recordings
from stepwatch.pipelines.sources.step_times import read_step_times
from tests.commands.harness import finding_ids, printed, query, refusal
from tests.videos import make_video


def saved(model, path="m.model"):
    Path(path).write_bytes(model_to_bytes(model))
    return path


def with_keys(demo, **keys):
    """The workbench's procedure, with more keys in the steps that are named."""
    procedure = yaml.safe_load(demo.procedure.read_text())
    procedure["steps"] = [step | keys.get(step["id"], {}) for step in procedure["steps"]]
    Path("edited.yaml").write_text(yaml.safe_dump(procedure))
    return "edited.yaml"


def test_each_picture_is_from_late_in_its_step(demo):
    pictures = pictures_from_bytes(demo.model.read_bytes())
    with Capture(str(demo.folder / "demo1.mp4"), fps=4, max_side=448) as capture:
        frames = {frame.t: frame.pixels[::3, ::3].astype(int) for frame in capture}
    segments = read_step_times(demo.folder / "demo1.csv", stepwatch.read_procedure(demo.procedure))
    assert set(pictures.steps) == {segment.step for segment in segments}
    for segment in segments:
        picture = from_jpeg(pictures.steps[segment.step])[::3, ::3]
        t = min(frames, key=lambda t: np.abs(frames[t] - picture).mean())
        assert (segment.start + segment.end) / 2 < t <= segment.end
    assert from_jpeg(pictures.view)[::3, ::3].shape == frames[t].shape


def test_any_step_id_can_name_a_picture(world):
    pictures = Pictures({'a.b/"c" é': b"1", "view": b"2"}, b"3")
    content = model_to_bytes(replace(world.teaching.model, pictures=pictures))
    assert pictures_from_bytes(content) == model_from_bytes(content, "it").pictures == pictures


def test_the_cache_gives_the_same_pictures_and_holds_none_unless_asked(cli, monkeypatch):
    Path("p.yaml").write_text("name: Two\nsteps: [{id: a, text: First}, {id: b, text: Second}]\n")
    Path("v.csv").write_text("start,end,step\n0,2,a\n2,4,b\n")
    video = make_video("v.mp4", seconds=4)
    command = "teach", "p.yaml", video, "--encoder", "dinov2-quick", "--area", "0,0,0.5,1", "--fps", 2, "--json"

    def taught(*more):
        printed(cli(*command, "--out", "m.model", *more))
        return read_model("m.model").pictures

    assert taught("--no-pictures") == Pictures()
    assert not Path("cache/stills").exists()
    decoded = taught()
    assert from_jpeg(decoded.view).shape[1] > from_jpeg(decoded.steps["b"]).shape[1]
    assert stat.S_IMODE(Path("cache/stills").stat().st_mode) == 0o700
    shutil.rmtree("cache/stills"), shutil.rmtree("cache/embeddings")
    monkeypatch.setattr(recordings, "Capture", lambda *_, **__: pytest.fail("it was decoded twice"))
    assert taught() == decoded
    monkeypatch.setattr(recordings, "VideoSource", lambda *_: pytest.fail("it was encoded again"))
    assert taught() == decoded

    printed(cli("teach", "p.yaml", "m.model", "--out", "again.model", "--json"))
    before, again = read_model("m.model"), read_model("again.model")
    assert (again.sight, again.interval, again.pictures) == (before.sight, 0.5, decoded)
    assert again.shown[0].views.shape == before.shown[0].views.shape
    assert len(again.shown[0].views) == 3


def test_a_run_and_a_video_join_a_model(cli, demo, watch):
    (report,) = printed(watch(demo.folder / "demo2.mp4"))
    earlier = read_model(demo.model)
    stored = query("runs.db", "SELECT content FROM models")[0][0]
    assert model_from_bytes(stored, "it").shown is None
    assert pictures_from_bytes(stored) == earlier.pictures

    lone = saved(replace(earlier, shown=earlier.shown[:1]))
    printed(cli("teach", demo.procedure, lone, demo.folder / "demo3.mp4", "--run", "last", "--out", lone, "--json"))
    model = read_model(lone)
    assert [held.name for held in model.shown] == ["demo1.mp4", "demo3.mp4", f"run {report['run']}"]
    assert (model.sight.encoder, set(model.pictures.steps)) == (earlier.sight.encoder, set(earlier.step_ids))
    assert finding_ids(printed(watch(demo.folder / "skipped.mp4", "--model", lone))[0]) == ["deletion:battery"]


@pytest.mark.parametrize("option", [("--encoder", "dinov2-small"), ("--area", "0,0,0.5,1"), ("--fps", "2")])
def test_looks_cannot_be_seen_in_another_way(cli, demo, option):
    message = refusal(cli("teach", demo.procedure, demo.model, *option, "--out", "m.model"))
    assert message.startswith("demo1.mp4 was seen by dinov2-quick in the area 0,0,1,1 at 4 fps")
    assert f"with the {option[0][2:]} {option[1]}" in message


def test_trials_of_the_vlm_stay_while_their_words_do(demo):
    model, steps = read_model(demo.model), stepwatch.read_procedure(demo.procedure).steps
    first, second, third = (step.id for step in steps[:3])
    checks = {first: {"question": "Is it there?"}, second: {"question": "Is it in?"}, third: {"question": "Drawn?"}}
    advice = Advice("some VLM", checks, [third], {"weight": 0.4}, [step.text for step in steps])
    written = {first: {"check": "Is it there?"}, second: {"check": "Is it in?"}}
    same = stepwatch.teach(with_keys(demo, **written), saved(replace(model, advice=advice)), "again.model")
    assert same.model.advice == advice
    assert not [sentence for sentence in same.coaching.advice if "not tried" in sentence]

    written |= {second: {"check": "Is it flat?"}, third: {"text": steps[2].text + " gently"}}
    changed = stepwatch.teach(with_keys(demo, **written), "m.model", "again.model")
    assert (list(changed.model.advice.checks), changed.model.advice.drawn) == ([first], [])
    assert f"will make no findings: {second}." in changed.coaching.advice[-2]
    assert "its opinion of the step is not used" in changed.coaching.advice[-1]


def test_a_state_that_was_learnt_by_its_words_stays(demo):
    model = read_model(demo.model)
    lone, step = replace(model, shown=model.shown[:1]), model.step_ids[0]
    told = StateModel(
        changes=[[step, "lamp", "off -> on"]],
        proposed_from={},
        ways=[TOLD],
        passes=[1],
        offsets=np.float32([0.25]),
        shown=np.zeros((1, len(model.scorer.centre)), np.float32),
        told=np.float32([[1, 2]]),
        presence=np.float32([[3, 4]]),
    )
    procedure = with_keys(demo, **{step: {"states": {"lamp": "off -> on", "door": "shut -> ajar"}}})
    teaching = stepwatch.teach(procedure, saved(replace(lone, states=told, pictures=Pictures())), "again.model")
    states, said = teaching.model.states, " ".join(teaching.coaching.advice)
    row = states.ways.index(TOLD)
    assert (states.changes[row], states.offsets[row], states.told[row].tolist()) == (told.changes[0], 0.25, [1, 2])
    assert "not tried by their words: door: shut -> ajar." in said
    assert f"There is no picture of: {step}" in said
