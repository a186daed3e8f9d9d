"""Videos as people bring them, and what is kept of them."""

import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from stepwatch.engines.encoders import cache_folder
from stepwatch.pipelines.capture import Capture
from stepwatch.pipelines.lessons import copying, footage
from stepwatch.pipelines.lessons.demonstrating import add_video, propose_times
from stepwatch.pipelines.lessons.footage import INCOMING, refuse_unless_video, still_of
from stepwatch.pipelines.lessons.from_runs import add_run
from stepwatch.pipelines.lessons.scratch import Scratch, sweep
from stepwatch.pipelines.lessons.steps import replace_steps
from stepwatch.pipelines.lessons.teaching import frame_model, teach_lesson
from stepwatch.pipelines.lessons.timing import check_times
from stepwatch.pipelines.lessons.trying import follow_video
from stepwatch.pipelines.reviewing import decide, mend
from stepwatch.protocols.errors import ModelError, SourceError
from stepwatch.protocols.procedure.reader import import_text
from stepwatch.protocols.report import Segment
from stepwatch.storage import Store
from stepwatch.storage.demonstrations import (
    demonstrations_of,
    load_demonstration,
    propose_segments,
    remove_demonstration,
)
from stepwatch.storage.lessons import add_lesson, delete_lesson, lessons_folder, load_lesson
from stepwatch.storage.versions import load_version
from tests.lessons.benches import quietly
from tests.videos import make_audio, make_video, tag_rotation, time_shown, truncate


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "runs.db") as store:
        add_lesson(store, import_text("Open\nFill", "P")[0])
        yield store


def added(store, video):
    refuse_unless_video(video.name, video.read_bytes())
    with closing(Scratch(store)) as scratch:
        shutil.copy(video, scratch.folder / INCOMING)
        return load_demonstration(store, add_video(store, 1, scratch.folder, video.name, quietly))


def test_a_phones_video_is_kept_upright_small_steady_and_private(store, tmp_path):
    times = [0, 0.03, 0.06, 0.2, 0.4, 0.6, 0.8, 1.0, 2.0, 2.5]
    video = make_video(tmp_path / "IMG 1.mov", codec="mjpeg", size=(1920, 1080), times=times, last_frame_seconds=0.5)
    shown = added(store, tag_rotation(video, 90))
    assert shown.duration == pytest.approx(3, abs=0.1)
    with Capture(str(shown.file), fps=1, max_side=4000) as copy:
        frames = [frame.pixels for frame in copy]
    assert frames[0].shape == (1280, 720, 3)
    assert [time_shown(np.rot90(pixels)) for pixels in frames] == pytest.approx([0, 1, 2], abs=0.3)
    for t, taken in (1.5, 1), (2.5, 2.5), (99, 2.5):
        assert time_shown(np.rot90(np.asarray(Image.open(still_of(shown, t))))) == pytest.approx(taken, abs=0.3)
    assert {path.stat().st_mode & 0o077 for path in [lessons_folder(store), *lessons_folder(store).rglob("*")]} == {0}
    delete_lesson(store, 1)
    assert list(lessons_folder(store).iterdir()) == []


@pytest.mark.parametrize(
    ("suffix", "codec"), [(".mov", "hevc10"), (".webm", "vp9"), (".avi", "mjpeg"), (".ts", "h264")]
)
def test_other_containers_are_taken(store, tmp_path, suffix, codec):
    assert added(store, make_video(tmp_path / f"a{suffix}", codec=codec)).duration == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: truncate(make_video(path)), "truncated"),
        (make_audio, "no video track"),
        (lambda path: make_video(path, seconds=0.5), "too short to show 2 steps"),
        (lambda path: make_video(path, seconds=11), "longer than"),
    ],
)
def test_a_useless_video_is_refused_by_its_own_name_and_leaves_nothing(store, tmp_path, monkeypatch, make, cause):
    monkeypatch.setattr(copying, "LONGEST_SECONDS", 4)
    with pytest.raises(SourceError, match=rf"^mine\.mp4: .*{cause}"):
        added(store, make(tmp_path / "mine.mp4"))
    assert demonstrations_of(store, load_lesson(store, 1)) == list(lessons_folder(store).iterdir()) == []


def test_a_copy_does_not_fill_the_disk(store, tmp_path, monkeypatch):
    monkeypatch.setattr(footage, "SPARE_BYTES", 10**18)
    with pytest.raises(SourceError, match=r"^a\.mp4: the disk has no room"):
        added(store, make_video(tmp_path / "a.mp4"))
    assert list(lessons_folder(store).iterdir()) == []


