"""What earlier releases stored still opens whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import stepwatch
from stepwatch.engines.model import Area, Pictures, Sight
from stepwatch.engines.model_file import pictures_from_bytes
from stepwatch.pipelines.sources.video import Eye
from tests.commands.harness import printed, query, refusal
from tests.worlds import World, chain

HERE = Path(__file__).parent
RELEASES = sorted(path.stem for path in HERE.glob("*.sql"))
SCHEMAS = {"0.1.0": 1, "0.2.0": 2}

pytestmark = pytest.mark.parametrize("release", RELEASES)


@pytest.fixture
def database(release, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript((HERE / f"{release}.sql").read_text())
    return tmp_path / "old.db"


@pytest.fixture
def expected(release):
    return json.loads((HERE / f"{release}.json").read_text())


def test_every_revision_reads_as_it_did(cli, database, expected):
    for then in expected["reports"]:
        (now,) = printed(cli("report", then["run"], "--revision", then["revision"], "--db", database, "--json"))
        assert {name: now[name] for name in then} == then


def test_one_that_cannot_be_written_can_still_be_read(cli, database, expected, monkeypatch):
    connect, before = sqlite3.connect, database.read_bytes()
    monkeypatch.setattr(sqlite3, "connect", lambda name, **options: connect(name.replace("=rw", "=ro"), **options))
    assert printed(cli("report", "--db", database, "--json"))[0]["segments"] == expected["reports"][-1]["segments"]
    assert "readonly" in refusal(cli("debrief", "last", "--db", database))
    assert database.read_bytes() == before


def test_a_backup_does_not_upgrade(cli, database, release):
    assert cli("backup", "copy.db", "--db", database).exit_code == 0
    assert query("copy.db", "PRAGMA user_version") == query(database, "PRAGMA user_version") == [(SCHEMAS[release],)]


def test_a_run_can_be_debriefed_again_with_its_confirmation(database, expected):
    again, then = stepwatch.debrief("last", db=database).to_dict(), expected["reports"][-1]
    assert again["revision"] == then["revision"] + 1
    assert [again[name] for name in ("verdict", "segments", "findings")] == ["conforms", then["segments"], []]
    assert query(database, "SELECT step, mark FROM marks") == [("fill", "confirm")]


def test_a_taught_model_finds_what_it_found(database, expected, tmp_path):
    world = World(tmp_path, chain("open", "fill", "close"), seconds=3, rate=2, width=12, noise=0.3)
    world.model.write_bytes(query(database, "SELECT content FROM models")[0][0])
    source = world.record("skipped", ["open", "close"], seed=7)
    report = stepwatch.run(world.procedure, source, model=world.model, db=tmp_path / "new.db")
    # A station's run starts its clock at its first frame, so what `run` found is given apart.
    assert report.to_dict()["findings"] == expected.get("findings", expected["reports"][0]["findings"])


def test_every_row_outlives_the_upgrade(database):
    tables = [name for (name,) in query(database, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    before = {table: query(database, f"SELECT * FROM {table}") for table in tables if table != "sqlite_sequence"}
    stepwatch.Store(database).close()
    for table, rows in before.items():
        after = query(database, f"SELECT * FROM {table}")
        assert len(after) == len(rows)
        assert [now[: len(then)] for now, then in zip(after, rows, strict=True)] == rows


def test_neither_its_model_nor_its_run_is_a_demonstration(cli, database, tmp_path):
    world = World(tmp_path, chain("open", "fill", "close"))
    world.model.write_bytes(content := query(database, "SELECT content FROM models")[0][0])
    assert pictures_from_bytes(content) == Pictures()
    teach = "teach", world.procedure, "--db", database, "--out", "new.model"
    assert "holds no demonstrations" in refusal(cli(*teach, world.model))
    assert "before stepwatch 0.3.0" in refusal(cli(*teach, "--run", "last"))


def test_its_encoder_is_still_there(expected):
    sight = Sight(**{**expected["sight"], "area": Area()})
    assert Eye.taught_with(sight).sight() == sight
