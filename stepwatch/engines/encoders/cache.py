"""Where prepared encoders are kept. A graph's folder appears whole or not at all, and is checked at every load."""

from __future__ import annotations

import fcntl
import hashlib
import os
import pkgutil
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from stepwatch.engines.encoders.catalog import spec_of
from stepwatch.engines.encoders.catalog.spec import EncoderSpec
from stepwatch.protocols.errors import EncoderError

GRAPH_FORMAT = 2  # Raise it whenever the builders' output changes, so that older graphs are built again.
CHECKSUM_FILE = "SHA256SUMS"


def cache_folder() -> Path:
    """The root of everything that stepwatch can fetch or compute again. It may not exist yet."""
    return Path(os.environ.get("STEPWATCH_CACHE") or platformdirs.user_cache_dir("stepwatch")).expanduser()


def is_prepared(name: str) -> bool:
    spec = spec_of(name)
    return all(graph_folder(spec, graph).is_dir() for graph in spec.default_graphs)


def disk_bytes(name: str) -> int:
    paths = _encoder_folder(spec_of(name)).rglob("*")
    return sum(path.lstat().st_size for path in paths if path.is_file())


def prepare(name: str) -> None:
    """Downloads the checkpoint and builds the default graphs. After this, no precision needs the network."""
    spec = spec_of(name)
    for graph in spec.default_graphs:
        prepared_graph(spec, graph)


def remove(name: str) -> int:
    """Deletes an encoder's graphs and download. Returns the bytes freed."""
    spec = spec_of(name)
    with _file_errors("remove", spec), exclusive(spec):
        freed = disk_bytes(name)
        if _encoder_folder(spec).exists():
            shutil.rmtree(_encoder_folder(spec))
    return freed


def prepared_graph(spec: EncoderSpec, graph: str) -> Path:
    """The path of an intact graph, which is built first if need be."""
    folder = graph_folder(spec, graph)
    with _file_errors("prepare", spec):
        if not folder.is_dir():
            with exclusive(spec):
                if not folder.is_dir():  # Another process may have built it while we waited.
                    _build(spec, graph, folder)
        recorded = folder / CHECKSUM_FILE
        if not recorded.is_file() or recorded.read_bytes() != _checksums(folder):
            raise _damaged(spec, folder)
    return folder / spec.graph_file


def download_folder(spec: EncoderSpec) -> Path:
    return _encoder_folder(spec) / spec.revision / "download"


def checkpoint_folder(spec: EncoderSpec) -> Path:
    """The folder of the publisher's intact files, which are downloaded first if need be."""
    folder = download_folder(spec)
    for file, expected in spec.sha256_by_file.items():
        if not (folder / file).is_file():
            from stepwatch.engines.encoders.download import download

            say(f"Preparing {spec.name}: downloading {file} from {spec.repository}")
            download(spec, file, folder)
        if sha256_of(folder / file) != expected:
            raise _damaged(spec, folder / file)
    return folder


def _build(spec: EncoderSpec, graph: str, folder: Path) -> None:
    checkpoint = checkpoint_folder(spec)
    say(f"Preparing {spec.name}: building {graph}")
    staging = folder.with_name("staging")
    shutil.rmtree(staging, ignore_errors=True)  # Left by a process that was killed.
    staging.mkdir()
    pkgutil.resolve_name(spec.writer)(spec, graph, checkpoint, staging / spec.graph_file)
    (staging / CHECKSUM_FILE).write_bytes(_checksums(staging))
    for path in staging.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())  # Or a power cut could keep the rename and lose the contents.
    for superseded in list(folder.parent.glob(f"{graph}-v*")):
        shutil.rmtree(superseded)
    staging.rename(folder)


def _encoder_folder(spec: EncoderSpec) -> Path:
    """Encoders that are cut from one checkpoint share the folder of the one that keeps all of it."""
    return cache_folder() / "encoders" / (spec.cut_from or spec.name)


def graph_folder(spec: EncoderSpec, graph: str) -> Path:
    return _encoder_folder(spec) / spec.revision / f"{graph}-v{GRAPH_FORMAT}"


@contextmanager
def exclusive(spec: EncoderSpec) -> Iterator[None]:
    # The lock lies beside the encoder's folder, so that removing the folder leaves it in force.
    path = Path(f"{_encoder_folder(spec)}.lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for another process that is preparing {spec.name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def _file_errors(action: str, spec: EncoderSpec) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EncoderError(
            f"Cannot {action} the encoder {spec.name} in {cache_folder()}: {error.strerror or error}. "
            "STEPWATCH_CACHE chooses another folder."
        ) from error


def _checksums(folder: Path) -> bytes:
    paths = [path for path in sorted(folder.iterdir()) if path.name != CHECKSUM_FILE]
    return "".join(f"{sha256_of(path)}  {path.name}\n" for path in paths).encode()


def sha256_of(path: Path, *, prefix: bytes = b"") -> str:
    digest = hashlib.sha256(prefix)
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _damaged(spec: EncoderSpec, path: Path) -> EncoderError:
    return EncoderError(
        f"The encoder {spec.name} is damaged: {path} does not match its checksum. "
        f"Run `stepwatch models remove {spec.name}`, then try again."
    )


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
