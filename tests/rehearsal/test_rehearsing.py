import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import stepwatch
from stepwatch.engines.appearance.stillness import stir_of
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.engines.rehearsal import trials
from stepwatch.engines.teaching.shown import demonstrations_of
from stepwatch.engines.traces.teaching import untaught_model
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.rehearsing import rehearse, rehearse_model
from stepwatch.protocols.errors import ModelError
from stepwatch.runtime.web.rendering import TEMPLATES
from tests.commands.harness import printed, refusal
from tests.worlds import World, chain

STEPS = list("abcde")


def rehearsed(world, model=None, **options):
    return rehearse_model(stepwatch.read_procedure(world.procedure), model or read_model(world.model), **options)


def cells(rehearsal):
    return {(row.step, cell.kind): cell for row in rehearsal.steps for cell in row.cells}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    steps = chain(*STEPS, **{step: {"min_seconds": 4} for step in STEPS})
    return World(tmp_path_factory.mktemp("clean"), steps).teach(STEPS, STEPS, STEPS)


@pytest.fixture(scope="module")
def lenient(tmp_path_factory):
    settings = {
        "b": {"optional": True, "text": "<b>[red]Wipe $x_$"},
        "c": {"repeat": [1, 3]},
        "dry": {"wait": True, "min_seconds": 0.5},
        "sign": {"confirm": "person"},
        "free": {"after": []},
    }
    steps = chain("a", "b", "c", "dry", "d", "sign", "never", "free", **settings)
    return World(tmp_path_factory.mktemp("lenient"), steps).teach(*[[*"abcd", "free"]] * 2)


def test_a_clean_world_has_no_blind_spot_and_no_false_alarm(clean):
    shares = []
    rehearsal = rehearsed(clean, on_progress=lambda doing, share: shares.append(share))
    assert rehearsal.blind_spots == []
    assert all(total.caught.of >= 6 and total.caught.share >= 0.7 for total in rehearsal.kinds), rehearsal.kinds
    assert (rehearsal.false_alarms.count, rehearsal.false_alarms.of) == (0, 3)
    assert cells(rehearsal)["a", "skipped"].caught.of == 3
    assert cells(rehearsal)["e", "foreign"].grade == "allowed"
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_twin_steps_are_a_blind_spot(tmp_path):
    world = World(tmp_path, chain(*STEPS), same_look={"c": "b"}).teach(STEPS, STEPS, STEPS)
    rehearsal = rehearsed(world, kinds=["skipped"])
    blind = {step for spot in rehearsal.blind_spots for step in spot.steps}
    assert blind
    assert blind <= {"b", "c"}
    assert all("looks like" in spot.remedy for spot in rehearsal.blind_spots)


def test_what_the_procedure_allows_is_no_blind_spot_and_unwatched_steps_say_why(lenient):
    rehearsal = rehearsed(lenient)
    for key in ("b", "skipped"), ("c", "repeated"), ("free", "swapped"), ("a", "shortened"):
        assert (cells(rehearsal)[key].grade, cells(rehearsal)[key].caught.of) == ("allowed", 0)
    unwatched = {row.step: row.unwatched for row in rehearsal.steps if not row.cells}
    assert unwatched.keys() == {"dry", "sign", "never"}
    assert "wait" in unwatched["dry"]
    assert "person" in unwatched["sign"]
    assert "Not taught" in unwatched["never"]


def test_a_demonstrations_own_mistakes_are_neither_catches_nor_false_alarms(tmp_path):
    world = World(tmp_path, chain(*STEPS)).teach(STEPS, STEPS, list("acbe"))
    rehearsal = rehearsed(world, kinds=["skipped", "swapped"])
    assert (rehearsal.false_alarms.count, rehearsal.false_alarms.of) == (0, 2)
    assert [cells(rehearsal)[step, "skipped"].caught.of for step in STEPS] == [3, 2, 2, 2, 3]
    assert cells(rehearsal)["b", "swapped"].caught.of == 2
    assert any("hold mistakes" in caveat for caveat in rehearsal.caveats)


