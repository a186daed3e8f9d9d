"""The API of teaching: uploads, recordings, previews and switches."""

import io
import shutil
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from stepwatch.engines.model import Area
from stepwatch.pipelines.capture import Capture
from stepwatch.pipelines.lessons.demonstrating import add_video
from stepwatch.pipelines.lessons.footage import INCOMING
from stepwatch.pipelines.lessons.from_runs import add_run
from stepwatch.pipelines.lessons.scratch import Scratch
from stepwatch.pipelines.sources.video import Eye
from stepwatch.protocols.errors import NotFoundError
from stepwatch.protocols.procedure import read_procedure
from stepwatch.runtime.web.teach import desk
from stepwatch.storage import Store
from stepwatch.storage.backups import back_up, restore
from stepwatch.tools.demo.footage import render_run
from tests.commands.harness import scratch_environment, wait_until
from tests.lessons.benches import quietly, reviewed_run, taught_world
from tests.videos import make_video, picture, truncate

STAGES = "steps", "aim", "demonstrations", "teach", "use"
UPLOAD = "/api/lessons/1/demonstrations/upload"


class Station:
    """Two cameras that show a still picture."""

    def __init__(self):
        self.recording, self.reloads, self.problems = None, 0, []

    def status(self):
        return {"cameras": {"left": {}, "a/b c": {}}, "problems": self.problems}

    def picture(self, camera):
        return picture(0, (320, 240)) if camera == "left" else None

    def start_recording(self, camera, path):
        if camera != "left":
            raise NotFoundError("there is no such camera")
        self.recording = path

    def stop_recording(self, camera):
        make_video(self.recording)
        self.recording = None
        return 3.0

    def reload_procedures(self):
        self.reloads += 1


@pytest.fixture
def station():
    return Station()


@pytest.fixture
def site(serve, station, tmp_path, monkeypatch):
    for name, value in scratch_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    return serve(tmp_path / "runs.db", station=station)


@pytest.fixture
def lesson(site):
    return site.post("/api/lessons", json={"text": "Open\nFill", "name": "<script>'\"P"}).json()


@pytest.fixture
def adopted(tmp_path):
    world = taught_world(tmp_path)
    with Store(tmp_path / "runs.db") as store:
        add_run(store, reviewed_run(world, store.path))
    return world


def files(tmp_path):
    return list((tmp_path / "runs.db-lessons").glob("*"))


def outcome(site, response):
    assert response.status_code == 202, response.text
    address = f"/api/tasks/{response.json()['id']}"
    wait_until(lambda: site.get(address).json()["state"] not in ("waiting", "running"))
    return site.get(address).json()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "the file is empty"), (b"#EXTM3U\n" + b"part.ts\n" * 99, "not a video"), (b"\xff\xd8\xff", "not a video")],
    ids=["nothing", "a playlist", "a photo"],
)
def test_what_is_no_video_is_refused_at_once(site, lesson, tmp_path, content, cause):
    refused = site.post(UPLOAD, params={"name": "../x.mp4"}, content=content)
    assert (refused.status_code, files(tmp_path)) == (400, [])
    assert cause in refused.json()["error"]


def test_an_upload_that_is_broken_or_cancelled_leaves_nothing(site, lesson, tmp_path):
    whole = (video := make_video(tmp_path / "a.mp4")).read_bytes()

    def breaking_off():
        yield whole
        wait_until(lambda: files(tmp_path))
        raise ConnectionAbortedError

    with pytest.raises(ConnectionAbortedError):
        site.post(UPLOAD, content=breaking_off())
    broken = site.post(UPLOAD, params={"name": "<mine>.mp4"}, content=truncate(video).read_bytes())
    assert outcome(site, broken)["error"].startswith("<mine>.mp4: ")
    assert "&lt;mine&gt;.mp4: " in site.get("/teach/1").text
    site.delete(f"/api/tasks/{site.post(UPLOAD, content=whole).json()['id']}")
    wait_until(lambda: not files(tmp_path))
    assert site.get("/api/lessons/1").json()["demonstrations"] == []


def test_a_recording_is_discarded_or_else_stops_by_itself_and_is_kept(site, lesson, station, tmp_path, monkeypatch):
    address = "/api/lessons/1/recording"
    assert site.post(address, json={"camera": "other"}).status_code == 404
    assert [site.post(address, json={"camera": "left"}).status_code for _ in range(2)] == [204, 409]
    assert "Stop and keep" in site.get("/teach/1").text
    site.delete(address)
    assert (station.recording, files(tmp_path), site.post(f"{address}/stop").status_code) == (None, [], 409)

    monkeypatch.setattr(desk, "LONGEST_SECONDS", 0.01)
    site.post(address, json={"camera": "left"})
    wait_until(lambda: (task := site.get("/api/lessons/1").json()["task"]) and task["state"] in ("done", "failed"))
    (shown,) = site.get("/api/lessons/1").json()["demonstrations"]
    assert ([segment["step"] for segment in shown["segments"]], shown["checked"]) == (["open", "fill"], False)

    site.put("/api/demonstrations/1/segments", json={"segments": [{"step": "fill", "start": 0, "end": 1}]})
    assert site.get("/api/lessons/1").json()["demonstrations"][0]["untimed"] == ["Open"]
    outcome(site, site.post("/api/demonstrations/1/proposal"))
    assert site.get("/api/lessons/1").json()["demonstrations"] == [shown]
    site.delete("/api/demonstrations/1")
    wait_until(lambda: not list((tmp_path / "runs.db-lessons").glob("*/*")))


