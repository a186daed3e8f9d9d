"""What the pictures share."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable
from typing import TypeVar

from matplotlib import style
from matplotlib.figure import Figure

from stepwatch.protocols.display import printable

Subject = TypeVar("Subject")

# Told apart with any kind of colour vision.
GREY, BLUE, SKY, RED, ORANGE = "#555555", "#0072b2", "#8fcdf0", "#d55e00", "#e69f00"
STYLE = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
NO_STEP = "(no step)"
DOTS_PER_INCH = 110


def png(draw: Callable[[Figure, Subject], None], subject: Subject) -> bytes:
    """Draws with Agg, whatever the user's own matplotlib settings are."""
    picture = io.BytesIO()
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # shown as boxes
        figure = Figure(layout="constrained")
        draw(figure, subject)
        figure.savefig(picture, format="png", dpi=DOTS_PER_INCH, backend="agg")
    return picture.getvalue()


def caption(words: str, longest: int = 28) -> str:
    words = printable(words)
    return words if len(words) <= longest else f"{words[: longest - 1]}…"
