"""Evidence about the steps that does not come from the frames: what is said, and what equipment reports."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.graph import StepGraph
from stepwatch.protocols.line import Line

if TYPE_CHECKING:
    from stepwatch.engines.speech.talk import Talk

REACH = 0.5  # typical steps that "next I'll" looks ahead and "I've just" looks back; later words are stale
SHORTEST = 1.0  # seconds
PLAINLY_SPOKEN, SIGNALLED = 1.0, 6.0  # nats


class Cue(NamedTuple):
    start: float
    end: float
    nats: Floats  # [N] for each step that is under way for all of this time, and in proportion for part of it


class Listener:
    def __init__(self, graph: StepGraph, typical_seconds: float) -> None:
        self._graph, self.reach = graph, max(REACH * typical_seconds, SHORTEST)
        self._latest: dict[Line, list[Cue]] = {}  # so that the lines of a sample are read only once

    @cached_property
    def _talk(self) -> Talk:
        from stepwatch.engines.speech.talk import Talk  # most runs have no words, and need no language model

        return Talk([step.text for step in self._graph.steps])

    def cues(self, lines: Iterable[Line]) -> Iterator[Cue]:
        for (start, end, _), hint in (found for line in lines for found in self._talk.hints(line)):
            spans = {
                "now": (start, max(end, start + SHORTEST)),
                "soon": (end, end + self.reach),
                "earlier": (start - self.reach, start),
            }
            yield Cue(*spans[hint.when], hint.nats)

    def signalled(self, step: str, start: float) -> Cue:
        """Equipment says that a step is under way for `reach` seconds from `start`."""
        return Cue(start, start + self.reach, SIGNALLED * (np.array(self._graph.ids) == step))

    def is_about_a_step(self, line: Line) -> bool:
        return any(self._latest[line] if line in self._latest else self.cues([line]))

    def live_cues(self, lines: Sequence[Line], now: float) -> Iterator[Cue]:
        """Words arrive after their time, so what they say of the present or the future counts from `now` on."""
        self._latest = {line: list(self.cues([line])) for line in lines}
        for line in lines:
            for cue in self._latest[line]:
                if cue.start >= line.start and now - cue.end < self.reach:
                    yield Cue(now, max(cue.end, now + SHORTEST), cue.nats)


def spoken_times(cues: Sequence[Cue], count: int) -> Floats:
    """[N] when each step is most plainly spoken of; infinite where it never is."""
    times, strongest = np.full(count, np.inf), np.full(count, PLAINLY_SPOKEN)
    for start, _, nats in cues:
        if nats.max() > strongest[step := nats.argmax()]:
            times[step], strongest[step] = start, nats.max()
    return times


def spread(cues: Sequence[Cue], edges: Floats, first_phase: np.ndarray) -> Floats:
    """[T, P + 1] the nats that fall between each two `edges`, for each phase. None are for "none of the steps"."""
    nats = np.zeros((len(edges) - 1, len(first_phase)), np.float32)
    for start, end, own in cues:
        first = max(int(np.searchsorted(edges, start, side="right")) - 1, 0)
        shares = np.diff(np.clip(edges[first : np.searchsorted(edges, end) + 1], start, end)) / (end - start)
        nats[first : first + len(shares), :-1] += shares[:, None] * own
    return np.repeat(nats, [*np.diff(first_phase), 1], axis=1)
