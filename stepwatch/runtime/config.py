"""What a station's TOML file may say. `config_file.py` reads it, and docs/station.md lists every key."""

from __future__ import annotations

import os
import socket
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    model_validator,
)

from stepwatch.pipelines.capture import is_video_file
from stepwatch.protocols.errors import StationError, WireError
from stepwatch.protocols.wire.endpoints import full_endpoint
from stepwatch.runtime.mqtt.topics import Topics
from stepwatch.storage import default_database

MOST_CAMERAS, MOST_PROCEDURES = 64, 64
LONGEST_NAME = 64
HALF_A_DAY = 12 * 3600
DEFAULT_WEB = full_endpoint(5593)


def _beside_the_file(path: str | Path, info: ValidationInfo) -> Path:
    if not str(path).strip() or Path(path) == Path() or "\0" in str(path):
        raise ValueError("it must name a file or a folder")
    try:
        return (info.context or {}).get("folder", Path()) / Path(path).expanduser()
    except RuntimeError:
        raise ValueError("there is no such user, and so no home folder for ~") from None


def _source(source: str, info: ValidationInfo) -> str:
    source = source.strip()
    if not is_video_file(source):
        return source
    if "@" in source and ":" in source.partition("@")[0]:  # taken for a file, it would be shown with its password
        raise ValueError("a camera's address begins with rtsp://")
    return str(_beside_the_file(source, info))


def _endpoint(endpoint: str) -> str:
    try:
        return full_endpoint(endpoint.strip())
    except WireError as error:
        raise ValueError(str(error)) from None


def _web(choice: object) -> str | None:
    if str(choice).strip().lower() in ("true", "false") and not isinstance(choice, bool):
        raise ValueError("write true or false with no quotes")
    return None if choice is False else DEFAULT_WEB if choice is True else _endpoint(str(choice))


def _name(name: str) -> str:
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or "/" in name or name != name.strip():
        raise ValueError(f"a name is 1 to {LONGEST_NAME} printable characters, with no / and no space at an end")
    return name


def _host(host: str) -> str:
    host = host.strip()
    if not host or "/" in host or "@" in host or host.count(":") == 1:  # a URL would be logged with its password
        raise ValueError("give only the broker's name or address; `port`, `tls`, `username` and `password` are keys")
    return host


def _prefix(prefix: str) -> str:
    try:
        return Topics(prefix, "").root.removesuffix("/")
    except StationError as error:
        raise ValueError(str(error)) from None


def _vlm(choice: bool | str, info: ValidationInfo) -> bool | str:
    """A name stays a name, unless a file or a folder of that name lies beside the station's file."""
    if isinstance(choice, bool):
        return choice
    if choice.strip().lower() in ("", "true", "false"):
        raise ValueError("write true or false with no quotes, or a model's name in quotes")
    paths = [_beside_the_file(part.strip(), info) for part in choice.split(",")]
    return ",".join(map(str, paths)) if all(map(os.path.exists, paths)) else choice


Place = Annotated[Path, AfterValidator(_beside_the_file)]
Name = Annotated[str, AfterValidator(_name)]
Endpoint = Annotated[str, AfterValidator(_endpoint)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, coerce_numbers_to_str=True)


class Taught(Table):
    procedure: Place = Field(description="The procedure's file.")
    model: Place = Field(description="Its model, from `stepwatch teach`.")


