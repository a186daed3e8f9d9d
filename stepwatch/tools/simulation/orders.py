"""A valid way through a procedure, and how the load falls along it."""

from __future__ import annotations

from bisect import insort
from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation import priors
from stepwatch.tools.simulation.phrases import complexity

SECONDS_PER_ROLE = 5.0  # ours, where nothing tells how long a step takes


def valid_order(procedure: Procedure, random: Random) -> list[Step]:
    """Mostly as written, with one of each set of alternatives and some of the optional steps."""
    steps = procedure.steps
    needs = [len(set(step.after)) for step in steps]
    followers: dict[str, list[int]] = {step.id: [] for step in steps}
    groups: dict[str, list[str]] = {}
    for place, step in enumerate(steps):
        for earlier in dict.fromkeys(step.after):
            followers[earlier].append(place)
        if step.one_of:
            groups.setdefault(step.one_of, []).append(step.id)
    chosen = {random.choice(members) for members in groups.values()}

    ready, order = [place for place, count in enumerate(needs) if not count], []
    pressing: list[int] = []  # a wait starts by itself, and what it was for is not put off
    while ready:
        pick = ready[0] if random.random() < priors.WRITTEN_ORDER_CHANCE else random.choice(ready)
        pick = next((place for place in ready if steps[place].wait or place in pressing), pick)
        ready.remove(pick)
        step = steps[pick]
        if (not step.one_of or step.id in chosen) and (not step.optional or random.random() < priors.OPTIONAL_CHANCE):
            order.append(step)
        pressing += followers[step.id] if step.wait else []
        for place in followers[step.id]:
            needs[place] -= 1
            if not needs[place]:
                insort(ready, place)
    return order or valid_order(procedure, random)  # a run in which nothing is done cannot be recorded


def times_done(step: Step, random: Random) -> int:
    fewest, most = step.repeat
    return 1 if step.wait else random.randint(fewest, min(most, fewest + priors.MOST_EXTRA_REPEATS))


def guessed_seconds(step: Step) -> float:
    """From the step's limits, or else from how much it asks for."""
    guess = max(SECONDS_PER_ROLE * complexity(step.text), 1.25 * (step.min_seconds or 0))
    return min(guess, ((step.min_seconds or 0) + step.max_seconds) / 2) if step.max_seconds else guess


def step_loads(procedure: Procedure, seconds: Mapping[str, float]) -> dict[str, float]:
    """The thesis's load: complexity and duration, each as a share of the largest. A wait's time is no burden."""
    roles = {step.id: complexity(step.text) for step in procedure.steps}
    lengths = {step.id: 0.0 if step.wait else seconds.get(step.id, guessed_seconds(step)) for step in procedure.steps}
    most_roles, longest = max(roles.values()), max(lengths.values()) or 1.0
    return {
        step: priors.COMPLEXITY_WEIGHT * roles[step] / most_roles + priors.DURATION_WEIGHT * lengths[step] / longest
        for step in roles
    }


def phases_of(loads: Sequence[float]) -> list[int]:
    """From 1 to 3: the third of the whole load in which each step's middle lies."""
    total = sum(loads)
    return [1 + int(3 * (until - load / 2) / total) for until, load in zip(accumulate(loads), loads, strict=True)]
