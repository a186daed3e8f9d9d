"""The `stepwatch` command. Each subcommand lives in the module of its name, and imports heavy things late."""

from __future__ import annotations

import importlib
import pkgutil
from typing import Any

import click

from stepwatch.protocols.errors import StepwatchError
from stepwatch.tools.cli import commands


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{commands.__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StepwatchError as error:
            raise _failure(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:  # such as a full disk behind standard output
            raise _failure(str(error)) from error


def _failure(message: str) -> click.ClickException:
    from stepwatch.protocols.display import printable

    return click.ClickException(printable(message))


@click.group(cls=Commands)
@click.version_option(package_name="stepwatch")
def main() -> None:
    """Follow a procedure on camera, live, and debrief it afterwards."""
