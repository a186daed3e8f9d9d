import threading
import time
from itertools import islice

import numpy as np
import pytest

from stepwatch.pipelines.capture import SAMPLE_RATE, Capture, inputs, sound
from stepwatch.pipelines.capture.gstreamer import gst
from stepwatch.protocols.errors import SourceError
from tests.videos import make_video, truncate
from tests.voices import add_sound

LOGIN = "admin:s3cr@t%2Fx"
CAMERA = "videotestsrc is-live=true ! video/x-raw,width=64,height=48,framerate=20/1"


class Ear(list):
    def __call__(self, t, samples):
        self.append((t, samples))

    def onset(self):
        return next(t + np.argmax(abs(block) > 0.2) / SAMPLE_RATE for t, block in self if (abs(block) > 0.2).any())

    def samples(self):
        return np.concatenate([block for _, block in self])

    def pitch(self):
        samples = self.samples()
        return abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE / len(samples)

    def ended_once(self):
        return [len(block) == 0 for _, block in self] == [False] * (len(self) - 1) + [True]


def beep(at, seconds):
    t = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return 0.5 * np.sin(2 * np.pi * 440 * t) * (t >= at)


def listen(source, frames=None, fps=2, **options):
    ear = Ear()
    with Capture(str(source), fps=fps, on_audio=ear, **options) as capture:
        times = [frame.t for frame in islice(capture, frames)]
    assert ear.ended_once()
    return times, ear, capture.audio_problem


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("sound") / "v.mp4")


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        (".mp4", {}),
        (".mov", {"form": "rate=44100,channels=1"}),
        (".ts", {"encoder": "voaacenc ! aacparse"}),
        (".mkv", {"encoder": "opusenc"}),
        (".mkv", {"encoder": "identity", "form": "format=S16LE,rate=8000,channels=6,channel-mask=(bitmask)0x3f"}),
    ],
)
def test_sound_comes_whole_at_16_khz_on_the_frames_clock(video, tmp_path, suffix, options):
    times, ear, problem = listen(add_sound(video, beep(1.5, 3), tmp_path / f"v{suffix}", **options))
    assert (len(times), problem, ear.samples().dtype) == (6, None, np.float32)
    assert ear.onset() == pytest.approx(1.5, abs=0.08)
    assert ear.pitch() == pytest.approx(440, abs=3)
    assert len(ear.samples()) / SAMPLE_RATE == pytest.approx(3, abs=0.1)


def test_sound_from_before_the_first_picture_is_cut(video, tmp_path):
    _, ear, _ = listen(add_sound(video, beep(1.5, 3), tmp_path / "v.mkv", start=-1))
    assert (ear[0][0], ear.onset()) == (pytest.approx(0, abs=1e-3), pytest.approx(0.5, abs=0.08))


@pytest.mark.parametrize(("start", "seconds"), [(0, 0.5), (0, 40), (2.5, 1)], ids=["short", "long", "late"])
def test_sound_need_not_match_the_pictures(video, tmp_path, start, seconds):
    times, ear, problem = listen(add_sound(video, beep(0, seconds), tmp_path / "v.mkv", start=start))
    assert (len(times), problem) == (6, None)
    assert (ear[0][0], ear[-1][0]) == pytest.approx((start, start + seconds), abs=0.1)


def test_a_listener_that_hangs_holds_up_no_frame(tmp_path):
    released = threading.Event()
    video = make_video(tmp_path / "v.mp4", seconds=20, audio_seconds=20)
    with Capture(str(video), fps=2, on_audio=lambda *_: released.wait(30)) as capture:
        started = time.monotonic()
        assert len(list(islice(capture, 40))) == 40
        assert time.monotonic() - started < 20
        released.set()


def test_a_listener_that_fails_breaks_no_frame(tmp_path):
    def fail(_t, samples):
        if len(samples):
            raise ValueError("no ears")

    with Capture(str(make_video(tmp_path / "v.mp4", audio_seconds=3)), fps=2, on_audio=fail) as capture:
        assert len(list(capture)) == 6
    assert capture.audio_problem.endswith("its sound could not be used: no ears")


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.ts", "v.avi"])
def test_a_file_without_sound_says_so(tmp_path, name):
    times, ear, problem = listen(make_video(tmp_path / name))
    assert (len(times), len(ear), problem) == (6, 1, f"{tmp_path / name}: it has no audio track")


