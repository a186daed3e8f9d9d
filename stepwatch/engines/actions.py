"""A run's segments as ChronoFix observes them: one embedding of the words, or of the frames, for each."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.chronofix.features import Actions, average_frames
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.debrief.rules import Span
from stepwatch.engines.language import load_sentence_encoder, represent
from stepwatch.protocols.line import Line


def embed_texts(texts: Sequence[str], settings: Settings) -> Floats:
    return load_sentence_encoder().encode([represent(text, settings.representation) for text in texts])


def actions_of_lines(lines: Sequence[Line], settings: Settings) -> Actions:
    spans = np.array([line[:2] for line in lines]).reshape(-1, 2)
    return Actions(spans, text=embed_texts([line.text for line in lines], settings))


def actions_of_frames(
    spans: Sequence[Span], times: Floats, vectors: Floats, lines: Sequence[Line], settings: Settings
) -> Actions:
    """Each span has the words of the lines that overlap it more than any other span."""
    bounds = np.array(spans, float).reshape(-1, 2)
    vision = average_frames(times, vectors, bounds, settings)
    if settings.signal == "vision":
        return Actions(bounds, vision=vision)
    words: list[list[str]] = [[] for _ in spans]
    for start, end, text in lines if spans else ():
        shared = np.minimum(bounds[:, 1], end) - np.maximum(bounds[:, 0], start)
        whole = np.maximum(bounds[:, 1], end) - np.minimum(bounds[:, 0], start)
        words[int((shared / np.maximum(whole, 1e-9)).argmax())].append(text)
    return Actions(bounds, embed_texts([" ".join(own) for own in words], settings), vision)
