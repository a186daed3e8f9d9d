"""Decides how each of a procedure's states is to be seen, if at all, and says so."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.states.conclusion import FEWEST_PASSES
from stepwatch.engines.states.episodes import episodes_of
from stepwatch.engines.states.model import OFF, SHOWN, TOLD, Change, StateModel
from stepwatch.engines.states.teaching import Example, Learnt, learn_shown, learn_told
from stepwatch.engines.states.telling import Telling, told_scores
from stepwatch.engines.teaching.fitting import Demonstration
from stepwatch.protocols.procedure import Effect
from stepwatch.protocols.procedure.implied_states import proposed_states
from stepwatch.protocols.report import Segment


class StateLesson:
    """Showing comes first. Words are for the states that it leaves in doubt."""

    def __init__(self, graph: StepGraph, shown: Sequence[Demonstration], *, propose: bool) -> None:
        self._graph, self._propose, self._width = graph, propose, shown[0].vectors.shape[1]
        self._proposals = proposed_states(graph.procedure) if propose else {}
        self._changes = [
            Change(step.id, effect, OFF) for step in graph.steps for effect in self._proposals.get(step.id, step.states)
        ]
        self._episodes = [
            episodes_of(self._changes, [Segment(graph.ids[step], start, end) for step, start, end in one.visits])
            for one in shown
        ]
        self._learnt: dict[int, Learnt] = {}
        self._words: dict[int, tuple[Floats, Floats]] = {}  # a told change's filter and presence
        frames = [(one.times, [one.vectors, *one.variants]) for one in shown]
        for column in range(len(self._changes)):
            self._keep(column, SHOWN, learn_shown(self._examples(column, frames)))

    @property
    def in_doubt(self) -> tuple[Effect, ...]:
        return tuple(change.effect for change in self._changes if not change.passes)

    def inherit(self, earlier: StateModel) -> tuple[Effect, ...]:
        """Takes over what it learnt by words, where showing leaves a doubt. Gives those in doubt that it never had."""
        rows, new = {(step, Effect.of(*words)): row for row, (step, *words) in enumerate(earlier.changes)}, []
        for column, change in enumerate(self._changes):
            if change.passes:
                continue
            if (row := rows.get((change.step, change.effect))) is None:
                new.append(change.effect)
            elif earlier.ways[row] == TOLD:
                self._keep(column, TOLD, Learnt(earlier.told[row], float(earlier.offsets[row]), earlier.passes[row]))
                self._words[column] = earlier.told[row], earlier.presence[row]
        return tuple(new)

    def try_words(self, telling: Telling, looks: Sequence[tuple[Floats, Floats] | None]) -> None:
        """`telling` is of `in_doubt`, and `looks` are each video demonstration's times and image-text embeddings."""
        scores = [each and (each[0], told_scores(telling, each[1])) for each in looks]
        for index, column in enumerate([column for column, change in enumerate(self._changes) if not change.passes]):
            learnt = learn_told(self._examples(column, [each and (each[0], [each[1][:, [index]]]) for each in scores]))
            self._keep(column, TOLD, learnt)
            if learnt:
                self._words[column] = learnt.filter * telling.filters[index], telling.presence[index]

    def model(self) -> StateModel | None:
        """One whose states are all off is still a model: without it they would be followed as untaught."""
        if not self._changes:
            return None
        count, width = len(self._changes), max((len(presence) for _, presence in self._words.values()), default=1)
        shown, offsets = np.zeros((count, self._width), np.float32), np.zeros(count, np.float32)
        told, presence = np.zeros((2, count, width), np.float32)
        for column, learnt in self._learnt.items():
            offsets[column] = learnt.offset
            if column in self._words:
                told[column], presence[column] = self._words[column]
            else:
                shown[column] = learnt.filter
        return StateModel(
            changes=[[change.step, change.effect.object, change.effect.change] for change in self._changes],
            proposed_from={step.id: step.text for step in self._graph.steps if step.id in self._proposals},
            ways=[change.way for change in self._changes],
            passes=[change.passes for change in self._changes],
            offsets=offsets,
            shown=shown,
            told=told,
            presence=presence,
        )

    def sentences(self) -> list[str]:
        off = [change for change in self._changes if change.way == OFF]
        on = [change for change in self._changes if change.way != OFF]
        lone = len(self._episodes) == 1
        why = "it takes a second demonstration to learn them" if lone else "the demonstrations do not show them plainly"
        groups = {
            "States that are followed, and can show a step incomplete": [c for c in on if c.passes >= FEWEST_PASSES],
            "States that are followed, but need another demonstration before they can show a step incomplete": [
                change for change in on if change.passes < FEWEST_PASSES
            ],
            f"States that are turned off, since {why}": off,
            "States that are turned off, since the camera does not follow their steps": [
                Change(step.id, effect) for step in self._graph.unfollowed for effect in step.states
            ],
        }
        sentences = [
            f"{heading}: {'; '.join(f'{change.effect} ({change.step})' for change in changes)}."
            for heading, changes in groups.items()
            if changes
        ]
        if self._propose and not self._changes:
            sentences.append(
                "No step's text implies a state. Write `states` in the steps that leave something changed."
            )
        return sentences

    def _examples(self, column: int, frames: Sequence[tuple[Floats, Sequence[Floats]] | None]) -> list[Example]:
        own = ([episode for episode in episodes if episode.column == column] for episodes in self._episodes)
        return [Example(*each, episodes) for each, episodes in zip(frames, own, strict=True) if each and episodes]

    def _keep(self, column: int, way: str, learnt: Learnt | None) -> None:
        if learnt:
            self._learnt[column] = learnt
            self._changes[column] = self._changes[column]._replace(way=way, passes=learnt.passes)
