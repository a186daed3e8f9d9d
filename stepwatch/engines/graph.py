"""The followed part of a procedure as arrays, indexed by step."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Flags, Floats, Ints
from stepwatch.protocols.procedure import Procedure


class StepGraph:
    """Steps that are not followed (waits, confirmed or untaught ones) are left out, but still pass their order on."""

    def __init__(self, procedure: Procedure, followed: Sequence[str]) -> None:
        self.procedure = procedure
        self.ids = tuple(followed)
        self.index = {step_id: k for k, step_id in enumerate(self.ids)}
        self.steps = [procedure.by_id[step_id] for step_id in self.ids]
        self.unfollowed = [step for step in procedure.steps if step.id not in self.index]
        count = len(self.ids)

        self.before: Flags = np.zeros((count, count), bool)  # [a, b]: a is a prerequisite of b, direct or not
        for k, step_id in enumerate(self.ids):
            self.before[[self.index[other] for other in procedure.prerequisites[step_id] if other in self.index], k] = 1

        # A choice is a set of alternatives, or a lone step. It is named by the index of its first member.
        first: dict[str, int] = {}
        self.choice: Ints = np.array(
            [first.setdefault(s.one_of, k) if s.one_of else k for k, s in enumerate(self.steps)]
        )
        hidden = {step.one_of for step in self.unfollowed if step.one_of}
        self.owed: Flags = np.array([not step.optional and step.one_of not in hidden for step in self.steps])
        self.required: Flags = self.owed & (np.bincount(self.choice, minlength=count)[self.choice] == 1)
        self.most_visits: Ints = np.array([step.repeat[1] for step in self.steps])

        needs = procedure.prerequisites
        self._unfollowed_relatives = {
            step.id: (np.isin(self.ids, list(needs[step.id])), np.array([step.id in needs[k] for k in self.ids]))
            for step in self.unfollowed
        }

        order = self.before.astype(np.float32)
        self.between: Floats = (order * self.required) @ order  # [a, b]: required steps that lie between a and b

    def __len__(self) -> int:
        return len(self.ids)

    def relatives(self, step_id: str) -> tuple[Flags, Flags]:
        """[N] each: the followed steps that come before any step of the procedure, and those that come after it."""
        if step_id in self.index:
            return self.before[:, self.index[step_id]], self.before[self.index[step_id]]
        return self._unfollowed_relatives[step_id]

    def met(self, done: Floats) -> Floats:
        """For each step, the chance that it or one of its alternatives is done, given each one's own chance."""
        return np.minimum(np.bincount(self.choice, done, len(self))[self.choice], 1.0)
