"""The main job on rendered footage, through GStreamer and the real encoders."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from stepwatch.pipelines.capture import Capture, write_video
from stepwatch.pipelines.model_files import read_model
from tests.commands.harness import events_in, finding_ids, printed, query, refusal, steps_seen
from tests.videos import make_video, picture

SIZE, FPS = (448, 252), 4


def rewrite(video, change):
    """A copy of the video, in which `change(t, pixels)` gives each picture, or None to leave it out."""
    with Capture(str(video), fps=FPS) as capture:
        frames = [(frame.t, np.asarray(Image.fromarray(frame.pixels).resize(SIZE))) for frame in capture]
    pictures = [pixels for frame in frames if (pixels := change(*frame)) is not None]
    write_video(Path("changed.mp4"), pictures, size=SIZE, fps=FPS)
    return "changed.mp4"


def test_the_demo_finds_the_skipped_step(cli, demo):
    assert '"Fit the orange battery beside the board" was skipped.' in demo.output
    (report,) = printed(cli("report", "--db", demo.folder / "runs.db", "--json"))
    assert (report["status"], report["verdict"]) == ("finished", "deviated")
    assert finding_ids(report) == ["deletion:battery"]
    assert steps_seen(report) == ["tray", "board", "lid", "label"]
    _, board, lid, _ = report["segments"]
    assert board["start"] < report["findings"][0]["start"] < lid["end"]


def test_the_run_is_stored_with_a_picture_of_the_finding(demo):
    database = demo.folder / "runs.db"
    ((duration,),) = query(database, "SELECT duration FROM runs")
    assert query(database, "SELECT count(*) FROM evidence") == [(round(duration * FPS),)]
    ((start, end, t, jpeg),) = query(
        database, "SELECT start, end, t, jpeg FROM latest_findings JOIN keyframes ON keyframes.id = keyframe"
    )
    assert start - 2 <= t <= end + 2
    assert np.asarray(Image.open(io.BytesIO(jpeg))).std() > 20


def test_the_demo_leaves_another_folder_alone(cli):
    Path("mine").mkdir()
    Path("mine/procedure.yaml").write_text("my own")
    assert "holds other files" in refusal(cli("demo", "mine"))
    assert Path("mine/procedure.yaml").read_text() == "my own"


def test_a_correct_run_under_an_odd_name_conforms(watch, demo):
    video = shutil.copy(demo.folder / "demo2.mp4", '-it\'s a "take" ! [red]é.MP4')
    (report,) = printed(watch("--", video))
    assert (report["verdict"], report["source"], report["unsure"]) == ("conforms", video, [])


@pytest.mark.parametrize(
    ("state", "spoil"),
    [
        ("covered", lambda pixels: np.full_like(pixels, (120, 70, 60))),
        ("dark", lambda pixels: pixels // 25),
        ("unfamiliar", lambda pixels: picture(3, SIZE)),
    ],
)
def test_a_step_that_the_camera_could_not_see_is_not_called_skipped(watch, demo, state, spoil):
    # From during the second step until the fourth has begun.
    video = rewrite(demo.folder / "demo1.mp4", lambda t, pixels: spoil(pixels) if 7.5 <= t < 13.5 else pixels)
    (report,) = printed(watch(video, "--events", "events.jsonl"))
    assert (report["verdict"], report["findings"]) == ("inconclusive", [])
    lost, regained = events_in("events.jsonl", "view")
    assert (lost["state"], regained["state"]) == (state, "clear")
    assert 7.5 <= lost["t"] < 13.5 <= regained["t"]
    assert lost["message"] in report["reason"]
    assert events_in("events.jsonl", "deviation") == []


def test_what_happens_outside_the_taught_area_is_not_seen(cli, demo):
    def beside(filling):
        return lambda t, pixels: np.hstack([pixels[:, ::2], np.full_like(pixels[:, ::2], filling)]) if t < 8 else None

    Path("two.yaml").write_text("steps: [{id: tray, text: Place the tray}, {id: board, text: Fit the board}]")
    video = rewrite(demo.folder / "demo1.mp4", beside(255))
    printed(cli("teach", "two.yaml", video, "--out", "m.model", "--area", "0,0,0.48,1", "--fps", 1.5, "--json"))
    assert read_model("m.model").sight.area == (0, 0, 0.48, 1)
    video = rewrite(demo.folder / "demo1.mp4", beside(0))
    (report,) = printed(cli("run", "two.yaml", video, "--model", "m.model", "--json"))
    assert steps_seen(report) == ["tray", "board"]
    assert query("runs.db", "SELECT DISTINCT view FROM evidence") == [("clear",)]


def test_without_a_model_it_follows_the_text_and_says_how_weak_that_is(cli, demo):
    result = cli("run", demo.procedure, make_video("brief.mp4"), "--json", "--events", "events.jsonl")
    (report,) = printed(result)
    assert "far weaker" in result.stderr
    assert "far weaker" in report["notes"][0]
    assert (report["verdict"], report["findings"]) == ("inconclusive", [])
    beliefs = events_in("events.jsonl", "belief")
    assert len(beliefs) == 6
    assert list(beliefs[0]["probabilities"]) == ["tray", "board", "battery", "lid", "label"]


def test_demonstrations_with_no_step_times_are_cut_where_the_work_stops(cli, demo):
    videos = [shutil.copy(video, ".") for video in sorted(demo.folder.glob("demo?.mp4"))]
    assert cli("teach", demo.procedure, *videos, "--out", "found.model").exit_code == 0
    found, true = (
        np.loadtxt(p, delimiter=",", skiprows=1, usecols=0) for p in ("demo1.found.csv", demo.folder / "demo1.csv")
    )
    np.testing.assert_allclose(found, true, atol=0.8)
    (report,) = printed(cli("run", demo.procedure, demo.folder / "skipped.mp4", "--model", "found.model", "--json"))
    assert finding_ids(report) == ["deletion:battery"]
