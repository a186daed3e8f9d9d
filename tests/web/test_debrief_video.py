# ruff: noqa: F811
import shutil
import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect

import stepwatch
from stepwatch.pipelines.capture import write_video
from stepwatch.pipelines.capture.writer import FRAGMENT_SECONDS
from stepwatch.protocols.report import Segment
from stepwatch.storage.footage import add_source_file, identify, opened_footage
from tests.commands.harness import wait_until
from tests.videos import make_video
from tests.web.debriefs import add_run, finding, site, store  # noqa: F401

SECONDS, FPS, GREY_PER_SECOND = 200, 4, 1.2
PLAYING = "video => !video.paused && !video.seeking && video.readyState > 2"
SHOWN = """video => {
    video.pause();
    const pen = new OffscreenCanvas(128, 96).getContext("2d");
    pen.drawImage(video, 0, 0, 128, 96);
    return [video.currentTime, pen.getImageData(16, 48, 1, 1).data[1]];
}"""


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """As a station keeps it. The grey of its left half tells the time, and noise makes it too large to load at once."""
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("kept") / "kept.mp4"

    def pictures():
        for t in np.arange(SECONDS * FPS) / FPS:
            pixels = random.integers(0, 256, (96, 128, 3), np.uint8)
            pixels[:, :32] = round(GREY_PER_SECOND * t)
            yield pixels
        wait_until(lambda: path.exists() and path.read_bytes().count(b"moof") > 0.9 * SECONDS / FRAGMENT_SECONDS)
        path.with_stem("crashed").write_bytes(path.read_bytes()[:-1000])

    write_video(path, pictures(), size=(128, 96), fps=FPS, fragmented=True)
    return path


def add_filmed_run(store, **options):
    segments = [Segment("open", 20.0, 50.0), Segment("shut", 130.0, 160.0)]
    add_run(store, duration=float(SECONDS), segments=segments, findings=[finding(start=90.0, end=95.0)], **options)


def assert_plays_from(page, t, late=0):
    wait_until(lambda: page.locator("video").evaluate(PLAYING))
    now, grey = page.locator("video").evaluate(SHOWN)
    assert t - 1 <= now - late < t + 15
    assert grey / GREY_PER_SECOND == pytest.approx(now - late, abs=3)


@pytest.mark.parametrize("stem", ["kept", "crashed"])
def test_a_click_or_a_key_plays_that_moment_of_the_kept_video(page, site, store, kept, stem):
    add_filmed_run(store, video=kept.with_stem(stem))
    page.goto(f"{site.base_url}runs/r1")
    page.locator("#finding-1 .moment").click()
    assert_plays_from(page, 90)
    page.keyboard.press("Escape")
    expect(page.locator("#player")).to_be_hidden()
    page.get_by_role("button", name="Mend the step times").focus()
    for key in "Tab", "ArrowDown", "ArrowDown", "Enter":
        page.keyboard.press(key)
    assert_plays_from(page, 130)
    track = page.locator("[data-step=fill] .track")
    track.click(position={"x": track.bounding_box()["width"] * 0.2, "y": 5})
    assert_plays_from(page, 40)


def test_a_cycle_plays_from_its_place_in_the_file_until_another_takes_its_name(page, site, store, kept, tmp_path):
    (file := tmp_path / "shift.html").write_bytes(kept.read_bytes())
    add_filmed_run(store)
    add_source_file(store, "r1", identify(str(file)), 50.0)
    part = site.get("/api/runs/r1/video", headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.headers["content-type"]) == (206, "video/mp4")
    assert part.content == kept.read_bytes()[100:200]
    page.goto(f"{site.base_url}runs/r1")
    page.locator("#finding-1 .moment").click()
    assert_plays_from(page, 140)
    page.reload()
    make_video(tmp_path / "other.mp4").replace(file)
    page.get_by_role("button", name="Play the video").click()
    expect(page.locator("#player")).to_contain_text("has since been changed or replaced")
    page.reload()
    expect(page.locator("[data-play]")).to_have_count(0)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="GStreamer writes no such file")
def test_a_file_whose_clock_does_not_begin_at_zero_plays_the_right_moment(page, site, store, kept, tmp_path):
    late = ["-c", "copy", "-output_ts_offset", "30", tmp_path / "cut.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", kept, *late], check=True)
    add_filmed_run(store, video=tmp_path / "cut.mp4")
    page.goto(f"{site.base_url}runs/r1")
    page.locator("#finding-1 .moment").click()
    assert_plays_from(page, 90, late=30)


def test_a_format_that_the_browser_cannot_play_is_named_as_the_cause(page, site, store, tmp_path):
    add_filmed_run(store, video=make_video(tmp_path / "old.avi", codec="mjpeg"))
    page.goto(f"{site.base_url}runs/r1")
    page.get_by_role("button", name="Play the video").click()
    expect(page.locator("#player")).to_contain_text("This browser cannot play the video's format")


def test_following_a_file_by_a_relative_name_remembers_where_it_is(store, tmp_path, monkeypatch):
    monkeypatch.setenv("STEPWATCH_EMBEDDING_CACHE", "off")
    monkeypatch.chdir(tmp_path)
    video = make_video(tmp_path / "take.mp4", seconds=3)
    (tmp_path / "steps.yaml").write_text("name: Two\nsteps:\n  - {text: First}\n  - {text: Second}\n")
    stepwatch.teach("steps.yaml", ["take.mp4"], "two.model")
    run = stepwatch.run("steps.yaml", "take.mp4", model="two.model", db=store.path).run
    monkeypatch.chdir("/")
    with opened_footage(store, run) as footage:
        assert footage.opened.read_bytes() == video.read_bytes()
