import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
import safetensors.numpy
import yaml

from stepwatch.engines import model_file
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.pipelines.model_files import read_model
from tests.commands.harness import STEPS, finding_ids, printed, refusal
from tests.videos import make_video
from tests.worlds import chain


class Planted:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.fixture
def follow_steps(cli, world):
    def follow_steps(steps, name="Made up"):
        Path("edited.yaml").write_text(yaml.safe_dump({"name": name, "steps": steps}))
        return cli("run", "edited.yaml", world.skipped, "--model", world.model, "--json")

    return follow_steps


def test_it_is_safetensors_and_json_and_survives_a_round_trip(demo):
    description = json.loads(safetensors.numpy.load_file(demo.model)["description"].tobytes())
    assert description["version"] == model_file.VERSION
    assert description["procedure"] == "Assemble a sensor box"
    assert description["sight"]["checkpoint"].startswith("facebook/dinov2-small@")
    assert model_to_bytes(read_model(demo.model)) == demo.model.read_bytes()


def test_a_pickle_is_refused_unread(follow, world):
    Path("m.model").write_bytes(pickle.dumps(Planted()))
    assert "m.model is not a model" in refusal(follow(world.correct, "--model", "m.model"))
    assert not Path("unpickled").exists()


def test_a_newer_version(follow, world, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(model_file, "VERSION", 99)
        Path("m.model").write_bytes(model_to_bytes(world.teaching.model))
    assert "m.model has format 99" in refusal(follow(world.correct, "--model", "m.model"))


@pytest.mark.parametrize("kept", [0, 100, -1])
def test_a_truncated_model(follow, world, kept):
    Path("m.model").write_bytes(world.model.read_bytes()[:kept])
    assert "damaged" in refusal(follow(world.correct, "--model", "m.model"))


def test_a_missing_model(follow, world):
    assert "m.model: No such file" in refusal(follow(world.correct, "--model", "m.model"))


@pytest.mark.parametrize("field", ["checkpoint", "preprocessing"])
def test_another_embedding_space_is_refused_by_name(watch, demo, field):
    model = read_model(demo.model)
    Path("m.model").write_bytes(model_to_bytes(replace(model, sight=replace(model.sight, **{field: "older"}))))
    message = refusal(watch(demo.folder / "skipped.mp4", "--model", "m.model"))
    assert f"the {field} 'older'" in message
    assert getattr(model.sight, field) in message


def test_another_precision_keeps_the_teaching(watch, demo):
    (report,) = printed(watch(demo.folder / "skipped.mp4", "--precision", "fp32"))
    assert finding_ids(report) == ["deletion:battery"]


def test_a_reworded_step_keeps_the_teaching(follow_steps):
    (report,) = printed(follow_steps(chain(*STEPS, fill={"text": "Pour in the water"})))
    assert "Pour in the water" in report["findings"][0]["explanation"]


def test_another_procedure_is_refused(follow_steps):
    assert "another procedure, 'Made up'" in refusal(follow_steps(chain("boil", "pour", "stir"), name="Tea"))


def test_an_added_step_needs_teaching(follow_steps):
    assert "taught without step 'seal'" in refusal(follow_steps(chain(*STEPS, "seal")))


def test_a_model_of_features_cannot_follow_video(follow):
    assert refusal(follow(make_video("v.mp4"))).startswith("v.mp4: the model was taught on .npz features")
