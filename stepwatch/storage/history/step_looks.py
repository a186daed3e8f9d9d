"""How each step of a run looked, from a bounded sample of what is stored of it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepwatch.protocols.report import Segment
from stepwatch.storage.database import Database
from stepwatch.storage.looks import TIME_DTYPE, VECTOR_DTYPE
from stepwatch.storage.runs import BLOB_DTYPE

MOMENTS = 12  # of each step, spread evenly

Looks = dict[str, NDArray[np.floating[Any]]]
Visits = Mapping[str, Sequence[Segment]]


def mean_embeddings(database: Database, run: str, visits: Visits) -> Looks:
    """[D] for each step, or nothing where the run's `looks` are not kept."""
    chunks = database.rows("SELECT id, t FROM looks WHERE run = ? ORDER BY t", run)
    ends = [chunk["t"] for chunk in chunks]
    found: Looks = {}
    for step, its_visits in visits.items():
        moments, frames = _moments(its_visits), []
        holding = np.searchsorted(ends, moments)
        for place in set(holding[holding < len(chunks)].tolist()):
            for row in database.rows("SELECT times, vectors FROM looks WHERE id = ?", chunks[place]["id"]):
                times = np.frombuffer(row["times"], TIME_DTYPE)
                vectors = np.frombuffer(row["vectors"], VECTOR_DTYPE).reshape(len(times), -1)
                nearest = np.searchsorted(times, moments[holding == place]).tolist()
                frames += [vectors[k] for k in nearest if _within(its_visits, times[k])]
        if frames:
            found[step] = np.array(frames, np.float32).mean(axis=0)
    return found


def mean_scores(database: Database, run: str, visits: Visits) -> Looks:
    """[K] for each step: how much it looked like each part of the procedure."""
    sql = """SELECT seen.t, scores FROM json_each(?) CROSS JOIN evidence AS seen
        WHERE seen.id = (SELECT id FROM evidence WHERE run = ? AND t >= value ORDER BY t LIMIT 1) AND view = 'clear'"""
    found = {}
    for step, its_visits in visits.items():
        rows = database.rows(sql, json.dumps(_moments(its_visits).tolist()), run)
        if frames := [np.frombuffer(row["scores"], BLOB_DTYPE) for row in rows if _within(its_visits, row["t"])]:
            found[step] = np.mean(frames, axis=0)
    return found


def _moments(visits: Sequence[Segment]) -> NDArray[np.float64]:
    worked = np.cumsum([visit.end - visit.start for visit in visits])
    into = worked[-1] * (np.arange(MOMENTS) + 0.5) / MOMENTS
    holding = np.searchsorted(worked, into)
    return np.array([visit.end for visit in visits])[holding] - (worked[holding] - into)


def _within(visits: Sequence[Segment], t: float) -> bool:
    return any(visit.start <= t <= visit.end for visit in visits)
