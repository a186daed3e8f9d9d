import os
import threading
from dataclasses import replace

import pytest
import yaml

from stepwatch.engines.model import Area
from stepwatch.engines.model_file import model_from_bytes, model_to_bytes
from stepwatch.pipelines.capture import Capture
from stepwatch.pipelines.sources.video import Eye
from stepwatch.protocols.errors import StationError
from stepwatch.runtime import filming
from stepwatch.runtime.repertoire import Repertoire
from stepwatch.storage import Store
from stepwatch.storage.switches import switch_off
from tests.commands.harness import STEPS, wait_until
from tests.station.harness import TEST_CARD, Site, camera_on
from tests.worlds import chain

OWN, SWITCHED = 0.5, 0.4  # budgets


def variant(world, **changes):
    """A model that the station can tell from the world's own."""
    model = model_from_bytes(world.model.read_bytes(), "model")
    return model_to_bytes(replace(model, trust=replace(model.trust, budget=SWITCHED), **changes))


def named(folder, name):
    (path := folder / f"{name}.yaml").write_text(yaml.safe_dump({"name": name, "steps": chain(*STEPS)}))
    return path


def budgets(site):
    """Of each stored run's model."""
    rows = site.rows("SELECT content FROM runs JOIN models ON hash = model_hash ORDER BY number")
    return [model_from_bytes(content, "model").trust.budget for (content,) in rows]


def run_once(site):
    wait_until(lambda: site.camera()["frames"] and not site.camera()["switch_waiting"])
    frames = site.camera()["frames"]
    wait_until(lambda: site.camera()["frames"] > frames)
    site.control.start()
    site.control.stop()


def test_a_switch_waits_for_the_run_and_outlasts_a_restart_until_the_file_is_newer(world, tmp_path, caplog):
    caplog.set_level("INFO", "stepwatch")
    (model := tmp_path / "own.model").write_bytes(world.model.read_bytes())
    site = Site(tmp_path, {"main": camera_on(world, world.resting, automatic=False, model=str(model))})
    with site.station():
        wait_until(lambda: site.camera()["frames"])
        run = site.control.start()["run"]
        site.switch_on(world.procedure, variant(world))
        wait_until(lambda: site.camera()["switch_waiting"])
        assert site.control.stop()["run"] == run
        run_once(site)
    with site.station():
        run_once(site)
    os.utime(model)
    with site.station():
        run_once(site)
    assert budgets(site) == [OWN, SWITCHED, SWITCHED, OWN]
    assert "it follows version 1 of 'Made up'" in caplog.text
    assert "'Made up' keeps its model file, which is newer than version 1" in caplog.text


def test_a_switch_gets_its_turn_between_cycles_that_never_pause_and_accuses_nobody(world, tmp_path, monkeypatch):
    look, switched = Repertoire.look, threading.Event()

    def held(self, seen, t):
        if site.told("run_started"):
            switched.wait()
        return look(self, seen, t)

    monkeypatch.setattr(Repertoire, "look", held)
    site = Site(tmp_path, {"main": camera_on(world, world.record("busy", STEPS * 4, pause=0.25), paced=False)})
    with site.station() as station:
        try:
            wait_until(lambda: site.told("run_started"))
            site.switch_on(world.procedure, variant(world))
            wait_until(lambda: site.camera()["switch_waiting"])
        finally:
            switched.set()
        wait_until(lambda: site.camera()["state"] == "ended")
        wait_until(lambda: len(site.told("report_ready")) == site.camera()["runs"])
        assert station.status()["findings"] == {}
    first, *later = budgets(site)
    assert (first, set(later)) == (OWN, {SWITCHED})
    assert [event.report["verdict"] for event in site.told("report_ready")][-2:] == ["conforms"] * 2
    assert site.told("deviation") == []


