import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.pipelines.sources import captions
from stepwatch.pipelines.sources.captions import captions_beside, read_captions
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.line import Line

SRT = """1
00:00:01,000 --> 00:00:02,500
I'm loosening the nut.

2
00:01:04,250 --> 00:01:06,000
Now the washer
comes off.
"""
VTT = """WEBVTT - bench 2

NOTE checked on Monday

STYLE
::cue { color: red }

first
00:01.000 --> 00:02.500 align:start
<v Fitter>I'm loosening the nut.</v>

NOTE between cues

01:04.250 --> 01:06.000
Now the washer
comes off.
"""
LINES = [Line(1, 2.5, "I'm loosening the nut."), Line(64.25, 66, "Now the washer comes off.")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="run.srt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_captions(tmp_path / name)

    return read


def vtt(*cues):
    return "WEBVTT\n" + "".join(f"\n00:{start:06.3f} --> 00:{end:06.3f}\n{text}\n" for start, end, text in cues)


@pytest.mark.parametrize("text", [SRT, VTT], ids=["srt", "vtt"])
@pytest.mark.parametrize("name", ["run.srt", "run.VTT"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n\n" + text.rstrip(),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace("\n\n", "\n\n\n"),
    ],
)
def test_files_as_people_save_them(read, text, name, saved):
    assert read(saved(text), name) == LINES


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("<i>Turn</i> it <c.yellow>left</c>", "Turn it left"),
        ("nuts &amp; bolts", "nuts & bolts"),
        (">> FITTER: Turn it", "Turn it"),
        ("Speaker 2: Turn it", "Turn it"),
        ("- Turn it.\n- Which way?", "Turn it. Which way?"),
        ("[Fitter]: Turn it (grunts) left [drill\nwhirs]", "Turn it left"),
        ("Next: turn it", "Next: turn it"),
        ("Mix at 2:1 (by weight)", "Mix at 2:1"),
        ("-20 degrees", "-20 degrees"),
        ("\x1b[32mTurn\0 it\x1b[0m", "Turn it"),
        ("[Music]", None),
        ("♪ turn it round ♪", None),
        ("*clank* ...", None),
    ],
)
def test_only_speech_is_kept(read, written, spoken):
    assert read(vtt((1, 2, written))) == ([Line(1, 2, spoken)] if spoken else [])


def test_rolling_rows_come_once(read):
    rolling = vtt(
        (0, 2, " \nI<00:00:00.500><c> undo</c><00:00:01.000><c> the nut.</c>"),
        (2, 2.01, "I undo the nut.\n "),
        (2.01, 4, "I undo the nut.\nIt is stiff."),
        (4, 6, "It is stiff.\nOff it comes."),
    )
    assert read(rolling) == [(0, 2, "I undo the nut."), (2.01, 4, "It is stiff."), (4, 6, "Off it comes.")]


def test_words_that_build_up_come_once(read):
    assert read(vtt((0, 1, "I undo"), (1, 2, "I undo the"), (2, 3, "I undo the nut"))) == [(0, 3, "I undo the nut")]


def test_what_is_said_again_later_stays(read):
    assert read(vtt((9, 10, "One turn."), (0, 1, "One turn."))) == [(0, 1, "One turn."), (9, 10, "One turn.")]


def test_a_denial_is_not_parted_from_its_action(read):
    assert read(vtt((0, 1, "I have not"), (1.1, 2, "oiled it."))) == [(0, 2, "I have not oiled it.")]


def test_talk_without_full_stops_is_bounded(read):
    lines = read(vtt(*[(t, t + 1, f"word{t}") for t in range(50)]))
    assert max(line.end - line.start for line in lines) <= captions.LONGEST_SECONDS
    assert " ".join(line.text for line in lines).split() == [f"word{t}" for t in range(50)]


@pytest.mark.parametrize("text", ["", "WEBVTT\n", "1\n00:00:01,000 --> 00:00:02,000\n"])
def test_nothing_said(read, text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SRT.replace("01:04,250", "01:o4,250"), "run.srt, line 6: its times cannot be read"),
        ("\n" + VTT.replace("01:04.250 -->", "01:04.250 ->"), "line 15: its times cannot be read"),
        (SRT.replace("01:06,000", "01:03,000"), "the cue at 00:01:04.250 ends before it starts"),
        ("Loosen the nut\n", "line 1: it starts with neither WEBVTT nor a cue"),
        (SRT.replace("washer", "écrou").encode("cp1252"), "line 7: it is not UTF-8 text"),
    ],
)
def test_errors_name_the_place(read, content, message):
    with pytest.raises(SourceError, match=message):
        read(content)


def test_files_that_cannot_be_captions(read, tmp_path, monkeypatch):
    with pytest.raises(SourceError, match="no such file"):
        read_captions(tmp_path / "absent.srt")
    with pytest.raises(SourceError, match=r"must be a \.srt or \.vtt file"):
        read(SRT, "run.txt")
    monkeypatch.setattr(captions, "LARGEST_BYTES", 10)
    with pytest.raises(SourceError, match="the limit for captions"):
        read(SRT)


@given(st.sampled_from([SRT, VTT]), st.integers(0, 200), st.integers(0, 9), st.text("0:,.->\n <[(♪A\0", max_size=6))
def test_any_damage_gives_lines_or_one_error(tmp_path_factory, text, at, cut, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.srt"
    path.write_text(text[:at] + junk + text[at + cut :])
    try:
        lines = read_captions(path)
    except SourceError as error:
        assert str(error).startswith(str(path))  # noqa: PT017
    else:
        assert all(0 <= line.start <= line.end and line.text for line in lines)


def test_captions_beside_a_video(tmp_path):
    video = tmp_path / "take [1].mp4"
    for name in "take [1].de.srt", "take [1].2.srt", "take [1]b.srt", "take 1.srt":
        (tmp_path / name).touch()
    assert captions_beside(video) is None
    for name in "take [1].en-GB.vtt", "take [1].mp4.srt", "take [1].vtt", "take [1].SRT":
        (tmp_path / name).touch()
        assert captions_beside(video) == tmp_path / name
    assert captions_beside("rtsp://127.0.0.1/take") is None
