"""`stepwatch serve`: a station that runs until it is stopped."""

from __future__ import annotations

import gc
import signal
from pathlib import Path

import click

from stepwatch.protocols.display import printable
from stepwatch.protocols.errors import StationError

SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


@click.command("serve")
@click.argument("file", default="station.toml", type=Path)
@click.option("--check", is_flag=True, help="Check the file, its procedures and its models, and start nothing.")
def command(file: Path, check: bool) -> None:
    """Run the station that FILE describes, until Ctrl-C or SIGTERM.

    `stepwatch init` writes such a file.
    """
    from stepwatch.pipelines.capture import source_name
    from stepwatch.runtime.config_file import read_config
    from stepwatch.runtime.logs import log_to_stderr
    from stepwatch.runtime.station import Station
    from stepwatch.runtime.systemd import notify

    config = read_config(file)
    try:
        station = Station(config)
    except StationError as error:
        raise StationError(f"{file}: {error}") from error
    if check:
        click.echo(printable(f"Station {config.name}, with its runs in {config.database}"))
        for name, repertoire in station.repertoires.items():
            procedures = ", ".join(map(repr, repertoire.setups)) or "only what is switched on in the browser"
            click.echo(printable(f"Camera {name} follows {procedures} on {source_name(config.cameras[name].source)}"))
        door = station.door
        pages = f"are on {door.endpoint.removeprefix('tcp://')}" if door.endpoint else f"are off: {door.why_shut}"
        click.echo(printable(f"Its pages {pages}"))
        keep = config.keep
        kept = "keyframes, evidence and video" if keep.video else "keyframes and evidence"
        click.echo(f"It keeps {kept} for {keep.days:g} days, up to {keep.megabytes:g} MB")
        return
    log_to_stderr()
    signals: list[int] = []

    def stop(number: int, frame: object) -> None:
        """The first signal stops the station in order, and a second at once."""
        signals.append(number)
        signal.signal(number, signal.SIG_DFL)

    for number in SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    with station:
        gc.freeze()  # or a full collection would walk all that was imported, and hold up every camera and page
        station.watch(lambda: bool(signals), notify)
