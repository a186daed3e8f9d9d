"""`stepwatch ui`: the browser's pages, on a database and with no station."""

from __future__ import annotations

import signal
import threading
from contextlib import suppress
from pathlib import Path

import click

from stepwatch.tools.cli.options import database_option, keys_option, vlm_options


@click.command("ui")
@database_option
@click.option("--listen", default="5594", show_default=True, metavar="[HOST:]PORT", help="Where the pages are served.")
@keys_option("The pages then ask for its token. Needed beyond this machine.")
@vlm_options
def command(db: Path, listen: str, keys: str | None, vlm: bool | str) -> None:
    """Serve the pages for teaching, debriefs, review and history, until Ctrl-C."""
    from stepwatch.runtime.access import token_for
    from stepwatch.runtime.logs import log_to_stderr
    from stepwatch.runtime.web.app import serving

    log_to_stderr()
    folder = None if keys is None else Path(keys)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(db, listen, token_for(listen, folder, here_too=True), vlm=vlm) as server:
        click.echo(f"Open {server.address} in a browser. Ctrl-C stops it.")
        threading.Event().wait()
