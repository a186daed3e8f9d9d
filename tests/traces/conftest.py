import json
from pathlib import Path

import pytest

from tests.commands.harness import printed
from tests.traces.bicycle import PROCEDURE, RETOLD


@pytest.fixture(autouse=True)
def _scratch_database(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPWATCH_DB", str(tmp_path / "runs.db"))


@pytest.fixture
def trace(cli):
    """Writes a trace of ten seconds a line. Each entry is a step's id, or the line's own words."""

    def trace(entries, name="run.jsonl"):
        lines = [{"start": 10 * n, "end": 10 * n + 8, "text": RETOLD.get(e, e)} for n, e in enumerate(entries)]
        Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        return Path(name)

    return trace


@pytest.fixture
def debrief(cli, trace):
    def debrief(entries, *options, procedure=PROCEDURE):
        (report,) = printed(cli("run", procedure, trace(entries), "--json", *options))
        return report

    return debrief