class CameraConfig(Table):
    source: Annotated[str, AfterValidator(_source)] = Field(
        repr=False, description="`rtsp://...`, `/dev/videoN`, `csi://N`, `gst:DESCRIPTION`, or a video or .npz file."
    )
    procedure: Place | None = Field(default=None, description="The procedure's file.")
    model: Place | None = Field(default=None, description="Its model, from `stepwatch teach`.")
    procedures: list[Taught] = Field(
        default=[], max_length=MOST_PROCEDURES, description="Several procedures, each with its `procedure` and `model`."
    )
    automatic: bool = Field(
        default=True, description="Whether runs begin and end by themselves, and not only by command."
    )
    idle_seconds: float | None = Field(
        default=None, gt=0, le=HALF_A_DAY, description="Idleness that ends a run. Without it, the taught times decide."
    )
    outage_seconds: float = Field(
        default=120,
        ge=1,
        le=HALF_A_DAY,
        description="Time without pictures, or paused, after which a run is interrupted.",
    )
    timeout_seconds: float = Field(
        default=10, ge=1, le=300, description="Silence after which the camera is connected anew."
    )
    shadow: bool | None = Field(default=None, description="Shadow mode for this camera. Without it, the station's.")
    paced: bool = Field(default=True, description="For a file: play it at a camera's pace, and not as fast as it goes.")
    loop: bool = Field(default=False, description="For a file: play it again and again.")

    @model_validator(mode="after")
    def _is_whole(self) -> CameraConfig:
        if self.procedures and (self.procedure or self.model):
            raise ValueError("give either `procedure` and `model`, or `procedures`, and not both")
        if self.model and not self.procedure:
            raise ValueError("`procedure` is missing: the file of the procedure that this camera follows")
        if self.procedure and not self.model:
            raise ValueError("`model` is missing: `stepwatch teach` makes one")
        if not is_video_file(self.source) and (self.loop or not self.paced):
            raise ValueError("`loop` and `paced` are for a file, and the source is a camera")
        return self

    @property
    def taught(self) -> list[Taught]:
        return [Taught.model_construct(procedure=self.procedure, model=self.model)] if self.model else self.procedures


class ListenConfig(Table):
    publish: Endpoint = Field(default=full_endpoint(5590), description="Where events are published.")
    control: Endpoint = Field(default=full_endpoint(5591), description="Where commands are taken.")
    metrics: Endpoint = Field(default=full_endpoint(5592), description="Where `/metrics` and `/health` are served.")
    web: Annotated[str | None, BeforeValidator(_web)] = Field(
        default=DEFAULT_WEB, description="Where the pages are served, or `false` for nowhere."
    )
    keys: Place | None = Field(
        default=None, description="The folder of keys, without which only this machine is served."
    )


class MqttConfig(Table):
    host: Annotated[str, AfterValidator(_host)] = Field(description="The broker.")
    port: int | None = Field(
        default=None, ge=1, le=65535, description="Its port. Without it, 1883, or 8883 with `tls`."
    )
    prefix: Annotated[str, AfterValidator(_prefix)] = Field(
        default="stepwatch", description="What every topic begins with."
    )
    username: str | None = Field(default=None, description="For the broker.")
    password: SecretStr | None = Field(default=None, description="For the broker.")
    tls: bool = Field(default=False, description="Whether to connect with TLS.")
    ca_file: Place | None = Field(
        default=None, description="The certificate authority to trust, in place of the system's."
    )


class KeepConfig(Table):
    megabytes: float = Field(
        default=2000, ge=1, le=1e8, description="The cap on keyframes, per-frame evidence and video."
    )
    days: float = Field(default=30, gt=0, le=36500, description="The age at which they are deleted. Reports never are.")
    video: bool = Field(default=False, description="Whether to keep each run's video.")


class StationConfig(Table):
    name: Name = Field(default_factory=socket.gethostname, description="The station's name in events and reports.")
    database: Place = Field(default_factory=default_database, description="The database of runs.")
    shadow: bool = Field(default=False, description="Record and debrief, but warn nobody.")
    precision: Literal["int8", "fp32"] | None = Field(default=None, description="Of the image encoder.")
    vlm: Annotated[bool | str, AfterValidator(_vlm)] = Field(
        default=False, description="Whether a vision-language model answers steps' checks, or its name."
    )
    vlm_seconds: float = Field(default=30, ge=0, le=1800, description="How long a report may wait for its answers.")
    cameras: dict[Name, CameraConfig] = Field(
        min_length=1, max_length=MOST_CAMERAS, description="A table for each camera, such as `[cameras.left]`."
    )
    listen: ListenConfig = ListenConfig()
    mqtt: MqttConfig | None = None
    keep: KeepConfig = KeepConfig()