def test_a_switch_that_cannot_be_used_is_a_problem_until_it_is_switched_off(world, sighted, tmp_path):
    site = Site(tmp_path, {"left": camera_on(world, world.resting), "right": {"source": str(world.resting)}})
    good = world.model.read_bytes()
    lessons = {
        site.switch_on(procedure, model, camera): camera
        for procedure, model, camera in (
            (world.procedure, b"not a model", "left"),
            (named(tmp_path, "Wide"), sighted.model.read_bytes(), "right"),
            (named(tmp_path, "Away"), good, "gone"),
            (named(tmp_path, "Nowhere"), good, None),
        )
    }
    site.switch_on(named(tmp_path, "Beside"), good, "left")
    with site.station() as station:
        problems = "\n".join(station.status()["problems"])
        wait_until(lambda: site.camera("left")["procedures"] == ["Made up", "Beside"])
        with pytest.raises(StationError, match="has no procedure yet"):
            site.control.start(camera="right")
        with Store(site.database) as store:
            for lesson, camera in lessons.items():
                switch_off(store, lesson, camera)
        wait_until(lambda: station.status()["healthy"])
    assert "camera left: version 1 of 'Made up' is not in use: its model" in problems
    assert "camera right: version 1 of 'Wide' is not in use: it was taught on features of width" in problems
    assert "'Away' is not in use: there is no camera 'gone'; there are left, right" in problems
    assert "'Nowhere' is not in use: it names no camera" in problems


def test_a_bare_camera_records_and_then_follows_switches_of_rate_area_and_encoder(sighted, tmp_path, monkeypatch):
    site, video = Site(tmp_path, {"main": {"source": TEST_CARD, "automatic": False}}), tmp_path / "shown.mp4"
    with site.station() as station:
        link = station.link

        def gives(shape):
            wait_until(lambda: getattr(link.picture("main"), "shape", None) == shape)

        gives((720, 1280, 3))
        site.switch_on(sighted.procedure, sighted.model.read_bytes())
        link.reload_procedures()
        gives((252, 448, 3))  # as in teaching, whether or not there are pages
        wait_until(lambda: site.camera()["frames"])
        site.control.start()
        with pytest.raises(StationError, match="a run is under way"):
            link.start_recording("main", video)
        site.control.stop()

        link.start_recording("main", video)
        assert site.camera()["state"] == "recording"
        with pytest.raises(StationError, match="is recording a demonstration"):
            site.control.start()
        with pytest.raises(StationError, match="recording already"):
            link.start_recording("main", tmp_path / "other.mp4")
        wait_until(lambda: station._cameras["main"].recorder.filming.seconds > 1)
        monkeypatch.setattr(filming, "LONGEST_SECONDS", 1)  # nobody stops it
        gives((252, 448, 3))
        seconds = link.stop_recording("main")
        with pytest.raises(StationError, match="is not recording"):
            link.stop_recording("main")

        site.switch_on(named(tmp_path, "Quicker"), variant(sighted, interval=0.25))
        link.reload_procedures()
        assert "teach this one with --fps 2" in station.status()["problems"][0]
        sight = Eye("dinov2-quick", Area(0, 0, 0.5, 1)).sight()
        site.switch_on(sighted.procedure, variant(sighted, interval=0.25, sight=sight))
        gives((504, 896, 3))
        site.control.choose("Made up")
        run_once(site)
        status = station.status()
    assert (status["problems"], status["cameras"]["main"]["reconnections"]) == ([], 0)
    assert sorted(status["cameras"]["main"]["procedures"]) == ["Made up", "Quicker"]
    assert budgets(site) == [OWN, SWITCHED]
    with Capture(str(video), fps=4, max_side=2000) as capture:
        assert next(iter(capture)).pixels.shape == (720, 1280, 3)
        assert capture.duration == pytest.approx(seconds, abs=0.5)


def test_a_recording_that_cannot_be_written_ends_and_says_why(tmp_path):
    site = Site(tmp_path, {"main": {"source": TEST_CARD}})
    with site.station() as station:
        wait_until(lambda: site.camera()["picture"])
        station.link.start_recording("main", site.file / "shown.mp4")
        wait_until(lambda: site.camera()["state"] == "idle")
        with pytest.raises(StationError, match="could not be written"):
            station.link.stop_recording("main")
