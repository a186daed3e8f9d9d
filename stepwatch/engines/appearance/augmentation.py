"""The same frame as another day might show it. This teaches which differences do not matter."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageEnhance

VARIANTS = {1: 2, 2: 1}  # of each frame, by the number of demonstrations; from three on, they vary enough themselves
LONGEST_SECONDS = 300.0  # a longer demonstration gets none, since each variant costs as much as the frame itself
TURN_DEGREES, SHIFT, ZOOM, BRIGHTNESS = 15.0, 0.13, (0.78, 1.16), (0.7, 1.3)


def vary(square: np.ndarray, random: np.random.Generator) -> np.ndarray:
    side = len(square)
    turn = np.radians(random.uniform(-TURN_DEGREES, TURN_DEGREES))
    matrix = random.uniform(*ZOOM) * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    offset = side * (1 + random.uniform(-SHIFT, SHIFT, 2)) - matrix @ [side / 2, side / 2]
    padded = Image.fromarray(np.pad(square, [(side // 2,) * 2, (side // 2,) * 2, (0, 0)], mode="edge"))
    coefficients = np.column_stack([matrix, offset]).ravel().tolist()
    moved = padded.transform((side, side), Image.Transform.AFFINE, coefficients, Image.Resampling.BICUBIC)
    return np.asarray(ImageEnhance.Brightness(moved).enhance(random.uniform(*BRIGHTNESS)))
