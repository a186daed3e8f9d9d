"""Each camera's newest frame as a JPEG, made by the first request that wants it and shared with the others."""

from __future__ import annotations

import io
import threading
import zlib
from typing import NamedTuple

import numpy as np
from PIL import Image

LARGEST_SIDE, QUALITY = 1280, 80


class Picture(NamedTuple):
    pixels: np.ndarray
    jpeg: bytes
    tag: str


class Pictures:
    def __init__(self) -> None:
        self._newest: dict[str, Picture] = {}
        self._lock = threading.Lock()

    def of(self, camera: str, pixels: np.ndarray) -> Picture:
        with self._lock:
            if (newest := self._newest.get(camera)) is None or newest.pixels is not pixels:
                image, file = Image.fromarray(pixels), io.BytesIO()
                image.thumbnail((LARGEST_SIDE, LARGEST_SIDE))
                image.save(file, "JPEG", quality=QUALITY)
                jpeg = file.getvalue()
                newest = self._newest[camera] = Picture(pixels, jpeg, f'"{zlib.crc32(jpeg):x}"')
            return newest
