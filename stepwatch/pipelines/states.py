"""Teaches the states of objects, and watches them in a run."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from stepwatch.engines.arrays import Floats, unit_length
from stepwatch.engines.encoders import load_text_encoder
from stepwatch.engines.evidence import CLEAR
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.live import Tick
from stepwatch.engines.model import Area
from stepwatch.engines.sample import Sample
from stepwatch.engines.states.lesson import StateLesson
from stepwatch.engines.states.live import Levels, LiveStates, StateChange
from stepwatch.engines.states.model import OFF, SHOWN, TOLD, UNTAUGHT, Change, StateModel, changes_of
from stepwatch.engines.states.telling import Telling, tell, told_scores
from stepwatch.engines.teaching.fitting import Demonstration
from stepwatch.pipelines.capture import Capture
from stepwatch.pipelines.sources.recordings import OnProgress
from stepwatch.pipelines.sources.video import Eye
from stepwatch.protocols.errors import EncoderError
from stepwatch.protocols.procedure import Effect

__all__ = ["StateChange", "StateWatch", "teach_states"]

ENCODER = "siglip-base"
LOOK_SECONDS = 1.0  # between the image-text encoder's looks
FAMILIAR = 1.0  # the strangeness up to which a frame is like those that a state was shown in


def teach_states(
    graph: StepGraph,
    videos: Sequence[str | None],
    shown: Sequence[Demonstration],
    eye: Eye | None,
    *,
    propose: bool,
    earlier: StateModel | None = None,
    on_progress: OnProgress | None = None,
) -> tuple[StateModel | None, list[str]]:
    """With sentences for the coaching. The image-text encoder is loaded only where showing leaves a doubt.

    Words are tried on the demonstrations that are video. Where some are not, the `earlier` model's trials stand.
    """
    lesson, problems = StateLesson(graph, shown, propose=propose), []
    untried = lesson.inherit(earlier) if earlier else lesson.in_doubt
    if untried and eye and not any(videos):
        problems.append(f"With no video, these states were not tried by their words: {'; '.join(map(str, untried))}.")
    elif untried and eye:
        try:
            telling, reader = _telling(lesson.in_doubt), _reader(eye.area, eye.precision)
            lesson.try_words(telling, [_looks(video, reader, on_progress) if video else None for video in videos])
        except EncoderError as error:
            problems.append(f"No state could be tried by its words: {error}")
    return lesson.model(), problems + lesson.sentences()


class StateWatch:
    """Follows the states in one run."""

    def __init__(self, changes: list[Change], states: StateModel | None, graph: StepGraph, eye: Eye | None) -> None:
        self._states, self._live, self._levels = states, LiveStates(changes, graph), Levels(changes)
        self._ways, self._rows = np.array([one.way for one in changes]), np.array([one.row for one in changes])
        self._next_look, self._reader, self._untaught = -np.inf, None, None
        if eye and np.isin(self._ways, [TOLD, UNTAUGHT]).any():
            if UNTAUGHT in self._ways:
                self._untaught = _telling(tuple(change.effect for change in changes if change.way == UNTAUGHT))
            self._reader = eye if eye.sight().encoder == ENCODER else _reader(eye.area, eye.precision)
            _ = self._reader.encoder  # now, and not while a camera waits
        self._own_vectors = self._reader is eye

    @classmethod
    def of(cls, states: StateModel | None, graph: StepGraph, eye: Eye | None) -> StateWatch | None:
        """None where there is nothing to follow."""
        changes = changes_of(states, graph)
        followed = any(change.way != OFF if eye else change.way == SHOWN for change in changes)
        return cls(changes, states, graph, eye) if followed else None

    def update(self, sample: Sample, tick: Tick) -> tuple[Floats | None, list[StateChange]]:
        """A score for each change, NaN where it is out of view, or None between looks; and the news."""
        scores, states, seen = np.full(len(self._ways), np.nan), self._states, tick.observation
        if states and seen.view == CLEAR and seen.strangeness <= FAMILIAR and (shown := self._ways == SHOWN).any():
            scores[shown] = (states.shown @ unit_length(sample.vector) + states.offsets)[self._rows[shown]]
        if seen.view == CLEAR and (vector := self._read(sample)) is not None:
            if self._untaught:
                words = np.full(len(scores), np.nan)
                words[self._ways == UNTAUGHT] = told_scores(self._untaught, vector)
                scores = np.fmax(scores, self._levels.levelled(words))
            if states and (told := self._ways == TOLD).any():
                read = told_scores(Telling(states.told, states.presence), vector) + states.offsets
                scores[told] = read[self._rows[told]]
        return scores if np.isfinite(scores).any() else None, self._live.update(tick, scores)

    def _read(self, sample: Sample) -> Floats | None:
        """The frame in the image-text encoder's space, if a look is due."""
        if self._reader and self._own_vectors:
            return unit_length(sample.vector)
        if self._reader is None or sample.pixels is None or sample.t < self._next_look:
            return None
        self._next_look = sample.t + 0.95 * LOOK_SECONDS  # frames' times waver
        return self._reader.embed(self._reader.square(sample.pixels))


@cache
def _reader(area: Area, precision: str | None) -> Eye:
    return Eye(ENCODER, area, precision)


@lru_cache(maxsize=32)
def _telling(effects: tuple[Effect, ...]) -> Telling:
    return tell(effects, load_text_encoder(ENCODER))


def _looks(source: str, reader: Eye, on_progress: OnProgress | None) -> tuple[Floats, Floats]:
    times, vectors = [], []
    with Capture(source, fps=1 / LOOK_SECONDS, max_side=reader.frame_side) as capture:
        for frame in capture:
            times.append(frame.t)
            vectors.append(reader.embed(reader.square(frame.pixels)))
            if on_progress:
                on_progress(f"{capture.name} (states)", frame.t, capture.duration)
    return np.array(times), np.array(vectors)
