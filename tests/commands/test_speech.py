from pathlib import Path

import pytest

import stepwatch
from stepwatch.pipelines.sources.step_times import read_step_times
from tests.commands.harness import events_in, finding_ids, printed, query, steps_seen
from tests.voices import add_speech
from tests.worlds import World

TEXTS = {
    "open": "Open the housing",
    "fuse": "Replace the fuse",
    "cable": "Connect the ground cable",
    "close": "Screw the cover shut",
}
DOING = {
    "open": "I'm opening the housing.",
    "fuse": "I'm replacing the fuse.",
    "cable": "Now I'm connecting the ground cable.",
    "close": "I'm screwing the cover shut.",
}
CHATTER = "Did you watch the football last night?"


def caption(source, *cues):
    """Each cue is (start, words), and lasts two seconds."""
    rows = [
        f"{n}\n00:00:{int(t):02},000 --> 00:00:{int(t) + 2:02},000\n{text}\n" for n, (t, text) in enumerate(cues, 1)
    ]
    Path(source).with_suffix(".srt").write_text("\n".join(rows))


@pytest.fixture
def panel(tmp_path):
    """The fuse and the cable go in any order, and look just the same."""
    after = {"cable": ["open"], "close": ["fuse", "cable"]}
    steps = [
        {"id": step, "text": text} | ({"after": after[step]} if step in after else {}) for step, text in TEXTS.items()
    ]
    return World(tmp_path, steps, same_look={"cable": "fuse"})


def timed(*steps):
    """Six seconds each, which begin at 1, 8, 15 and 22 s."""
    return [(step, 6.0) for step in steps]


@pytest.mark.parametrize("order", [["fuse", "cable"], ["cable", "fuse"]])
def test_words_tell_apart_steps_that_look_the_same(cli, panel, order):
    panel.teach(list(TEXTS), ["open", "cable", "fuse", "close"], list(TEXTS), ["open", "cable", "fuse", "close"])
    run = panel.record("run", timed("open", *order, "close"))
    caption(run, (3, CHATTER), (9, DOING[order[0]]), (16, DOING[order[1]]))
    options = "--model", panel.model, "--speech", "--json", "--events", "events.jsonl"
    (report,) = printed(cli("run", panel.procedure, run, *options))
    assert (steps_seen(report), report["findings"]) == (["open", *order, "close"], [])
    believed = {event["t"]: event["step"] for event in events_in("events.jsonl", "belief")}
    assert [believed[12.75], believed[19.75]] == order
    assert query("runs.db", "SELECT text FROM lines") == [(DOING[step],) for step in order]  # and no chatter
    assert printed(cli("debrief", "last", "--json")) == [report | {"revision": 2}]


def test_talk_about_a_step_does_not_hide_that_it_was_skipped(cli, panel):
    panel.same_look = {}
    panel.teach(*[list(TEXTS)] * 3)
    run = panel.record("run", timed("open", "fuse", "close"))
    caption(run, (12, "Next I'll connect the ground cable."), (17, "Did I connect the ground cable?"))
    (report,) = printed(cli("run", panel.procedure, run, "--model", panel.model, "--speech", "--json"))
    assert finding_ids(report) == ["deletion:cable"]


def test_narration_labels_a_demonstration(panel):
    panel.same_look = {}
    order = ["open", "cable", "fuse", "close"]
    demo = panel.record("demo", timed(*order))
    caption(demo, *((2 + 7 * n, DOING[step]) for n, step in enumerate(order)))
    (silent,) = stepwatch.teach(panel.procedure, demo, panel.model).found.values()
    narrated = stepwatch.teach(panel.procedure, demo, panel.model, speech=True)
    found = read_step_times(narrated.written[0], stepwatch.read_procedure(panel.procedure))
    assert [segment.step for segment in silent] == list(TEXTS)
    assert [segment.step for segment in found] == order
    assert [segment.start for segment in found] == pytest.approx([1, 8, 15, 22], abs=1.5)


def test_speech_is_heard_in_the_videos_own_sound(watch, demo):
    script = [(1.0, "I am placing the tray on the mat."), (9.0, "I am fitting the orange battery beside the board.")]
    (report,) = printed(watch(add_speech(demo.folder / "demo1.mp4", script, "spoken.mp4"), "--speech"))
    assert (report["verdict"], report["notes"]) == ("conforms", [])
    (start, text) = query("runs.db", "SELECT start, text FROM lines")[-1]
    assert (start, "battery" in text) == (pytest.approx(9, abs=0.6), True)


def test_a_video_with_no_sound_is_followed_with_a_note(watch, demo):
    (report,) = printed(watch(demo.folder / "skipped.mp4", "--speech"))
    assert finding_ids(report) == ["deletion:battery"]
    assert report["notes"][0].startswith("Speech: ")
