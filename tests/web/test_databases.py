# ruff: noqa: F811
"""The pages on databases that are old, read-only, full or replaced."""

import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from stepwatch.storage import Store
from stepwatch.storage.backups import back_up, is_backup, restore
from tests.commands.harness import COMMAND, PATIENCE, query
from tests.released.test_opening import HERE, RELEASES
from tests.web.debriefs import add_run, begin, store  # noqa: F401

DISMISSAL = {"finding": "deletion:fill", "decision": "dismissed"}


@pytest.mark.parametrize("writable", [True, False])
@pytest.mark.parametrize("release", RELEASES)
def test_every_page_shows_an_earlier_releases_database(serve, tmp_path, monkeypatch, release, writable):
    with closing(sqlite3.connect(database := tmp_path / "old.db")) as connection:
        connection.executescript((HERE / f"{release}.sql").read_text())
    connect, before = sqlite3.connect, database.read_bytes()
    stored = query(database, "SELECT id FROM runs")
    if not writable:
        monkeypatch.setattr(sqlite3, "connect", lambda name, **options: connect(name.replace("=rw", "=ro"), **options))
    client = serve(database)
    runs = [each["run"] for each in client.get("/api/runs").json()["runs"]]
    assert len(runs) == len(stored) > 0
    paths = ["/history", "/compare", "/teach", "/api/history/csv"]
    paths += [path for run in runs for path in (f"/runs/{run}?revision=1", f"/api/runs/{run}/report.html")]
    assert {path: client.get(path).status_code for path in paths} == dict.fromkeys(paths, 200)
    assert all(step["usual_seconds"] for step in client.get("/api/runs/last").json()["steps"])
    saved = client.post("/api/runs/last/reviews", json=DISMISSAL | {"revision": 1})
    assert (saved.status_code, database.read_bytes() == before) == ((200, False) if writable else (503, True))


def test_looking_at_a_backup_leaves_it_one(serve, store, tmp_path):
    add_run(store)
    back_up(store.path, copy := tmp_path / "copy.db")
    assert serve(copy).get("/runs/r1").status_code == 200
    assert is_backup(copy)


def test_after_a_restore_no_review_goes_to_the_database_that_was_set_aside(serve, tmp_path):
    with Store(database := tmp_path / "runs.db") as store:
        add_run(store)
    client = serve(database)
    back_up(database, copy := tmp_path / "copy.db")
    earlier = restore(copy, database)
    for answer in client.post("/api/runs/r1/reviews", json=DISMISSAL), client.get("/history"):
        assert (answer.status_code, "has been restored" in answer.text) == (409, True)
    assert query(earlier, "SELECT * FROM reviews") == []


def test_ui_stops_in_order_on_sigterm_and_its_task_with_it(tmp_path):
    with Store(database := tmp_path / "runs.db") as store:
        begin(store)
    command = [*COMMAND, "ui", "--db", database, "--listen", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        address = process.stdout.readline().split()[1]
        assert httpx2.post(f"{address}api/runs/r1/debrief", timeout=PATIENCE, trust_env=False).status_code == 202
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=PATIENCE)  # its task shares standard error, so this waits for that too
    assert (process.returncode, Path(f"{database}-wal").exists()) == (0, False)
