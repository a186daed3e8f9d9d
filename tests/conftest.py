import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from stepwatch.storage import Store
from stepwatch.tools.cli import main

os.environ.setdefault("STEPWATCH_BACKEND", "cpu")  # tests/gpu chooses for itself
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command in a scratch folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "runs.db") as store:
        yield store


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("STEPWATCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real data: set STEPWATCH_DATA")
    return folder
