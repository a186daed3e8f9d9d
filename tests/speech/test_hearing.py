import threading
import time
from itertools import islice

import pytest

from stepwatch.engines.speech.transcriber import Transcriber
from stepwatch.pipelines.capture import SAMPLE_RATE, Capture
from stepwatch.pipelines.sources import hearing as module
from stepwatch.pipelines.sources.hearing import Hearing, NoSoundError, transcribe_file
from stepwatch.protocols.errors import EncoderError, SourceError
from stepwatch.protocols.line import Line
from tests.videos import make_video
from tests.voices import add_speech, say, sound_track

SCRIPT = [(1, "I am washing my hands with soap."), (6, "Now I open the window."), (10, "I am closing the door.")]


@pytest.fixture(scope="module")
def narrated(tmp_path_factory):
    """Its last sentence outlasts its pictures."""
    folder = tmp_path_factory.mktemp("narrated")
    return add_speech(make_video(folder / "silent.mp4", seconds=11), SCRIPT, folder / "narrated.mp4")


@pytest.fixture
def transcribing(monkeypatch):
    """Puts a function in Whisper's place, for tests of the threads."""

    def install(line):
        monkeypatch.setattr(Transcriber, "__init__", lambda *_: None)
        monkeypatch.setattr(Transcriber, "line", lambda _, utterance: line(utterance))

    return install


def words(utterance):
    return Line(utterance.start, utterance.end, "words")


def follow(video, **options):
    with Hearing() as hearing, Capture(str(video), fps=2, on_audio=hearing.feed, **options) as capture:
        given = [(frame.t, line) for frame in capture for line in hearing.lines_until(frame.t)]
        return given, hearing.finish(), hearing


def feed(hearing, samples):
    for at in range(0, len(samples), 1600):
        hearing.feed(at / SAMPLE_RATE, samples[at : at + 1600])


def test_a_narrated_video_gives_its_words_at_their_times(narrated):
    given, rest, hearing = follow(narrated)
    lines = [line for _, line in given] + rest
    assert (len(given), hearing.problem, hearing.dropped_seconds) == (2, None, 0)
    assert all(0 <= t - line.end < 0.5 for t, line in given)
    for line, (start, sentence), word in zip(lines, SCRIPT, ["hands", "window", "door"], strict=True):
        assert word in line.text
        assert line[:2] == pytest.approx((start, start + len(say(sentence)) / SAMPLE_RATE), abs=0.3)
    assert transcribe_file(narrated) == lines


def test_a_live_source_is_heard(tmp_path):
    video = add_speech(make_video(tmp_path / "silent.mp4", seconds=4), SCRIPT[:1], tmp_path / "narrated.mp4")
    with Hearing() as hearing, Capture(str(video), fps=4, realtime=True, on_audio=hearing.feed) as capture:
        hearing.live = capture.live
        lines = [line for frame in capture for line in hearing.lines_until(frame.t)]
        (line,) = lines + hearing.finish()
    assert ("hands" in line.text, line.start) == (True, pytest.approx(1, abs=0.3))


def test_a_file_gives_the_same_however_slow_the_model_or_small_the_backlog(narrated, transcribing, monkeypatch):
    transcribing(words)
    quick = follow(narrated)
    transcribing(lambda utterance: time.sleep(0.3) or words(utterance))
    monkeypatch.setattr(module, "BACKLOG_SECONDS", 0.1)
    slow = follow(narrated)
    assert (len(quick[0]), slow[:2], slow[2].dropped_seconds) == (2, quick[:2], 0)


def test_an_early_end_gives_nothing_from_after_it(narrated, transcribing):
    transcribing(words)
    with Hearing() as hearing, Capture(str(narrated), fps=2, on_audio=hearing.feed) as capture:
        list(islice(capture, 2))
        capture.wait_for_audio()
        assert [round(line.start) for line in hearing.finish(7)] == [1, 6]


def test_a_files_sound_waits_for_room(transcribing, monkeypatch):
    released = threading.Event()
    transcribing(lambda utterance: released.wait(30) and words(utterance))
    monkeypatch.setattr(module, "BACKLOG_SECONDS", 1)
    with Hearing() as hearing:
        feeder = threading.Thread(target=feed, args=[hearing, sound_track(SCRIPT)])
        feeder.start()
        feeder.join(1)
        assert feeder.is_alive()
        released.set()
        feeder.join()
        assert (len(hearing.finish()), hearing.dropped_seconds) == (3, 0)


def test_live_never_waits_and_counts_what_it_drops(transcribing, monkeypatch):
    busy, released = threading.Event(), threading.Event()
    transcribing(lambda utterance: busy.set() or (released.wait(30) and words(utterance)))
    monkeypatch.setattr(module, "BACKLOG_SECONDS", 5)
    track = sound_track(SCRIPT, seconds=14)
    with Hearing(live=True) as hearing:
        hearing.feed(0, track[: 5 * SAMPLE_RATE])
        assert busy.wait(30)
        for t in range(5, 14):
            hearing.feed(t, track[t * SAMPLE_RATE : (t + 1) * SAMPLE_RATE])
        assert (hearing.lines_until(14), hearing.dropped_seconds) == ([], 4)
        released.set()
        assert [round(line.start) for line in hearing.finish()] == [1, 10]


def test_a_failure_in_the_thread_is_a_note(narrated, transcribing, monkeypatch):
    transcribing(lambda utterance: words(utterance) if utterance.start < 5 else 1 / 0)
    monkeypatch.setattr(module, "BACKLOG_SECONDS", 0.1)
    given, rest, hearing = follow(narrated)
    assert (len(given), rest, hearing.problem) == (1, [], "speech is no longer heard: division by zero")
    with pytest.raises(NoSoundError, match=r"narrated\.mp4: speech is no longer heard"):
        transcribe_file(narrated)


def test_sound_that_never_comes_is_a_note(transcribing, monkeypatch):
    transcribing(words)
    monkeypatch.setattr(module, "PATIENCE_SECONDS", 0.1)
    with Hearing() as hearing:
        assert hearing.lines_until(1) == []
        assert "no sound came" in hearing.problem


def test_a_video_without_sound(tmp_path, transcribing):
    transcribing(words)
    video = make_video(tmp_path / "v.mp4")
    given, rest, hearing = follow(video)
    assert (given, rest, hearing.problem) == ([], [], None)
    with pytest.raises(NoSoundError, match="it has no audio track"):
        transcribe_file(video)


def test_refusals():
    with pytest.raises(SourceError, match="only a video file"):
        transcribe_file("gst:videotestsrc")
    with pytest.raises(EncoderError, match="Unknown speech model 'dinov2-small'"), Hearing(model="dinov2-small"):
        pass
