"""Carries the publishers' files to a machine with no network, in a zip archive."""

from __future__ import annotations

import shutil
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

from stepwatch.engines.encoders.cache import checkpoint_folder, download_folder, sha256_of
from stepwatch.engines.encoders.catalog import ENCODERS, spec_of
from stepwatch.engines.encoders.catalog.spec import EncoderSpec
from stepwatch.protocols.errors import EncoderError
from stepwatch.protocols.replacing import replacing

MARK = b"stepwatch models\n"  # the archive's comment; the models' names follow


def export_models(names: Iterable[str], path: Path) -> None:
    """Each file goes in once, under its checksum."""
    specs = [spec_of(name) for name in names]
    files = {
        digest: folder / file
        for spec in specs
        for folder in [checkpoint_folder(spec)]
        for file, digest in spec.sha256_by_file.items()
    }
    with replacing(path) as draft, ZipFile(draft, "w", strict_timestamps=False) as archive:
        archive.comment = MARK + " ".join(spec.name for spec in specs).encode()
        for digest, file in files.items():
            archive.write(file, digest)


def is_export(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return archive.comment.startswith(MARK)


def import_models(path: Path) -> Iterator[str]:
    """Yields each model's name once its files are in place. Only files with the pinned checksums are taken."""
    if not path.is_file():
        raise EncoderError(f"{path}: {'it is a folder' if path.is_dir() else 'no such file'}")
    try:
        if not is_export(path):
            raise EncoderError(f"{path} was not made by `stepwatch models export`, or it is cut short.")
        with ZipFile(path) as archive:
            for name in archive.comment.removeprefix(MARK).decode(errors="replace").split():
                if name not in ENCODERS or not set(ENCODERS[name].sha256_by_file.values()) <= set(archive.namelist()):
                    raise EncoderError(
                        f"{path} holds {name!r} for another release of stepwatch; export it with this one."
                    )
                _unpack(archive, ENCODERS[name])
                yield name
    except (BadZipFile, zlib.error) as error:
        raise EncoderError(f"{path} is damaged: {error}") from error


def _unpack(archive: ZipFile, spec: EncoderSpec) -> None:
    for file, digest in spec.sha256_by_file.items():
        target = download_folder(spec) / file
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft, archive.open(digest) as packed:
            with draft.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            if sha256_of(draft) != digest:
                raise BadZipFile(f"{file} of {spec.name} does not match its checksum")
