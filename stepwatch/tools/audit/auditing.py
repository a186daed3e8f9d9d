"""Runs an audit's parts, and says what they come to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from stepwatch.engines.vlm.groundings import DEFAULT_GROUNDING
from stepwatch.engines.vlm.interface import Vlm
from stepwatch.pipelines.sources.recordings import OnProgress
from stepwatch.tools.audit import PARTS
from stepwatch.tools.audit.bias import audit_bias
from stepwatch.tools.audit.cast import audit_cast
from stepwatch.tools.audit.figures import Part
from stepwatch.tools.audit.grounding import audit_grounding
from stepwatch.tools.audit.items import Paper
from stepwatch.tools.audit.telicity import audit_telicity
from stepwatch.tools.audit.temporal import audit_time


@dataclass(frozen=True)
class Audit:
    vlm: str  # its identity
    seed: int
    parts: list[Part]
    weight: float | None  # the most that its opinion of the step may count; None where that was not measured
    verdict: str


def audit(
    vlm: Vlm, paper: Paper, *, grounding: str = DEFAULT_GROUNDING, seed: int = 0, on_progress: OnProgress | None = None
) -> Audit:
    """Runs each part that the paper has items for. `grounding` is the way in which tracking asks."""
    auditors: dict[str, Callable[..., Part]] = {
        "bias": audit_bias,
        "cast": audit_cast,
        "time": audit_time,
        "telicity": audit_telicity,
        "grounding": partial(audit_grounding, name=grounding),
    }
    parts = []
    for number, name in enumerate(PARTS):
        if items := [item for item in paper.items if item.part == name]:
            advance = partial(_advance, on_progress, f"Auditing: {name}", count(), len(items))
            advance()
            parts.append(auditors[name](vlm, paper, items, np.random.default_rng([seed, number]), advance))
    weight = next((part.weight for part in parts if part.weight is not None), None)
    return Audit(vlm.identity, seed, parts, weight, _verdict(weight))


def _advance(on_progress: OnProgress | None, doing: str, done: count[int], total: int) -> None:
    if on_progress:
        on_progress(doing, next(done), total)


def _verdict(weight: float | None) -> str:
    if weight is None:
        return "This audit gives no weight, which comes from the part `grounding`."
    if not weight:
        return "Do not rely on this VLM here. Its opinion of the step did not clearly beat luck, so it gets no weight."
    return f"This VLM's opinion of the step beats luck. In tracking it deserves a weight of up to {weight:.2f}, of 1."
