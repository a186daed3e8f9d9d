"""What the encoder would see of a picture."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from stepwatch.engines.encoders.catalog import image_spec_of
from stepwatch.engines.encoders.resizing import square_of
from stepwatch.engines.model import Area
from stepwatch.pipelines.capture.sampling import fitted_size
from stepwatch.pipelines.sources.video import DEFAULT_ENCODER, Eye
from stepwatch.pipelines.teaching.frames import LONE_ENCODER
from stepwatch.pipelines.teaching.looks import sight_of
from stepwatch.pipelines.teaching.options import Options
from stepwatch.storage.demonstrations import Demonstration


def checked_area(area: Sequence[float]) -> Area:
    return Area(*Options(area=area).area)


def encoder_for(shown: Sequence[Demonstration]) -> str:
    """The one that a teaching from these would use."""
    for each in shown:
        if each.origin != "video" and each.file.is_file() and (sight := sight_of(each.file)):
            return sight.encoder
    return LONE_ENCODER if len(shown) == 1 else DEFAULT_ENCODER


def preview(pixels: np.ndarray, encoder: str, area: Area) -> bytes:
    """A PNG of the encoder's input. As in a run, the frame is first shrunk to what the area needs."""
    picture, png = Image.fromarray(pixels), io.BytesIO()
    frame = picture.resize(fitted_size(*picture.size, 1, Eye(encoder, area).frame_side), Image.Resampling.BILINEAR)
    Image.fromarray(square_of(np.asarray(frame), area, image_spec_of(encoder).size)).save(png, "PNG")
    return png.getvalue()
