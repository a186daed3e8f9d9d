import json

import pytest

from tests.advice.scripted import checked_world
from tests.audit.scripted import make_demonstrations
from tests.vlm.conftest import vlm  # noqa: F401


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return checked_world(tmp_path_factory.mktemp("world"))


@pytest.fixture(scope="session")
def shown(world):
    """The command's arguments: a procedure, and its demonstrations."""
    return [world.procedure, *make_demonstrations(world.folder)]


@pytest.fixture
def using(monkeypatch):
    return lambda model: monkeypatch.setattr("stepwatch.engines.vlm.load_vlm", lambda name: model)


@pytest.fixture
def audit(cli, using):
    """The command's JSON, with `figure(row, column)` to look one up."""

    def audit(model, *arguments):
        using(model)
        result = cli("audit", *arguments, "--json")
        assert result.exit_code == 0, result.stderr
        found = json.loads(result.stdout)
        figures = [figure for part in found["parts"] for figure in part["figures"]]
        assert all(0 <= each["low"] <= each["value"] + 1e-9 <= each["high"] + 2e-9 for each in figures)

        def figure(row, column, table=""):
            (one,) = [f for f in figures if (f["row"], f["column"]) == (row, column) and f["table"].startswith(table)]
            return one

        return found | {"figure": figure, "value": lambda *key: figure(*key)["value"]}

    return audit
