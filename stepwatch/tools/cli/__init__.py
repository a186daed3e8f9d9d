"""The `stepwatch` command. Each subcommand lives in the module of its name, and imports heavy things late."""

from __future__ import annotations

import importlib
from typing import Any

import click

from stepwatch.protocols.errors import StepwatchError
from stepwatch.tools.cli.contents import CONTENTS

LIKENESS = 0.65  # of a mistyped command to the one that is suggested


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for summaries in CONTENTS.values() for name in summaries]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.commands.{cmd_name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for purpose, summaries in CONTENTS.items():
            with formatter.section(purpose):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries.items()])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if (
            args[0] not in self.list_commands(ctx)
            and not ctx.resilient_parsing
            and (meant := self._meant(ctx, args[0]))
        ):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {meant!r}?")
        return super().resolve_command(ctx, args)

    def _meant(self, ctx: click.Context, word: str) -> str | None:
        """It may be a command of a command, as `status` is of `ctl`."""
        from stepwatch.protocols.procedure.problems import nearest

        meanings = {"help": "--help", "version": "--version"}
        for name in self.list_commands(ctx):
            inner = getattr(self.get_command(ctx, name), "commands", ())
            meanings = {each: f"{name} {each}" for each in inner} | meanings | {name: name}
        return meanings.get(nearest(word, meanings, likeness=LIKENESS) or "")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StepwatchError as error:
            raise _failure(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:  # such as a full disk behind standard output
            cause = error.strerror or str(error)
            raise _failure(f"{error.filename}: {cause}" if error.filename else cause) from error


def _failure(message: str) -> click.ClickException:
    from stepwatch.protocols.display import printable

    return click.ClickException(printable(message))


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`stepwatch COMMAND --help` describes one, with its options.",
)
@click.version_option(package_name="stepwatch")
def main() -> None:
    """Follow a procedure on camera, live, and debrief it afterwards."""