def test_sound_that_no_plugin_reads(video, tmp_path):
    path = add_sound(video, beep(0, 3), tmp_path / "v.mkv", encoder="opusenc")
    path.write_bytes(path.read_bytes().replace(b"A_OPUS", b"A_WHAT"))
    times, _, problem = listen(path)
    assert len(times) == 6
    assert "GStreamer has no plugin that reads audio/" in problem


def test_a_missing_element_is_named(tmp_path, monkeypatch):
    make = sound.make
    monkeypatch.setattr(sound, "make", lambda name, **options: make(name.replace("resample", "lost"), **options))
    times, _, problem = listen(make_video(tmp_path / "v.mp4", audio_seconds=3))
    assert len(times) == 6
    assert "GStreamer has no element 'audiolost'" in problem


def test_a_broken_file_still_ends_its_sound(tmp_path):
    ear, video = Ear(), truncate(make_video(tmp_path / "v.mkv", seconds=6, audio_seconds=6))
    for source in video, tmp_path / "absent.mp4":
        ear.clear()
        with pytest.raises(SourceError), Capture(str(source), fps=2, on_audio=ear) as capture:
            list(capture)
        assert ear.ended_once()


def test_without_a_listener_no_sound_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(sound, "make", None)
    with Capture(str(make_video(tmp_path / "v.mp4", audio_seconds=3)), fps=2) as capture:
        roles = []
        capture._pipeline.iterate_recurse().foreach(lambda e: roles.append(e.get_factory().get_metadata("klass")))
        assert (len(list(capture)), capture.audio_problem) == (6, None)
    assert not [role for role in roles if "Audio" in role]


def test_realtime_gives_no_sound_early(tmp_path):
    lateness, video = [], make_video(tmp_path / "v.mp4", seconds=1, audio_seconds=1)
    started = time.monotonic()

    def note(t, samples):
        lateness.append(time.monotonic() - started - t - len(samples) / SAMPLE_RATE)

    with Capture(str(video), fps=4, realtime=True, on_audio=note) as capture:
        list(capture)
    assert len(lateness) > 10
    assert min(lateness) >= 0


@pytest.mark.parametrize(
    "source", ["rtsp://{login}@{camera.host}/live", f"gst:audiotestsrc is-live=true name=sound {CAMERA}"]
)
def test_live_sound_keeps_up_with_the_frames(camera, source):
    times, ear, problem = listen(source.format(login=LOGIN, camera=camera), frames=4)
    assert problem is None
    assert ear.pitch() == pytest.approx(440, abs=5)
    assert (ear[0][0], ear[-1][0]) == pytest.approx((0, times[-1]), abs=0.6)


@pytest.fixture
def without_the_cameras_codec():
    registry, decoder = gst().Registry.get(), gst().ElementFactory.find("alawdec")
    registry.remove_feature(decoder)
    yield
    registry.add_feature(decoder)


@pytest.mark.usefixtures("without_the_cameras_codec")
@pytest.mark.parametrize(("path", "cause"), [("silent", "no audio track"), ("live", "plugin that reads audio/x-alaw")])
def test_a_camera_goes_on_without_sound(camera, path, cause):
    times, ear, problem = listen(f"rtsp://{LOGIN}@{camera.host}/{path}", frames=4)
    assert (len(times), len(ear)) == (4, 1)
    assert cause in problem
    assert "s3cr" not in problem


def test_a_lost_camera_is_noticed_while_listening(camera):
    with Capture(f"rtsp://{LOGIN}@{camera.host}/live", fps=10, on_audio=Ear()) as capture:
        camera.kill()
        with pytest.raises(SourceError, match="the camera was lost"):
            list(capture)


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("videotestsrc is-live=true num-buffers=3", "has no element named sound"),
        ("videotestsrc is-live=true num-buffers=3 name=sound", "must be the last of its branch"),
        ("audiotestsrc num-buffers=3 name=sound videotestsrc num-buffers=3", "only if it is live"),
    ],
)
def test_descriptions_without_usable_sound(description, cause):
    times, ear, problem = listen(f"gst:{description}", fps=30)
    assert (len(times), len(ear)) == (3, 1)
    assert cause in problem


def test_a_usb_camera_has_no_sound(monkeypatch):
    device, make = gst().parse_bin_from_description(f"{CAMERA} ! identity", True), inputs.make
    monkeypatch.setattr(inputs, "make", lambda name, **options: device if name == "v4l2src" else make(name, **options))
    times, _, problem = listen("/dev/video987", frames=2, fps=20)
    assert (len(times), problem) == (2, "/dev/video987: it has no audio track; a gst: description can add a microphone")
