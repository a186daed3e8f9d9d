import json
import signal
import subprocess
from pathlib import Path

import pytest

from stepwatch.pipelines.sources.traces import MOST_LINES, read_trace
from stepwatch.protocols.line import Line
from tests.commands.harness import COMMAND, PATIENCE, events_in, finding_ids, refusal, steps_seen, wait_until
from tests.traces.bicycle import PROCEDURE, RETOLD, STEPS, edited

CLEAN = '{"start": 1, "end": 2.5, "text": "Opened it"}\n{"start": 3, "end": 4, "text": "Shut it"}\n'


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "".join(reversed(CLEAN.splitlines(keepends=True))),
        CLEAN.replace("2.5", '"2.5"').replace('"text"', '"who": null, "Text"').replace(" it", "   it ").rstrip(),
    ],
)
def test_a_trace_as_people_save_it(tmp_path, content):
    (path := tmp_path / "run.jsonl").write_bytes(content.encode())
    assert read_trace(str(path)) == [Line(1, 2.5, "Opened it"), Line(3, 4, "Shut it")]


def test_unix_times_count_from_the_first_line(tmp_path):
    (path := tmp_path / "run.jsonl").write_text(
        CLEAN.replace('start": ', 'start": 180000000').replace('end": ', 'x": ')
    )
    assert [line[:2] for line in read_trace(str(path))] == [(0, 0), (2, 2)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"Shut it", "it is not JSON"),
        (b"[1, 2]", "one object"),
        (b'{"start": 5, "end": 6}', 'no "text"'),
        (b'{"text": "Shut it"}', 'no "start"'),
        (b'{"start": NaN, "text": "Shut it"}', "must be a number of seconds"),
        (b'{"start": 5, "end": 4, "text": "Shut it"}', "before the start"),
        (b'{"start": 5, "text": "caf\xe9"}', "not UTF-8"),
        (b"x" * 20_000, "longer than"),
    ],
)
def test_a_bad_line_is_named(cli, row, cause):
    Path("run.jsonl").write_bytes(CLEAN.encode() + row)
    message = refusal(cli("run", PROCEDURE, "run.jsonl"))
    assert message.startswith("run.jsonl:3: ")
    assert cause in message


def test_too_many_lines_are_refused(cli):
    Path("run.jsonl").write_text(CLEAN * MOST_LINES)
    assert "split it into runs" in refusal(cli("run", PROCEDURE, "run.jsonl"))


def test_events_never_replace_a_trace(cli, trace):
    other = trace(STEPS, "other.jsonl")
    before = other.read_bytes()
    assert "is not a file of events" in refusal(cli("run", PROCEDURE, trace(STEPS), "--events", other))
    assert other.read_bytes() == before


def test_standard_input_takes_json_and_plain_lines(trace):
    first, *_ = trace(STEPS).read_text().splitlines()
    typed = "\n".join([first, *(RETOLD[step] for step in edited(wheel=[], thorns=[]))])
    done = subprocess.run([*COMMAND, "run", PROCEDURE, "-", "--json"], input=typed, text=True, capture_output=True)
    report = json.loads(done.stdout)
    assert (report["status"], finding_ids(report)) == ("finished", ["deletion:thorns"])


def test_each_line_is_followed_as_it_is_written_and_ctrl_c_accuses_nobody(trace):
    rows = trace(STEPS).read_text().splitlines(keepends=True)
    command = [*COMMAND, "run", PROCEDURE, "-", "--json", "--events", "events.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        for count, row in enumerate(rows[:3], 1):
            process.stdin.write(row)
            wait_until(lambda count=count: len(events_in("events.jsonl", "belief")) == count)
        process.send_signal(signal.SIGINT)
        process.wait(PATIENCE)
        report = json.loads(process.stdout.read())
    assert (report["status"], report["findings"], steps_seen(report)) == ("interrupted", [], STEPS[:3])
