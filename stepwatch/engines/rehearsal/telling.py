"""A rehearsal in sentences: the blind spots with what would help, and how far it can be believed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from stepwatch.engines.appearance.twins import ALIKE
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import FrameModel
from stepwatch.engines.rehearsal.result import BlindSpot, Cell, Row, false_alarms
from stepwatch.engines.rehearsal.trials import Stage, Trial, Untouched
from stepwatch.engines.teaching.budget import THRESHOLDS
from stepwatch.engines.teaching.coaching import FEW_FRAMES, RELIABLE, VERY_ALIKE

BRIEF = 0.5  # of a typical step
MOST_NAMED = 6
SUBJECTS = {
    "skipped": "Skipping {}",
    "repeated": "Doing {} twice",
    "swapped": "Doing {} out of order",
    "shortened": "Cutting {} short",
    "foreign": "Other work after {}",
}
HOW_ROUGH = (
    "This is a rough forecast for one mistake a run: where it was checked against real work, mistakes that came "
    "several together were caught more often and false alarms were commoner, so stage those that matter to be sure."
)


def blind_spots(rows: Sequence[Row], model: FrameModel, graph: StepGraph) -> list[BlindSpot]:
    """One for each kind and remedy, with all the steps that share them."""
    groups: dict[tuple[str, str], list[tuple[str, Cell]]] = defaultdict(list)
    for row in rows:
        for cell in row.cells:
            if cell.grade == "blind":
                groups[cell.kind, _remedy(cell, graph.index[row.step], model, graph)].append((row.step, cell))
    spots = []
    for kind, remedy in sorted(groups, key=lambda key: list(SUBJECTS).index(key[0])):
        steps, cells = zip(*groups[kind, remedy], strict=True)
        caught, tried = sum(cell.caught.count for cell in cells), sum(cell.caught.of for cell in cells)
        unsure = sum(cell.unsure for cell in cells)
        problem = f"{SUBJECTS[kind].format(_listed(steps))} was caught in {caught} of {_counted(tried, 'trial')}"
        spots.append(BlindSpot(list(steps), problem + f", and only suspected in {unsure}" * bool(unsure) + ".", remedy))
    return spots


def summary(trials: Sequence[Trial], untouched: Sequence[Untouched]) -> Iterator[str]:
    caught, unsure, passed = (sum(getattr(t, field) for t in trials) for field in ("caught", "unsure", "passed"))
    yield (
        f"Of {_counted(len(trials), 'simulated mistake')}, it caught {caught} and only suspected {unsure}. "
        f"It passed {passed} of those runs as conforming."
    )
    if not untouched:
        yield "No demonstration is a correct run, so nothing is known about false alarms."
        return
    alarms, unclear = false_alarms(untouched), sum(one.inconclusive for one in untouched)
    yield (
        f"False alarms: {alarms.count} of {_counted(alarms.of, 'correct demonstration')} brought a finding. "
        f"For work as alike as they are, the true share likely lies between {alarms.low:.0%} and {alarms.high:.0%}."
    ) + f" It could not judge {unclear} of them." * bool(unclear)


def caveats(rows: Sequence[Row], stage: Stage, model: FrameModel, graph: StepGraph) -> Iterator[str]:
    yield HOW_ROUGH
    if stage.uses_faulty:
        yield (
            "For want of correct demonstrations, some that hold mistakes were used, away from those mistakes. "
            "A second mistake in a run is caught more readily than a first."
        )
    if any(held.found for held in model.shown or ()):
        yield "The cuts follow step times that were found, and are wrong where those are."
    if stage.possible > stage.cap:
        yield f"It stopped at {stage.cap} of {stage.possible} possible trials; stepwatch rehearse --trials does more."
    elif any(cell.grade == "untried" for row in rows for cell in row.cells):
        yield "A mistake is not tried where no demonstration that was left out could show it."
    if model.states or any(step.check for step in graph.steps):
        yield "Checks and object states need pictures, and were not rehearsed."


def _remedy(cell: Cell, k: int, model: FrameModel, graph: StepGraph) -> str:
    habits, likeness = model.habits, np.where(np.arange(len(graph)) == k, 0, model.scorer.likeness[k])
    if cell.kind == "foreign":
        return (
            "Other work is noticed only where it looks plainly unlike the demonstrations. "
            "To see a particular action in the reports, add it as an optional step and demonstrate it."
        )
    if not model.trust.verifiable[k]:
        return "The camera does not recognise it. Show it more plainly, or give it `confirm: person`."
    if likeness.max() > (VERY_ALIKE if model.trust.recognised[k] >= RELIABLE else ALIKE):
        return f"It looks like '{graph.ids[int(likeness.argmax())]}'. Make the two look different, or merge them."
    if habits.seconds[k] < FEW_FRAMES * model.interval:
        return f"It lasts fewer than {FEW_FRAMES} frames. Raise --fps, or merge it with a neighbour."
    if 2 * (cell.caught.count + cell.unsure) >= cell.caught.of and model.trust.threshold > THRESHOLDS[0]:
        return "A larger --budget would turn more suspicions into findings, at the price of more false alarms."
    if habits.seconds[k] < BRIEF * habits.typical_seconds:
        return "It is brief beside the other steps. Merge it with a neighbour, or give it `confirm: person`."
    if cell.kind == "shortened":
        return "Where it begins and ends is not seen sharply enough. A brief rest between steps helps."
    if cell.kind == "repeated":
        return "A repeat can pass for one slow or resumed doing. A `max_seconds` would catch that."
    return "More demonstrations would help, or a view that shows the step more plainly."


def _listed(steps: Sequence[str]) -> str:
    names = [f"'{step}'" for step in steps]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more steps"]
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
