"""Small helpers for driving the command and reading what it leaves."""

import json
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from stepwatch.engines.encoders import cache_folder

COMMAND = [sys.executable, "-c", "from stepwatch.tools.cli import main; main()"]
STEPS = ["open", "fill", "close", "wipe"]
PATIENCE = 180  # seconds; only a hang uses them up


def scratch_environment(folder):
    """Variables for a database and an embedding cache of our own, with the encoders that are already prepared."""
    encoders, cache = cache_folder() / "encoders", folder / "cache"
    encoders.mkdir(parents=True, exist_ok=True)
    cache.mkdir()
    (cache / "encoders").symlink_to(encoders.resolve())
    return {"STEPWATCH_CACHE": str(cache), "STEPWATCH_DB": str(folder / "runs.db"), "STEPWATCH_EMBEDDING_CACHE": ""}


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def printed(result):
    """The JSON lines of a command that succeeded."""
    assert result.exit_code == 0, result.output
    return json_lines(result.stdout)


def refusal(result):
    """The one line of a command that failed."""
    assert result.exit_code == 1, result.output
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert result.stderr.startswith("Error: "), result.stderr
    return result.stderr.removeprefix("Error: ").strip()


def finding_ids(report):
    return [finding["id"] for finding in report["findings"]]


def steps_seen(report):
    return [segment["step"] for segment in report["segments"]]


def events_in(path, kind=None):
    """Leaves out a last line that is still being written."""
    text = Path(path).read_text() if Path(path).exists() else ""
    return [event for event in json_lines(text.rpartition("\n")[0]) if kind in (None, event["type"])]


def query(database, sql):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(sql).fetchall()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
