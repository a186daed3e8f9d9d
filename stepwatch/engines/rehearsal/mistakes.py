"""The kinds of mistake that are rehearsed: when each is a mistake, how it is cut, and what counts as catching it."""

from __future__ import annotations

from collections.abc import Set
from typing import Literal, NamedTuple

import numpy as np

from stepwatch.engines.graph import StepGraph
from stepwatch.engines.rehearsal import cuts as cut
from stepwatch.engines.rehearsal.cuts import Cuts
from stepwatch.protocols.procedure import Step
from stepwatch.protocols.report import Finding

Kind = Literal["skipped", "repeated", "swapped", "shortened", "foreign"]
KINDS: tuple[Kind, ...] = "skipped", "repeated", "swapped", "shortened", "foreign"
MOST_BETWEEN = 3  # steps between a step and its repeat; it may also follow at once


class Slip(NamedTuple):
    kind: Kind
    step: str  # a foreign action comes straight after it


def why_no_mistake(slip: Slip, graph: StepGraph) -> str | None:
    step, k = graph.procedure.by_id[slip.step], graph.index[slip.step]
    match slip.kind:
        case "skipped" if step.optional:
            return "It is optional."
        case "skipped" if not graph.owed[k]:
            return "An alternative that the camera does not follow may be done instead."
        case "repeated" if step.repeat[1] > 1:
            return "It may be repeated."
        case "swapped" if not np.any(graph.relatives(step.id)):
            return "It may be done at any time."
        case "shortened" if not step.min_seconds:
            return "It has no min_seconds."
        case "foreign" if graph.before[:, k].sum() == len(graph) - 1:
            return "It is the last step, and what follows the work is not judged."
    return None


def can_cut(slip: Slip, take: Cuts, graph: StepGraph, at_fault: Set[str]) -> bool:
    """Whether this demonstration does the step, and rightly, so that the mistake would be a new one."""
    order = cut.steps_of(take)
    if slip.step not in order or slip.step in at_fault or (slip.kind == "skipped" and len(order) == 1):
        return False
    if slip.kind == "swapped":
        return bool(_neighbours(slip.step, order, graph, at_fault))
    return slip.kind != "foreign" or slip.step != [piece.step for piece in take if piece.step][-1]


def cut_in(slip: Slip, take: Cuts, graph: StepGraph, at_fault: Set[str], random: np.random.Generator) -> Cuts:
    """Any kind but a foreign action, which needs a model of its own."""
    step, order = graph.procedure.by_id[slip.step], cut.steps_of(take)
    footage, rest, place = cut.footage_of(take, step.id), cut.without(take, step.id), order.index(step.id)
    if slip.kind == "repeated":
        after = order[min(place + int(random.integers(MOST_BETWEEN + 1)), len(order) - 1)]
        return cut.put_after(take, after, cut.again(footage, step, random))
    if slip.kind == "swapped":
        neighbours = _neighbours(step.id, order, graph, at_fault)
        other = neighbours[random.integers(len(neighbours))]
        return (cut.put_before if order.index(other) < place else cut.put_after)(rest, other, footage)
    if slip.kind == "shortened":
        first = take.index(footage[0])
        return rest[:first] + cut.shortened(footage, step.min_seconds or 0, random) + rest[first:]
    return rest


def names(finding: Finding, slip: Slip, step: Step, foreign: tuple[float, float] | None) -> bool:
    """Whether a finding tells of this very mistake. `foreign` is when the foreign action was done."""
    if foreign:
        return finding.step is None and finding.start < foreign[1] and foreign[0] < finding.end
    match slip.kind:
        case "skipped":
            named = finding.step == step.id or (bool(step.one_of) and step.id in finding.related)
            return named and finding.kind in ("deletion", "substitution")
        case "swapped":
            return finding.kind == "transposition" and step.id in (finding.step, *finding.related)
        case "repeated":
            return finding.kind == "insertion" and finding.step == step.id
    return finding.id in (f"wrong_execution:{step.id}:short", f"deletion:{step.id}")  # broken off, it was not done


def _neighbours(step: str, order: list[str], graph: StepGraph, at_fault: Set[str]) -> list[str]:
    """The nearest step that must come before it, and the nearest that must come after: the least swaps that count."""
    (earlier, later), place = graph.relatives(step), order.index(step)
    before = [other for other in order[:place] if earlier[graph.index[other]]]
    after = [other for other in order[place + 1 :] if later[graph.index[other]]]
    return [other for other in before[-1:] + after[:1] if other not in at_fault]