def test_the_preview_is_what_the_encoder_is_given(site, lesson, tmp_path):
    def preview(**query):
        return np.asarray(Image.open(io.BytesIO(site.get("/api/lessons/1/preview", params=query).content)))

    assert (preview(camera="left", area=[0.6, 0, 1, 0.4]) == np.full((112, 112, 3), (255, 0, 0))).all()
    assert site.get("/api/lessons/1/preview", params={"camera": "a/b c"}).status_code == 409

    render_run(video := tmp_path / "a.mp4", ["tray"], seed=1, fps=4)
    with Store(tmp_path / "runs.db") as store, closing(Scratch(store)) as scratch:
        shutil.copy(video, scratch.folder / INCOMING)
        add_video(store, 1, scratch.folder, "a.mp4", quietly)
    eye = Eye("dinov2-small", Area(0.2, 0.1, 0.8, 0.9))
    site.put("/api/lessons/1/area", json={"area": eye.area})
    with Capture(str(video), fps=1, max_side=eye.frame_side) as capture:
        seen = [eye.square(frame.pixels).astype(int) for frame in capture]
    assert np.abs(preview(demonstration=1, t=2) - seen[2]).mean() < 3 < np.abs(seen[0] - seen[2]).mean()


@pytest.mark.parametrize("area", [[0, 0, 1], [0.5, 0, 0.51, 1], [0, 0, 2, 1], [0, 0, "NaN", 1]])
def test_a_wrong_area_is_refused(site, lesson, area):
    assert site.put("/api/lessons/1/area", json={"area": area}).status_code == 400
    assert site.get("/api/lessons/1").json()["area"] == [0, 0, 1, 1]


def test_a_stale_tab_does_not_undo_what_another_saved(site, lesson):
    def save(*texts):
        edit = {"name": "P", "stamp": lesson["stamp"], "steps": [{"text": text} for text in texts]}
        return site.put("/api/lessons/1/steps", json=edit)

    assert save("Open", "Fill", "Shut").status_code == 200
    assert "changed elsewhere" in save("Open it", "Fill").json()["error"]
    assert len(site.get("/api/lessons/1").json()["steps"]) == 3


@pytest.mark.parametrize("ending", ["\r\n", "\v", "\u2028"], ids=["Windows", "a slide", "Apple Notes"])
def test_pasted_lines_are_steps_however_they_end(site, ending):
    steps = site.post("/api/steps", json={"text": f"Open{ending}Fill{ending}"}).json()["steps"]
    assert [step["text"] for step in steps] == ["Open", "Fill"]


def test_unnamed_lessons_do_not_share_a_name_and_so_a_switch(site):
    names = [site.post("/api/lessons", json={"text": "Open\nFill"}).json()["name"] for _ in range(2)]
    assert names == ["New procedure", "New procedure 2"]


def test_every_stage_of_an_untaught_lesson_shows_its_name_as_text(site, lesson):
    for page in site.get("/teach"), *(site.get("/teach/1", params={"stage": stage}) for stage in STAGES):
        assert "&lt;script&gt;" in page.text
        assert "<script>" not in page.text
    assert "at least one demonstration" in site.post("/api/lessons/1/versions").json()["error"]
    assert [site.get(f"/teach/{id}").status_code for id in (2, 2**64)] == [404, 422]


def test_the_station_hears_of_switches_and_says_when_it_cannot_follow_one(site, station, adopted):
    address = "/api/lessons/1/switch"
    assert site.put(address, json={"version": 1, "camera": "other"}).status_code == 409
    assert site.put(address, json={"version": 2}).status_code == 404
    assert [place["camera"] for place in site.put(address, json={"version": 1, "camera": "a/b c"}).json()] == ["a/b c"]
    station.problems = ["camera a/b c: version 1 of 'Made up' is not in use: it follows features", "the disk is full"]
    assert site.get("/api/lessons/1").json()["not_in_use"] == station.problems[:1]
    assert "switch?camera=a%2Fb%20c" in site.get("/teach/1?stage=use").text
    assert (site.delete(address, params={"camera": "a/b c"}).json(), station.reloads) == ([], 2)


def test_a_restored_database_without_its_files_says_so_and_keeps_its_versions(serve, adopted, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    back_up(tmp_path / "runs.db", tmp_path / "backup.db")
    restore(tmp_path / "backup.db", elsewhere / "runs.db")
    site = serve(elsewhere / "runs.db")
    for stage in STAGES:
        assert "The files of some demonstrations are gone" in site.get("/teach/1", params={"stage": stage}).text
    assert "are gone" in site.post("/api/lessons/1/versions").json()["error"]
    assert site.get("/api/lessons/1/versions/1/model").content == adopted.model.read_bytes()
    (saved := tmp_path / "saved.yaml").write_bytes(site.get("/api/lessons/1/versions/1/procedure").content)
    assert read_procedure(saved) == read_procedure(adopted.procedure)
    assert [site.delete(path).status_code for path in ("/api/demonstrations/1", "/api/lessons/1")] == [204, 204]
