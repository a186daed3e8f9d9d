import json
import subprocess
import sys

import pytest

from stepwatch.protocols.display import clock


@pytest.fixture
def saved(store, sample):
    sample.begin(store)
    store.add_keyframe("r1", 4, b"picture")
    ((keyframe, _),) = store.keyframe_times("r1")
    doubt = sample.finding(id="../../x:é", explanation="[bold]Odd[/x] :smile: \x1b[2J", keyframe=keyframe)
    first = store.save_report(sample.report(verdict="inconclusive", reason="Too dark.", findings=[]))
    second = store.save_report(sample.report(unsure=[doubt], notes=["From text alone."], dropped_frames=3))
    sample.begin(store, "q2", source="[/red]\x07.mp4")
    return first, second


def test_json(cli, path, saved):
    listed = [json.loads(line) for line in cli("report", "--db", path, "--json").stdout.splitlines()]
    assert listed[0] == saved[1].to_dict()
    assert [(report["run"], report["status"]) for report in listed] == [("r1", "finished"), ("q2", "running")]
    assert json.loads(cli("report", "r", "--db", path, "--json", "--revision", 1).stdout) == saved[0].to_dict()


def test_for_people(cli, path, saved, monkeypatch):
    monkeypatch.setenv("STEPWATCH_DB", str(path))
    shown = " ".join(cli("report", "r1").stdout.split())
    for expected in (
        "Pack: deviated",
        "dropped frames: 3",
        "Note: From text alone.",
        "Timeline 0:01.0 2.5 s open █",
        "Findings 0:04.0 It was left open. (deletion, confidence 97%)",
        "Unsure 0:04.0 [bold]Odd[/x] :smile: \\x1b[2J",
    ):
        assert expected in shown
    assert "Reason: Too dark." in cli("report", "r1", "--revision", 1).stdout
    assert "still going" in cli("report", "last").stdout
    older, newer = cli("report").stdout.splitlines()
    assert older.startswith("r1")
    assert newer.endswith("[/red]\\x07.mp4")


def test_clock():
    assert [clock(seconds) for seconds in (0, 59.96, 3725.5)] == ["0:00.0", "1:00.0", "1:02:05.5"]


def test_keyframes_get_safe_names(cli, path, saved, tmp_path):
    result = cli("report", "r1", "--db", path, "--json", "--keyframes", "out/pictures")
    assert json.loads(result.stdout)["run"] == "r1"
    (picture,) = tmp_path.rglob("*.jpg")
    assert (picture, picture.read_bytes()) == (tmp_path / "out/pictures/r1-r2-unsure1-x.jpg", b"picture")
    assert "cannot write the picture" in cli("report", "--db", path, "--keyframes", picture / "below").stderr


def test_nothing_to_show(cli, store, path, tmp_path):
    assert cli("report", "--db", path).stdout == "No runs are stored.\n"
    assert cli("report", "--db", path, "--json").stdout == ""
    assert "needs a RUN" in cli("report", "--db", path, "--revision", 1).stderr
    assert "no such database" in cli("report", "--db", "absent.db").stderr
    assert not (tmp_path / "absent.db").exists()


def test_numpy_is_not_imported(path, saved):
    script = (
        "import sys; from stepwatch.tools.cli import main; main(standalone_mode=False); print('numpy' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, "report", "r1", "--db", path], text=True)
    assert "deviated" in output
    assert output.endswith("False\n")
