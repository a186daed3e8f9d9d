"""A folder of CURVE keys, as ZeroMQ certificates: ROLE.key is public, and ROLE.key_secret holds both halves."""

from __future__ import annotations

import os
import secrets
import stat
from pathlib import Path

import zmq
import zmq.auth
from zmq.utils import z85

from stepwatch.protocols.errors import WireError

STATION, LISTENER, COMMANDER = "station", "listener", "commander"
KEY_CHARACTERS = 40

Folder = str | os.PathLike[str]


def make_keys(folder: Folder) -> list[Path]:
    """Makes each role's keys and the HTTP token, unless it has a file already. Returns the new files."""
    if folder == "":  # as from a shell variable that is not set
        raise WireError("cannot make keys: the folder's name is empty")
    folder = Path(folder)
    if folder.is_file():
        raise WireError(f"{folder}: cannot make keys: it is not a folder")
    texts = {"token": f"{secrets.token_urlsafe(32)}\n"} if not os.path.lexists(folder / "token") else {}
    for role in (STATION, LISTENER, COMMANDER):
        if not any(os.path.lexists(folder / f"{role}.{ending}") for ending in ("key", "key_secret")):
            public, secret = (key.decode() for key in zmq.curve_keypair())
            certificate = f'metadata\ncurve\n    public-key = "{public}"\n'
            texts[f"{role}.key_secret"] = f'{certificate}    secret-key = "{secret}"\n'
            texts[f"{role}.key"] = certificate
    made: list[Path] = []
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, text in texts.items():
            with os.fdopen(os.open(folder / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                made.append(folder / name)
                file.write(text)
    except OSError as error:
        for path in made:  # half a pair would block the next try
            path.unlink()
        raise WireError(f"{folder}: cannot make keys: {error.strerror}") from error
    return made


def own_keys(folder: Folder, *roles: str) -> tuple[bytes, bytes]:
    """The public and secret key of the first of these roles that the folder has."""
    paths = [Path(folder, f"{role}.key_secret") for role in roles]
    path = next(filter(os.path.exists, paths), paths[0])
    public, secret = _certificate(path)
    if secret is None:
        raise WireError(f"{path}: it holds no secret key")
    if path.stat().st_mode & stat.S_IRWXO:
        raise WireError(f"{path}: every user may read this secret key; make it private with `chmod 600`")
    return public, secret


def station_key(folder: Folder) -> bytes:
    return _certificate(Path(folder, f"{STATION}.key"))[0]


def admitted(folder: Folder) -> dict[str, str]:
    """The role of each public key in listener*.key and commander*.key."""
    roles = {
        _certificate(path)[0].decode(): role
        for role in (COMMANDER, LISTENER)  # a key that is listed as both gets the lesser right
        for path in Path(folder).glob(f"{role}*.key")
    }
    if not roles:
        raise WireError(f"{folder}: no {LISTENER}*.key or {COMMANDER}*.key, so that nobody could connect")
    return roles


def _certificate(path: Path) -> tuple[bytes, bytes | None]:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a folder that we may not enter)
        raise WireError(f"{path}: no such key, or its folder is not yours; `stepwatch keys DIR` makes keys")
    try:
        public, secret = zmq.auth.load_certificate(path)
    except OSError as error:
        raise WireError(f"{path}: cannot read the key: {error.strerror}") from error
    except (ValueError, IndexError):
        public, secret = b"", None
    if not all(len(key) == KEY_CHARACTERS and set(key) <= set(z85.Z85CHARS) for key in (public, secret or public)):
        raise WireError(f"{path}: not a CURVE certificate, as `stepwatch keys` makes them")
    return public, secret
