import shutil
from pathlib import Path

import pytest

from tests.commands.harness import finding_ids, printed, query, refusal


@pytest.fixture
def first(cli, world):
    """The report of a run whose procedure, source and model are gone."""
    procedure, source, model = (shutil.copy(path, ".") for path in (world.procedure, world.skipped, world.model))
    (report,) = printed(cli("run", procedure, source, "--model", model, "--json"))
    for path in procedure, source, model:
        Path(path).unlink()
    return report


def test_a_new_revision_needs_only_the_database(cli, first):
    (second,) = printed(cli("debrief", first["run"], "--json"))
    assert finding_ids(second) == ["deletion:fill"]
    assert second == {**first, "revision": 2}
    assert printed(cli("report", "last", "--json")) == [second]
    assert printed(cli("report", "last", "--revision", 1, "--json")) == [first]


def test_a_confirmed_step_is_no_longer_skipped(cli, first):
    (confirmed,) = printed(cli("debrief", "last", "--confirm", "fill", "--json"))
    assert (confirmed["verdict"], confirmed["notes"]) == ("conforms", ["Confirmed as done: fill."])
    assert printed(cli("debrief", "last", "--json")) == [{**confirmed, "revision": 3}]


def test_one_unknown_step_confirms_none(cli, first):
    assert "no step 'wip'" in refusal(cli("debrief", "last", "--confirm", "fill", "--confirm", "wip"))
    assert query("runs.db", "SELECT * FROM confirmations") == []


def test_an_unknown_run(cli, first):
    assert "no run 'nothing'" in refusal(cli("debrief", "nothing"))
