"""What holds for every command: the list of them, slips of the hand, and options that several share."""

import os
import pkgutil
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from stepwatch.tools.cli import commands, main
from stepwatch.tools.cli.options import seed_option
from stepwatch.tools.doctor import machine
from tests.commands.harness import refusal

NAMES = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))


def test_the_help_lists_each_command_once_and_cuts_nothing_short(cli):
    lines = cli("-h").stdout.partition("Getting started:")[2].splitlines()
    assert sorted(line.split()[0] for line in lines if line.startswith("  ") and "`" not in line) == NAMES
    assert not any(line.endswith("...") for line in lines)


def test_the_help_imports_no_command():
    program = (
        "import sys; from stepwatch.tools.cli import main; main(['--help'], standalone_mode=False)\n"
        "assert not [name for name in sys.modules if '.cli.commands' in name or name == 'numpy']"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("tech", "teach"),
        ("reprot", "report"),
        ("Run", "run"),
        ("model", "models"),
        ("improt", "import"),
        ("status", "ctl status"),
        ("prepare", "models prepare"),
        ("version", "--version"),
    ],
)
def test_a_mistyped_command_gets_the_right_one(cli, typed, meant):
    result = cli(typed)
    assert result.exit_code == 2
    assert result.stderr.endswith(f"Did you mean '{meant}'?\n")


def test_a_word_like_no_command_gets_no_guess(cli):
    assert cli("job.yaml").stderr.endswith("No such command 'job.yaml'.\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["report", "--db", "folder"], "folder: it is a folder; a database is a file, such as folder/runs.db"),
        (["models", "import", "folder"], "folder: it is a folder"),
        (["models", "import", "absent.zip"], "absent.zip: no such file"),
        (["demo", "file"], "cannot write in file: it is not a folder"),
        (["keys", "file"], "file: cannot make keys: it is not a folder"),
        (["keys", ""], "cannot make keys: the folder's name is empty"),
        (["bench", "--encoder", "dino"], "Unknown encoder 'dino'. Choose dinov2-quick or dinov2-small or siglip-base."),
    ],
)
def test_a_wrong_name_is_bad_input(cli, tmp_path, words, message):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").write_text("Mine")
    assert refusal(cli(*words)) == message


def test_a_backup_is_not_restored_over_a_folder(cli, follow, world, tmp_path):
    follow(world.correct)
    assert cli("backup", "copy.db").exit_code == 0
    (tmp_path / "folder").mkdir()
    assert "it is a folder" in refusal(cli("restore", "copy.db", "--db", "folder"))
    assert (tmp_path / "folder").is_dir()


def test_an_output_in_a_read_only_folder_is_refused_before_the_work(cli, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # root may write anywhere
    assert refusal(cli("backup", "copy.db")) == "cannot write copy.db: its folder is read-only, or is not yours"


def test_a_clients_keys_in_the_environment_do_not_stop_publishing(follow, world, monkeypatch):
    monkeypatch.setenv("STEPWATCH_KEYS", "absent")
    assert follow(world.correct, "--publish", "ipc://events").exit_code == 0
    assert "absent/station.key_secret" in refusal(
        follow(world.correct, "--publish", "ipc://events", "--keys", "absent")
    )


@pytest.mark.parametrize(("typed", "seed"), [("0", 0), ("7", 7), ("-1", 2**64 - 1)])
def test_any_whole_number_is_a_seed_that_numpy_takes(typed, seed):
    command = click.command()(seed_option(lambda seed: click.echo(seed)))
    assert CliRunner().invoke(command, ["--seed", typed]).stdout == f"{seed}\n"


def test_the_doctor_sees_that_a_database_is_a_folder(tmp_path):
    assert machine.database(tmp_path).status == "problem"


def options_of(command):
    yield from (parameter for parameter in command.params if isinstance(parameter, click.Option))
    for inner in getattr(command, "commands", {}).values():
        yield from options_of(inner)


@pytest.mark.parametrize("name", ["--db", "--keys", "--seed", "--model", "--count", "--budget", "--vlm-model", "--run"])
def test_an_option_is_spelled_alike_in_every_command(name):
    options = [option for each in NAMES for option in options_of(main.get_command(click.Context(main), each))]
    assert len({option.metavar for option in options if name in option.opts}) == 1