def test_the_models_own_threshold_decides(clean):
    model = read_model(clean.model)
    rehearsal = rehearsed(clean, replace(model, trust=replace(model.trust, threshold=0.99)), kinds=["skipped"], cap=5)
    total = rehearsal.kinds[0]
    assert (total.caught.count, total.unsure, total.passed) == (0, 5, 0)
    assert "--budget" in rehearsal.blind_spots[0].remedy


def test_no_trial_is_judged_by_a_model_that_saw_it_and_no_cut_shows_as_a_jump(clean, monkeypatch):
    judged, judge = [], trials.judge

    def watched(evidence, model, *arguments, **options):
        judged.append((model.habits.demonstrations, evidence.stir))
        return judge(evidence, model, *arguments, **options)

    monkeypatch.setattr(trials, "judge", watched)
    rehearsed(clean, cap=22)
    filmed = np.concatenate([stir_of(shown.vectors) for shown in demonstrations_of(read_model(clean.model))])
    assert {count for count, _ in judged} == {2}
    assert all(np.isin(stir, filmed).all() for _, stir in judged)


def test_the_cap_holds_and_the_seed_decides(clean):
    one, same, other = (rehearsed(clean, seed=seed, cap=6) for seed in (1, 1, 2))
    assert one == same
    assert one.steps != other.steps
    assert one.trials == 6
    assert max(cell.caught.of for cell in cells(one).values()) == 1


def test_the_trials_are_as_many_as_the_work_allows_and_skips_go_first(clean, monkeypatch):
    monkeypatch.setattr(trials, "WORK", 21_000)  # a run has 5 steps and about 72 ticks
    rehearsal = rehearsed(clean)
    assert 10 < rehearsal.trials == rehearsal.most_trials < 13
    assert rehearsal.kinds[0].caught.of == 5
    assert any("--trials" in caveat for caveat in rehearsal.caveats)


def test_one_demonstration_is_refused(tmp_path):
    world = World(tmp_path, chain(*STEPS)).teach(STEPS)
    with pytest.raises(ModelError, match="none can be left out"):
        rehearse(world.procedure, world.model)


def test_a_model_without_its_demonstrations_is_refused(clean, cli, tmp_path):
    older = tmp_path / "older.model"
    older.write_bytes(model_to_bytes(replace(read_model(clean.model), shown=None)))
    assert "teach again" in refusal(cli("rehearse", clean.procedure, "--model", older))


def test_a_text_model_is_sent_to_the_simulator(clean):
    with pytest.raises(ModelError, match=r"simulate.*evaluate"):
        rehearsed(clean, untaught_model(clean.setup.graph, "text", 0.5))


def test_the_command_prints_draws_and_the_page_escapes(lenient, cli, tmp_path):
    arguments, picture = ("rehearse", lenient.procedure, "--model", lenient.model), tmp_path / "map.png"
    (result,) = printed(cli(*arguments, "--json", "--picture", picture))
    with Image.open(picture) as image:
        assert image.width > 600
    text = " ".join(cli(*arguments).stdout.split())
    assert all(sentence in text for sentence in result["summary"] + result["caveats"])
    assert "'sign' was not rehearsed" in text

    page = TEMPLATES.get_template("teach/rehearsal.html").module.rehearsal_table(json.loads(json.dumps(result)))
    assert "&lt;b&gt;[red]Wipe" in page
    assert "It is optional." in page
    assert "2 of 2" in page


def test_the_picture_replaces_no_other_file(clean, cli, tmp_path):
    notes = tmp_path / "notes.png"
    notes.write_text("mine")
    assert "not a PNG" in refusal(cli("rehearse", clean.procedure, "--model", clean.model, "--picture", notes))
    assert notes.read_text() == "mine"
