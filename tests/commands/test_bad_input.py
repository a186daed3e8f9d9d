"""Each fault gets one message, and costs nothing that is stored."""

import os
import shutil
import socket
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from stepwatch.storage import database
from tests.commands.harness import PATIENCE, json_lines, printed, query, refusal, steps_seen
from tests.videos import make_audio, make_video, truncate

WITHOUT_DEMUXER = """
from stepwatch.pipelines.capture.gstreamer import gst
from stepwatch.tools.cli import main
registry = gst().Registry.get()
registry.remove_feature(registry.lookup_feature("qtdemux"))
main()
"""


@pytest.fixture
def earlier(follow, cli, world):
    """A stored run, which must be the only one, and unchanged, after the test."""
    reports = printed(follow(world.skipped))
    yield
    assert printed(cli("report", "--json")) == reports


@pytest.fixture
def held_port():
    """A port that we hold, and on which nothing answers."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.mark.parametrize(
    ("name", "prepare", "cause"),
    [
        ("v.mp4", lambda path: None, "no such file"),
        ("v.mp4", Path.touch, "the file is empty"),
        ("v.mp4", make_audio, "it has no video track"),
        ("v.mov", lambda path: truncate(make_video(path), 0.5), "the file is truncated"),
        ("takes", Path.mkdir, "it is a folder"),
        ("trace.jsonl", Path.touch, "it has no lines"),
        ("features.npy", Path.touch, "go in an .npz file"),
        ("other.yaml", Path.touch, "a procedure is not a source"),
        ("v.npz", lambda path: None, "no such file"),
        ("v.npz", Path.touch, "not a whole .npz file"),
        pytest.param("v" * 300, lambda path: None, "too long", id="long"),
    ],
)
def test_a_file_that_is_no_source(earlier, watch, cli, demo, name, prepare, cause):
    prepare(Path(name))
    for result in watch(name), cli("teach", demo.procedure, name, "--out", "m.model"):
        assert refusal(result).startswith(f"{name}: ")
        assert cause in refusal(result)
        assert result.stdout == ""
    assert not Path("m.model").exists()


def test_a_video_that_breaks_off_is_debriefed_as_interrupted(watch, cli, demo):
    result = watch(truncate(Path(shutil.copy(demo.folder / "demo1.mp4", ".")), 0.45))
    assert "demo1.mp4: the file is truncated" in refusal(result)
    (report,) = json_lines(result.stdout)
    assert (report["status"], report["verdict"], report["findings"]) == ("interrupted", "inconclusive", [])
    assert steps_seen(report)[:2] == ["tray", "board"]
    assert printed(cli("report", "--json")) == [report]


def test_a_missing_plugin_names_its_package(earlier, start, demo):
    arguments = "run", demo.procedure, demo.folder / "skipped.mp4", "--model", demo.model
    process = start(*arguments, command=[sys.executable, "-c", WITHOUT_DEMUXER])
    (message,) = process.communicate(timeout=PATIENCE)[1].splitlines()
    assert message.endswith("install gstreamer1.0-plugins-good")
    assert process.returncode == 1


def test_a_camera_that_does_not_answer(earlier, watch, held_port):
    message = refusal(watch(f"rtsp://admin:hunter2@127.0.0.1:{held_port}/live"))
    assert message.startswith(f"rtsp://admin:***@127.0.0.1:{held_port}/live: ")
    assert "hunter2" not in message


def test_a_port_in_use(earlier, follow, world, held_port):
    assert f"{held_port}: it is already in use" in refusal(follow(world.correct, "--publish", held_port))


def test_a_locked_database(earlier, follow, world, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.1)
    with closing(sqlite3.connect("runs.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "runs.db: the database is locked" in refusal(follow(world.correct))


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda path: query(path, "CREATE TABLE runs (miles)"), "another program"),
        (lambda path: path.write_text("My notes. " * 99), "not a SQLite database"),
    ],
)
def test_a_foreign_database_is_left_as_it_is(follow, cli, world, prepare, cause):
    prepare(path := Path("other.db"))
    before = path.read_bytes()
    for result in follow(world.correct, "--db", path), cli("report", "--db", path), cli("debrief", "x", "--db", path):
        assert refusal(result).startswith("other.db: ")
        assert cause in refusal(result)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda times, rows: {"times": times, "features": np.where(times[:, None] > 1, np.nan, rows)}, "NaN"),
        (lambda times, rows: {"times": times, "features": rows[:, :20]}, "width 20"),
        (lambda times, rows: {"times": times, "features": rows.T}, "must be [T, D]"),
        (lambda times, rows: {"times": times[::-1], "features": rows}, "times must rise"),
        (lambda times, rows: {"times": times[:0], "features": rows[:0]}, "it is empty"),
        (lambda times, rows: {"times": times, "features": rows.astype(object)}, "file of numbers"),
        (lambda times, rows: {"features": rows}, "no array 'times'"),
    ],
)
def test_bad_features(earlier, follow, cli, world, spoil, cause):
    with np.load(world.correct) as arrays:
        np.savez("bad.npz", **spoil(arrays["times"], arrays["features"]))
    for result in follow("bad.npz"), cli("teach", world.procedure, world.correct, "bad.npz", "--out", "m.model"):
        assert refusal(result).startswith("bad.npz: ")
        assert cause in refusal(result)


def test_one_bad_source_does_not_lose_the_others(follow, cli, world):
    result = follow(world.skipped, "absent.npz", world.correct)
    assert refusal(result).startswith("absent.npz: ")
    assert [report["verdict"] for report in json_lines(result.stdout)] == ["deviated", "conforms"]
    assert printed(cli("report", "--json")) == json_lines(result.stdout)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run take.mp4 p.yaml", "the procedure's file comes first"),
        ("teach a.npz b.npz --out m.model", "the procedure's file comes first"),
        ("run p.yaml m.model take.mp4", "reads it with --model"),
        ("run p.yaml take.npz", "give --model"),
        ("run p.yaml talk.srt", "--speech"),
    ],
)
def test_arguments_in_the_wrong_place(cli, words, cause):
    Path("p.yaml").write_text("steps: [Open the case]")
    assert cause in refusal(cli(*words.split()))


def test_a_message_holds_nothing_that_a_terminal_would_obey(cli, world):
    assert refusal(cli("teach", world.procedure, "a\n\x07.npz", "--out", "m.model")).startswith(r"a\n\x07.npz: ")


def test_a_file_name_that_is_not_utf8(cli, world):
    name = shutil.copy(world.correct, os.fsdecode(b"caf\xe9.npz"))
    for words in (
        ["teach", world.procedure, name, "--out", "m.model"],
        ["run", world.procedure, name, "--model", "m.model"],
    ):
        result = cli(*words)
        assert (result.exit_code, result.stderr) == (0, "")
        assert "caf" in result.stdout


def test_a_closed_pipe_ends_it_quietly_with_the_run_stored(start, cli, world):
    process = start("run", world.procedure, world.skipped, "--model", world.model, "--json")
    process.stdout.close()
    assert process.stderr.read() == ""
    assert [report["verdict"] for report in printed(cli("report", "--json"))] == ["deviated"]