@pytest.fixture
def cache(tmp_path, monkeypatch):
    (folder := tmp_path / "cache").mkdir()
    (folder / "encoders").symlink_to(cache_folder() / "encoders")
    monkeypatch.setenv("STEPWATCH_CACHE", str(folder))
    monkeypatch.delenv("STEPWATCH_EMBEDDING_CACHE", raising=False)
    return folder


def tried(store, video, version):
    with closing(Scratch(store)) as scratch:
        shutil.copy(video, scratch.folder / INCOMING)
        run = follow_video(store, 1, version, scratch.folder, video.name, quietly)
    for finding in store.report(run).findings:
        decide(store, run, finding.id, "dismissed")
    mend(store, run, [Segment("open", 0, 1), Segment("fill", 1, 2)])
    return run


def test_the_slow_encoder_is_never_kept_unsaid_and_nothing_of_a_video_outlasts_it(store, tmp_path, cache):
    first, second, third = (make_video(tmp_path / f"{n}.mp4", seconds=2.5 + n / 2) for n in range(3))
    added(store, first)
    run = tried(store, third, teach_lesson(store, 1, quietly))
    other = added(store, second)
    with pytest.raises(ModelError, match=r"seen by the encoder dinov2-small, .* call for dinov2-quick"):
        add_run(store, run)
    remove_demonstration(store, other.id)
    version = load_version(store, 1, teach_lesson(store, add_run(store, run), quietly))
    assert any("stays with dinov2-small" in sentence for sentence in version.coaching["advice"])
    assert [held.name for held in frame_model(store, 1, 2).shown] == ["0.mp4", f"run {run}"]

    propose_times(store, 1, quietly)
    assert {path.parent.name for path in lessons_folder(store).rglob("*.safetensors")} == {"embeddings", "stills"}
    delete_lesson(store, 1)
    assert [path.name for path in (*cache.iterdir(), *lessons_folder(store).iterdir())] == ["encoders"]


def test_the_same_video_is_not_added_twice(store, tmp_path):
    added(store, video := make_video(tmp_path / "a.mp4"))
    with pytest.raises(SourceError, match=r"b\.mp4: this video is a demonstration already, as a\.mp4"):
        added(store, video.rename(tmp_path / "b.mp4"))


def test_checked_times_are_valid_and_outlast_proposals_and_pasting(store, tmp_path):
    shown, right = added(store, make_video(tmp_path / "a.mp4")), [Segment("open", 0, 1), Segment("fill", 1, 3)]
    for wrong, cause in [
        ([], "at least one step"),
        ([Segment("shut", 0, 1)], "no step 'shut'"),
        ([Segment("open", 0, 9)], "s of the video"),
        ([Segment("open", float("nan"), 1)], "must end after it starts"),
        ([Segment("fill", 1, 3), Segment("open", 0, 2)], "overlap at 0:01.0"),
    ]:
        with pytest.raises(SourceError, match=cause):
            check_times(store, shown.id, wrong)
    check_times(store, shown.id, right)
    propose_segments(store, shown, [Segment("open", 0, 2)])
    assert load_demonstration(store, shown.id).segments == right
    replace_steps(store, 1, import_text("steps: [{id: fill, text: Open}, {id: x, text: Wipe}]", "P")[0])
    assert [segment.step for segment in load_demonstration(store, shown.id).segments] == ["fill", None]


def test_a_proposal_can_be_checked_as_it_is(store, tmp_path):
    shown = added(store, make_video(tmp_path / "a.mp4"))
    propose_segments(store, shown, [Segment("open", -0.125, 1.5), Segment("fill", 1.375, 3.5)])
    check_times(store, shown.id, proposed := load_demonstration(store, shown.id).segments)
    assert proposed == [Segment("open", 0, 1.375), Segment("fill", 1.375, shown.duration)]


def test_what_a_dead_process_left_is_swept_and_what_is_in_use_is_not(store):
    program = "import sys; from stepwatch.pipelines.lessons.scratch import *; Scratch(Store(sys.argv[1]))"
    with closing(Scratch(store)) as ours:
        subprocess.run([sys.executable, "-c", program, store.path], check=True)
        assert len(list(lessons_folder(store).iterdir())) == 2
        sweep(store)
        assert list(lessons_folder(store).iterdir()) == [ours.folder]
