"""The log-mel spectrogram that Whisper was trained on."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
WINDOW = 400
HOP = 160
BANDS = 80
RANGE_DECADES = 8


def spectrogram(samples: NDArray[np.float32], seconds: int) -> NDArray[np.float32]:
    """[BANDS, 100 * seconds], of `samples` followed by silence."""
    padded = np.pad(np.pad(samples, (0, seconds * SAMPLE_RATE - len(samples))), WINDOW // 2, mode="reflect")
    frames = sliding_window_view(padded, WINDOW)[:-1:HOP] * np.hanning(WINDOW + 1)[:-1]
    power = np.abs(np.fft.rfft(frames)) ** 2
    decades = np.log10(np.maximum(_mel_filters() @ power.T, 1e-10))
    return ((np.maximum(decades, decades.max() - RANGE_DECADES) + 4) / 4).astype(np.float32)


@cache
def _mel_filters() -> NDArray[np.float64]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mel) and logarithmic above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / log_step, BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(log_step * (mels - 15)))
    hertz = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
    return np.array([np.interp(hertz, band, [0, 2 / np.ptp(band), 0]) for band in sliding_window_view(edges, 3)])
