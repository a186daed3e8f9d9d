"""A run as a list of pieces of recordings, and the edits that put a mistake into it. It knows only times."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from stepwatch.engines.arrays import stretches
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Segment

PACES = 1.08, 1.2  # a second doing is this much quicker, or slower, than the first
SHORT_SHARES = 0.3, 0.7  # of the least time that the step should take


class Piece(NamedTuple):
    """With neither a step nor a change, it is the time between steps."""

    source: int
    start: float
    end: float
    step: str | None = None
    change: Literal["again", "shortened", "foreign"] | None = None
    pace: float = 1.0

    @property
    def seconds(self) -> float:
        """In the run that it is cut into."""
        return (self.end - self.start) / self.pace

    @property
    def idle(self) -> bool:
        return self.step is None and self.change is None


Cuts = list[Piece]


def pieces_of(source: int, segments: Sequence[Segment], start: float, end: float) -> Cuts:
    """A whole recording. Where two segments overlap, the one that began later has the time."""
    edges = np.unique(np.clip([start, end, *(t for s in segments for t in (s.start, s.end))], start, end))
    owners = np.full(len(edges) - 1, -1)
    for index, segment in sorted(enumerate(segments), key=lambda each: each[1].start):
        owners[slice(*np.searchsorted(edges, [segment.start, segment.end]))] = index
    pieces = []
    for owner, first, stop in stretches(owners):
        step = segments[owner].step if owner >= 0 else None
        foreign = owner >= 0 and step is None
        pieces.append(Piece(source, float(edges[first]), float(edges[stop]), step, "foreign" if foreign else None))
    return pieces


def blocks_of(cuts: Cuts) -> tuple[list[Cuts], Cuts]:
    """Each piece of work with the time before it, and what follows the last.

    That time goes where the work goes, since it is spent getting ready, and left behind it would pass for the step.
    """
    blocks: list[Cuts] = [[]]
    for piece in cuts:
        blocks[-1].append(piece)
        if not piece.idle:
            blocks.append([])
    return blocks[:-1], blocks[-1]


def steps_of(cuts: Cuts) -> list[str]:
    """In the order in which they begin."""
    return list(dict.fromkeys(piece.step for piece in cuts if piece.step))


def footage_of(cuts: Cuts, step: str) -> Cuts:
    """The time before a step, and every piece of it."""
    first, *others = (block for block in blocks_of(cuts)[0] if block[-1].step == step)
    return first + [block[-1] for block in others]


def without(cuts: Cuts, step: str) -> Cuts:
    blocks, tail = blocks_of(cuts)
    return [piece for block in blocks if block[-1].step != step for piece in block] + tail


def put_before(cuts: Cuts, step: str, added: Cuts) -> Cuts:
    place = cuts.index(footage_of(cuts, step)[0])
    return cuts[:place] + added + cuts[place:]


def put_after(cuts: Cuts, step: str, added: Cuts) -> Cuts:
    place = cuts.index(footage_of(cuts, step)[-1]) + 1
    return cuts[:place] + added + cuts[place:]


def again(footage: Cuts, step: Step, random: np.random.Generator) -> Cuts:
    """At another pace, where the step's time limits allow one."""
    seconds = sum(piece.seconds for piece in footage if not piece.idle)
    paces = np.round(random.uniform(*PACES) ** random.permutation([-1.0, 1.0]), 2).tolist()
    pace = next((p for p in paces if (step.min_seconds or 0) <= seconds / p <= (step.max_seconds or np.inf)), 1.0)
    return [piece if piece.idle else piece._replace(change="again", pace=pace) for piece in footage]


def shortened(footage: Cuts, least_seconds: float, random: np.random.Generator) -> Cuts:
    """Broken off, well before `least_seconds`."""
    seconds, first = least_seconds * random.uniform(*SHORT_SHARES), next(piece for piece in footage if not piece.idle)
    cut = first._replace(end=min(first.end, first.start + seconds), change="shortened")
    return [*footage[: footage.index(first)], cut]


def as_foreign(footage: Cuts) -> Cuts:
    return [piece if piece.idle else piece._replace(step=None, change="foreign") for piece in footage]


def starts_of(cuts: Cuts) -> list[float]:
    """When each piece begins in the joined run, and last when that ends."""
    return np.cumsum([0.0, *(piece.seconds for piece in cuts)]).tolist()


def procedure_without(procedure: Procedure, gone: Set[str]) -> Procedure:
    """The other steps keep their order."""
    kept = (step for step in procedure.steps if step.id not in gone)
    steps = tuple(replace(step, after=tuple(sorted(procedure.prerequisites[step.id] - gone))) for step in kept)
    return Procedure(procedure.name, steps)
