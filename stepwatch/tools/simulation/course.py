"""One valid order, into which errors are set so that each can be read in only one way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from random import Random

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation.acts import Act, Change, Edit, Error, Plan
from stepwatch.tools.simulation.orders import times_done, valid_order
from stepwatch.tools.simulation.phrases import FORBIDDING, supplies
from stepwatch.tools.simulation.priors import Repair

Can = Callable[[Step, Edit], bool]
AFTERWARDS: dict[Repair | None, tuple[Change, ...]] = {
    None: (),
    "redo": ("redo",),
    "stop_and_fix": ("fix",),
    "undo_and_redo": ("undo", "redo"),
}


def is_observable(step: Step) -> bool:
    """Whether leaving it out would show."""
    return step.visible and not FORBIDDING.match(step.text)


def enables(earlier: Step, later: Step) -> bool:
    """Whether `later` is physically impossible without `earlier`: it uses what that fetches, or the state it leaves."""
    left = {(effect.object.casefold(), effect.after.casefold()) for effect in earlier.states}
    found = {(effect.object.casefold(), (effect.before or "").casefold()) for effect in later.states}
    return bool(left & found) or supplies(earlier.text, later.text)


class Course:
    """A place is a step's position in the valid order. Each place holds the acts that happen there."""

    def __init__(self, procedure: Procedure, random: Random, can: Can) -> None:
        self.order = valid_order(procedure, random)
        self.errors: list[Error] = []
        self._procedure, self._can = procedure, can
        self._acts = [[Act(step.id)] * times_done(step, random) for step in self.order]
        self._taken: set[int] = set()  # errors keep a clean step between them
        self._holes: set[int] = set()  # where an extra action would be read as standing in for a skipped step
        self._extras: set[int] = set()

    def plan(self) -> Plan:
        return Plan(tuple(act for acts in self._acts for act in acts), tuple(self.errors))

    def allows(self, place: int, edit: Edit) -> bool:
        step = self.order[place]
        if place in self._taken or not self._can(step, edit):
            return False
        if not is_observable(step):
            return edit == "botched" and step.wait and self._is_timed(place)
        if edit in ("repeated", "foreign"):
            return place not in self._holes and (edit == "foreign" or step.repeat[1] <= step.repeat[0] + 4)
        if edit == "early":
            other = self._last_prerequisite(place)
            return other is not None and self._may_swap(other, place)
        if edit == "botched":
            return True
        # Without its only step a run is empty, and no later step can use what was never fetched.
        needed = any(supplies(step.text, later.text) for later in self.order[place + 1 :])
        clear = self._extras.isdisjoint(self._window(place))
        if edit == "replaced":
            return not (step.optional or needed or step.one_of) and step.repeat[1] == 1 and clear
        others = any(is_observable(other) and self._acts[n] for n, other in enumerate(self.order) if n != place)
        return not (step.optional or needed) and others and clear and self._alternatives_show(step)

    def repairs(self, place: int, edit: Edit, wanted: Repair) -> bool:
        """Whether that repair is possible here."""
        step, following = self.order[place], self.order[place + 1 : place + 2]
        if step.wait or edit == "repeated" or (step.repeat[1] > 1 and edit != "foreign"):
            return False
        if wanted != "rollback_and_redo":
            return edit != "replaced" or self._holes.isdisjoint((max(place - 1, 0), place))
        if not following or place + 1 in self._taken or not is_observable(following[0]):
            return False
        return edit != "skipped" or (self._last_prerequisite(place + 1) == place and self._may_swap(place, place + 1))

    def add(self, place: int, error: Error) -> None:
        step, number, acts = self.order[place], len(self.errors), self._acts[place]
        first, last = place, place + (error.repair == "rollback_and_redo")
        mending = [Act(step.id, change, number) for change in AFTERWARDS.get(error.repair, ())]
        if error.edit == "skipped" and error.repair:
            error = replace(error, related=(self.order[last].id,))
            self._acts[last] = [Act(act.step, "early", number) for act in self._acts[last]]
            self._acts[place], self._acts[last] = [], [*self._acts[last], Act(step.id, "redo", number)]
        elif error.edit == "skipped":
            error = replace(error, step=self._alternatives(step)[0].id)
            acts.clear()
            self._holes.update(self._window(place))
        elif error.edit == "early":
            first = self._last_prerequisite(place) or 0
            error = replace(error, related=(self.order[first].id,))
            self._acts[first][:0] = [Act(step.id, "early", number)] * len(acts)
            self._acts[place] = mending
        elif error.edit == "repeated":
            acts[:] = [Act(step.id)] * step.repeat[1] + [Act(step.id, "repeated", number)]
            self._extras.add(place)
        elif error.edit == "foreign":
            acts += [Act(None, "foreign", number), *(replace(act, step=None) for act in mending)]
            self._extras.add(place)
        elif error.edit == "replaced" and error.repair:
            acts[:] = [Act(None, "foreign", number), *(replace(act, step=None) for act in mending[:-1]), mending[-1]]
            self._extras.update((max(place - 1, 0), place))
        else:
            acts[-1:] = [Act(step.id, error.edit, number), *mending]
            self._acts[last] += [Act(step.id, "undo", number), Act(step.id, "redo", number)] * (last > place)
            self._holes.update(self._window(place) if error.edit == "replaced" else ())
        self.errors.append(error)
        self._taken.update(range(first - 1, last + 2))

    def _needs(self, later: int, earlier: int) -> bool:
        return self.order[earlier].id in self._procedure.prerequisites[self.order[later].id]

    def _last_prerequisite(self, place: int) -> int | None:
        return next((other for other in reversed(range(place)) if self._needs(place, other)), None)

    def _may_swap(self, earlier: int, later: int) -> bool:
        steps = self.order[earlier], self.order[later]
        free = self._taken.isdisjoint(range(earlier, later + 1))
        return free and all(map(is_observable, steps)) and self._can(steps[0], "early") and not enables(*steps)

    def _window(self, place: int) -> range:
        """The places after which the step could rightly have been done."""
        shown = [n for n, step in enumerate(self.order) if is_observable(step) and (self._acts[n] or n == place)]
        since = max((n for n in shown if self._needs(place, n)), default=0)
        return range(since, min((n for n in shown if self._needs(n, place)), default=len(self.order)))

    def _is_timed(self, place: int) -> bool:
        step, shown = self.order[place], [n for n, step in enumerate(self.order) if is_observable(step)]
        between = any(self._needs(place, n) for n in shown) and any(self._needs(n, place) for n in shown)
        return between and not (step.optional or step.one_of)

    def _alternatives(self, step: Step) -> list[Step]:
        return [other for other in self._procedure.steps if other.one_of == step.one_of] if step.one_of else [step]

    def _alternatives_show(self, step: Step) -> bool:
        return all(is_observable(other) and not other.optional for other in self._alternatives(step))
