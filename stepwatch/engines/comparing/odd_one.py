"""Which run stands out, if any does. Naming a run that is like the rest is the error to avoid."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from stepwatch.engines.comparing.looks import STRIKING
from stepwatch.engines.comparing.results import Departure, OddOneOut
from stepwatch.engines.comparing.take import Take, letters

FEWEST_RUNS, MOST_REASONS = 3, 5
ENOUGH = {"time": 7.0, "look": STRIKING}  # the weight from which each sets a run apart without a finding
SURE = 0.8  # that at least one of a run's findings is true
HARMLESS = "No finding stands against it: to differ is not to be wrong."


def odd_one_out(takes: Sequence[Take], departures: Mapping[Take, Sequence[Departure]]) -> OddOneOut:
    """What the debriefs found comes first. Time and look vary among correct runs, and decide only without that."""
    followed, lost = [each for each in takes if not each.doubt], [each for each in takes if each.doubt]
    caveats = [f"{letters(lost)} could not be followed for certain."] if lost else []
    if len(followed) < FEWEST_RUNS:
        caveats.append("It takes three runs to tell which one differs from the rest.")
        return OddOneOut(None, "No odd one out can be named.", caveats=caveats)
    among = f" among {letters(followed)}" if lost else ""
    found = {take: [each for each in departures[take] if _found(each)] for take in followed}
    measured = {take: [each for each in departures[take] if _striking(each)] for take in followed}
    sure = [each for each in followed if 1 - math.prod(1 - one.weight for one in found[each]) >= SURE - 1e-9]
    apart = sure or [each for each in followed if measured[each]]
    if not apart and (faint := [each for each in followed if found[each]]):
        caveats.insert(0, f"What the debriefs found is not sure enough to set {letters(faint)} apart.")
    if len(apart) != 1:
        rivals = [f"{letters(apart)} each differ from the rest."] if apart else []
        return OddOneOut(None, f"No {'one ' * bool(apart)}run stands out{among}.", caveats=rivals + caveats)
    (odd,) = apart
    reasons = [each.sentence for each in found[odd] + sorted(measured[odd], key=lambda each: -each.weight)]
    caveats += [] if odd.mistakes else [HARMLESS]
    return OddOneOut(odd.report.run, f"{odd.letter} is the odd one out{among}.", reasons[:MOST_REASONS], caveats)


def _found(departure: Departure) -> bool:
    return departure.weight > 0 and (departure.mistake or departure.aspect == "steps")


def _striking(departure: Departure) -> bool:
    return not departure.mistake and departure.weight >= ENOUGH.get(departure.aspect, math.inf)
