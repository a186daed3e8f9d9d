import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from stepwatch.tools.cli import main
from tests.commands.harness import COMMAND, STEPS, scratch_environment
from tests.worlds import PAUSE, World, chain


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in scratch_environment(tmp_path).items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """What `stepwatch demo` rendered, taught, stored and printed."""
    scratch = tmp_path_factory.mktemp("demo")
    folder = scratch / "demo"
    runner = CliRunner(env=scratch_environment(scratch))
    result = runner.invoke(main, ["demo", str(folder)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return SimpleNamespace(
        folder=folder, procedure=folder / "procedure.yaml", model=folder / "workbench.model", output=result.stdout
    )


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """Four brief steps, taught on made-up features, with some runs of them."""
    world = World(tmp_path_factory.mktemp("world"), chain(*STEPS), seconds=1.5, rate=8)
    world.teach(STEPS, STEPS, STEPS, pause=0.25)
    world.correct = world.record("correct", STEPS, pause=0.25)
    world.skipped = world.record("skipped", ["open", "close", "wipe"], pause=0.25)
    # Played in real time, it waits after two steps for longer than any test does.
    world.lingering = world.record("lingering", ["open", "fill", (PAUSE, 900)], pause=0.25)
    return world


@pytest.fixture
def follow(cli, world):
    """`stepwatch run --json` on the made-up world."""
    return lambda *arguments: cli("run", world.procedure, "--model", world.model, "--json", *arguments)


@pytest.fixture
def watch(cli, demo):
    """`stepwatch run --json` on the workbench."""
    return lambda *arguments: cli("run", demo.procedure, "--model", demo.model, "--json", *arguments)


@pytest.fixture
def start():
    """Starts the command in a process of its own, which is killed after the test."""
    with ExitStack() as stack:

        def start(*arguments, command=COMMAND, **options):
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = subprocess.Popen([*command, *map(str, arguments)], text=True, **streams | options)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start
