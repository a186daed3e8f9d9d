"""The pictures that the judge is shown."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from stepwatch.protocols.procedure import Procedure
from stepwatch.tools.simulation.suite import SimulationError

LARGEST = 1024, 1024


def read_frames(procedure: Procedure, named: Iterable[tuple[str, Path]]) -> dict[str, np.ndarray]:
    frames = {}
    for step, path in named:
        if step not in procedure.by_id:
            raise SimulationError(f"{path}: the procedure has no step {step!r}; `stepwatch check` lists the ids")
        try:
            with Image.open(path, formats=["JPEG", "PNG"]) as picture:
                picture.thumbnail(LARGEST)
                frames[step] = np.asarray(ImageOps.exif_transpose(picture).convert("RGB"))
        except (OSError, Image.DecompressionBombError) as error:
            raise SimulationError(f"{path}: it cannot be read as a JPEG or PNG picture ({error})") from error
    return frames
