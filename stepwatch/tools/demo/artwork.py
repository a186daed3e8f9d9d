"""The bench, the parts and the hand, drawn once. Lengths are pixels of a 640x360 picture."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIZE = (640, 360)
MAT_CENTRE = (320, 175)
HAND_GRIP = (70, 0)  # the point of the hand's picture that holds a part
SHADOW_MARGIN = 12

_OVERSAMPLING = 3  # Pillow draws no smooth edges


class _Sketch:
    def __init__(self, width: int, height: int) -> None:
        self._size = (width, height)
        self._image = Image.new("RGBA", (width * _OVERSAMPLING, height * _OVERSAMPLING))
        self._draw = ImageDraw.Draw(self._image)

    def box(self, left: float, top: float, right: float, bottom: float, colour: str, radius: float = 0) -> None:
        corners = [round(value * _OVERSAMPLING) for value in (left, top, right, bottom)]
        self._draw.rounded_rectangle(corners, round(radius * _OVERSAMPLING), fill=colour)

    def dot(self, x: float, y: float, radius: float, colour: str) -> None:
        corners = [value * _OVERSAMPLING for value in (x - radius, y - radius, x + radius, y + radius)]
        self._draw.ellipse(corners, fill=colour)

    def stroke(self, start: tuple[float, float], end: tuple[float, float], width: float, colour: str) -> None:
        self._draw.line([value * _OVERSAMPLING for value in (*start, *end)], colour, round(width * _OVERSAMPLING))
        for x, y in (start, end):
            self.dot(x, y, width / 2, colour)

    def finish(self) -> Image.Image:
        return self._image.resize(self._size, Image.Resampling.LANCZOS)


def _tray() -> Image.Image:
    sketch = _Sketch(180, 130)
    sketch.box(0, 0, 180, 130, "#2f6fd0", 14)
    sketch.box(8, 8, 112, 122, "#1d4a94", 8)
    sketch.box(117, 8, 172, 122, "#1d4a94", 8)
    for x in (22, 98):
        for y in (24, 106):
            sketch.dot(x, y, 5, "#6ea2ee")
    for y in (13, 111):
        sketch.box(134, y, 155, y + 6, "#cfd6de", 2)
    return sketch.finish()


def _board() -> Image.Image:
    sketch = _Sketch(96, 106)
    sketch.box(0, 0, 96, 106, "#1fa055", 6)
    for offset in range(0, 35, 7):
        sketch.stroke((14, 34 + offset), (82, 34 + offset), 1.5, "#e6c963")
        sketch.stroke((34 + offset, 18), (34 + offset, 88), 1.5, "#e6c963")
    sketch.box(27, 27, 69, 69, "#1b1d21", 3)
    sketch.dot(34, 34, 2, "#8b9099")
    sketch.box(26, 86, 70, 102, "#d9dde2", 2)
    for x in (10, 86):
        for y in (12, 94):
            sketch.dot(x, y, 5, "#e6c963")
            sketch.dot(x, y, 2.5, "#14532f")
    return sketch.finish()


def _battery() -> Image.Image:
    sketch = _Sketch(48, 104)
    sketch.box(16, 0, 32, 10, "#cfd6de", 3)
    sketch.box(0, 6, 48, 104, "#f2701d", 9)
    sketch.box(0, 72, 48, 104, "#26282d", 9)
    sketch.box(0, 70, 48, 84, "#26282d")
    sketch.stroke((7, 16), (7, 62), 3, "#ffa566")
    for start, end in (((16, 36), (34, 36)), ((25, 27), (25, 45)), ((17, 88), (33, 88))):
        sketch.stroke(start, end, 4, "#ffffff")
    return sketch.finish()


def _lid() -> Image.Image:
    sketch = _Sketch(180, 130)
    sketch.box(0, 0, 180, 130, "#c9ced6", 14)
    sketch.box(4, 4, 176, 126, "#f1f3f6", 11)
    for x in range(48, 136, 12):
        sketch.stroke((x, 100), (x, 116), 4, "#7d8591")
    for x in (15, 165):
        for y in (15, 115):
            sketch.dot(x, y, 5, "#7d8591")
    return sketch.finish()


def _label() -> Image.Image:
    sketch = _Sketch(112, 64)
    sketch.box(0, 0, 112, 64, "#ffd527", 6)
    sketch.box(10, 9, 72, 16, "#26282d", 2)
    sketch.dot(96, 14, 7, "#d93a2b")
    x = 10
    for width in (2, 5, 1, 3, 1, 6, 2, 1, 4, 2, 5, 1, 3, 2, 4):
        sketch.box(x, 27, x + width, 55, "#26282d")
        x += width + 3
    return sketch.finish()


@cache
def hand() -> Image.Image:
    sketch = _Sketch(140, 420)
    fingers = (((48, 85), (42, 26)), ((67, 80), (66, 13)), ((86, 83), (90, 20)), ((101, 92), (113, 43)))
    for grow, colour in ((3, "#b57e5c"), (0, "#e3ad86")):
        for knuckle, tip in (*fingers, ((50, 130), (13, 88))):
            sketch.stroke(knuckle, tip, 18 + grow, colour)
        sketch.stroke((74, 104), (74, 122), 72 + grow, colour)
        sketch.stroke((75, 140), (76, 200), 52 + grow, colour)
    for _, (x, y) in fingers:
        sketch.dot(x, y, 5, "#f5d3bd")
    sketch.box(38, 190, 114, 440, "#7a3b4d", 10)
    sketch.box(42, 180, 110, 200, "#93506a", 6)
    return _with_shadow(sketch.finish())


@cache
def bench() -> Image.Image:
    width, height = SIZE
    noise = np.random.default_rng(0).normal(0, 5, (height // 2, 8)).astype(np.float32)
    grain = np.asarray(Image.fromarray(noise).resize(SIZE, Image.Resampling.BICUBIC))
    wood = Image.fromarray((grain[..., None] + (205, 170, 125)).clip(0, 255).astype(np.uint8))
    sketch = _Sketch(width, height)
    for y in (88, 180, 272):
        sketch.stroke((0, y), (width, y), 1, "#a98557")
    sketch.box(208, 55, 432, 295, "#3b444d", 12)
    for offset in range(20, 220, 20):
        sketch.stroke((210 + offset, 62), (210 + offset, 288), 0.7, "#55616c")
        sketch.stroke((215, 65 + offset), (425, 65 + offset), 0.7, "#55616c")
    mat = sketch.finish()
    wood.paste(mat, mask=mat)
    return wood


def _with_shadow(picture: Image.Image) -> Image.Image:
    size = (picture.width + 2 * SHADOW_MARGIN, picture.height + 2 * SHADOW_MARGIN)
    shadow = Image.new("RGBA", size)
    shadow.paste((0, 0, 0, 100), (SHADOW_MARGIN + 3, SHADOW_MARGIN + 4), picture)
    shadow = shadow.filter(ImageFilter.GaussianBlur(3))
    shadow.alpha_composite(picture, (SHADOW_MARGIN, SHADOW_MARGIN))
    return shadow


@dataclass(frozen=True)
class Part:
    draw: Callable[[], Image.Image]
    home: tuple[int, int]  # where its centre lies at the start
    seat: tuple[int, int]  # where it belongs, from the centre of the box


PARTS = {
    "tray": Part(_tray, home=(104, 90), seat=(0, 0)),
    "board": Part(_board, home=(84, 255), seat=(-30, 0)),
    "battery": Part(_battery, home=(172, 255), seat=(55, 0)),
    "lid": Part(_lid, home=(536, 95), seat=(0, 0)),
    "label": Part(_label, home=(530, 250), seat=(0, -12)),
}


@cache
def part_picture(name: str) -> Image.Image:
    return _with_shadow(PARTS[name].draw())
