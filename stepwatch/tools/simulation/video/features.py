"""Joins a run from embeddings that were computed elsewhere."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from stepwatch.engines.arrays import Floats, unit_length
from stepwatch.engines.rehearsal.cuts import Cuts, Piece, starts_of
from stepwatch.engines.rehearsal.splicing import span_of, splice
from stepwatch.pipelines.sources.features import read_features
from stepwatch.tools.simulation.suite import Span
from stepwatch.tools.simulation.video.shots import Script


def join_features(script: Script, clips: Mapping[str, Path], folder: Path) -> list[Span]:
    """Returns when each shot's work begins and ends."""
    whole = read_features(script.take.path)
    own = unit_length(whole.vectors)
    centre = own.mean(axis=0)
    times: list[Floats] = []
    vectors: list[Floats] = []
    now = 0.0

    def add(cuts: Cuts, source_times: Floats = whole.times, source: Floats = own) -> None:
        nonlocal now
        if cuts:
            joined = splice(cuts, source_times, source)
            times.append(now + joined.times)
            vectors.append(joined.vectors)
            now += starts_of(cuts)[-1]

    spans = []
    for shot in script.shots:
        add(shot.pause)
        start = now
        if shot.name in clips:
            clip = read_features(str(clips[shot.name]), own.shape[1])
            add([Piece(0, *span_of(clip.times))], clip.times, unit_length(clip.vectors))
        else:
            add(shot.work)
            if shot.stand_in:  # as far from the scene as a step is, and as lively, but in another direction
                vectors[-1] = centre + np.roll(vectors[-1] - centre, len(centre) // 2, axis=1)
        spans.append((round(start, 3), max(round(now, 3), round(start + 0.001, 3))))
    add(script.tail)
    np.savez(folder / script.name, times=np.concatenate(times), features=np.concatenate(vectors))
    return spans
