"""What is kept for one graph, GPU and TensorRT version. A file is read back whole and intact, or not at all."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stepwatch.engines.encoders.cache import CHECKSUM_FILE
from stepwatch.engines.encoders.gpu.kernel import SOURCE
from stepwatch.protocols.replacing import replacing

ENGINE_FORMAT = 1  # Raise it whenever the rewriting, the build's settings or the check change.
DIGEST_BYTES = 32
DEATHS_ALLOWED = 2


class EngineStore:
    """It lies in the encoder's folder, so `stepwatch models remove` deletes it. Write under the encoder's lock."""

    def __init__(self, graph: Path, gpu_name: str, architecture: int, tensorrt_version: str) -> None:
        recipe = graph.with_name(CHECKSUM_FILE).read_bytes() + SOURCE.read_bytes() + str(ENGINE_FORMAT).encode()
        name = f"{gpu_name} sm{architecture} {tensorrt_version} {hashlib.sha256(recipe).hexdigest()[:12]}"
        self.folder = graph.parents[1] / "tensorrt" / re.sub(r"[^a-z0-9.]+", "-", name.lower())

    def read(self, name: str) -> bytes | None:
        try:
            stored = (self.folder / name).read_bytes()
        except FileNotFoundError:
            return None
        content = stored[DIGEST_BYTES:]
        return content if hashlib.sha256(content).digest() == stored[:DIGEST_BYTES] else None

    def write(self, name: str, content: bytes) -> bytes:
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.folder / name) as draft, draft.open("wb") as file:
            file.writelines([hashlib.sha256(content).digest(), content])
        return content

    def delete(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def refusal(self, precision: str) -> str | None:
        if reason := self.read(f"{precision}.refused"):
            return reason.decode()
        return None

    def refuse(self, precision: str, reason: str) -> None:
        self.write(f"{precision}.refused", reason.encode())

    @contextmanager
    def attempt(self, precision: str) -> Iterator[bool]:
        """Yields whether to go on. Attempts that kill their process are counted, or a service would loop."""
        deaths = self.read(name := f"{precision}.attempts") or b""
        self.write(name, deaths + b"x")
        try:
            yield len(deaths) < DEATHS_ALLOWED
        finally:
            self.delete(name)
