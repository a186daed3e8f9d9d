"""A fitted ChronoFix, and the path that it decodes for a run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.chronofix.emissions import emission_scores, typicality
from stepwatch.engines.chronofix.features import Actions, embed, project
from stepwatch.engines.chronofix.references import FOREIGN
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.chronofix.transitions import best_path
from stepwatch.protocols.errors import ModelError


@dataclass(frozen=True)
class ChronoFix:
    """Only arrays and JSON values, so that a model file can hold it."""

    settings: dict[str, Any]  # of a `Settings`
    step_ids: list[str]  # the N steps that have a state. In the global model, other tasks' states follow: K in all
    centre: Floats  # [D]
    components: Floats | None  # [D, d]; None without PCA
    means: Floats  # [K, d]
    variances: Floats  # [K, d]
    transitions: Floats  # [K + 1, K] the last row is the start distribution
    references: Ints  # [R, N] valid orders of the steps
    usual: dict[str, float]  # the mean of each signal in correct runs
    thresholds: dict[str, float]  # a signal is flagged below this


class Path(NamedTuple):
    steps: Ints  # [L] indices into `step_ids`, or FOREIGN
    signals: dict[str, Floats]  # [L] each: "emission", "transition" and "typicality". Low is suspect


def follow(chronofix: ChronoFix, actions: Actions) -> Path:
    """The likeliest step of each of at least one action, with the scores along that path (equation 6.12)."""
    settings = Settings(**chronofix.settings)
    vectors = embed(actions, settings)
    if vectors.shape[1] != len(chronofix.centre):
        raise ModelError(
            f"ChronoFix was taught on embeddings of {len(chronofix.centre)} dimensions, "
            f"and this run's have {vectors.shape[1]}"
        )
    vectors = project(vectors, chronofix.centre, chronofix.components)
    scores = emission_scores(vectors, chronofix.means, chronofix.variances, settings)
    states = best_path(chronofix.transitions, scores)
    signals = {
        "emission": scores[np.arange(len(states)), states],
        "transition": np.append(0.0, np.log(chronofix.transitions[states[:-1], states[1:]])),  # the first has no move
        "typicality": typicality(vectors, chronofix.means[states]),
    }
    return Path(np.where(states < len(chronofix.step_ids), states, FOREIGN), signals)
