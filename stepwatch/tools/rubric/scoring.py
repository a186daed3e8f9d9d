"""The thesis's aggregation of ratings. People's and models' are never pooled."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from stepwatch.protocols.procedure.problems import quoted
from stepwatch.tools.rubric.agreement import alpha
from stepwatch.tools.rubric.cases import Case
from stepwatch.tools.rubric.measures import (
    CONFIDENCE,
    LOGIC,
    MEASURES,
    STATES,
    TAXONOMY,
    VALIDITY,
    Measure,
    RubricError,
)
from stepwatch.tools.rubric.ratings import Rating

Given = Mapping[str, Mapping[str, str]]  # one measure's answers, by item and rater


def score(cases: Sequence[Case], ratings: Sequence[Rating]) -> dict[str, Any]:
    """`people` and `model_labelled`, each only where it has ratings."""
    asked = {case.item(mistake): case.measures(mistake) for case in cases for mistake in (None, *case.mistakes)}
    first: dict[tuple[str, str, str], str] = {}
    for rater, item, measure, _, where in ratings:
        if item not in asked:
            raise RubricError(f"{where}: the suite has no item {quoted(item)}; was the sheet made from another one?")
        if measure not in asked[item]:
            raise RubricError(f"{where}: {measure.name} is not asked in this row")
        if (key := (rater, item, measure.name)) in first:
            raise RubricError(f"{where}: {quoted(rater)} has rated this already, at {first[key]}; name each rater")
        first[key] = where
    if not ratings:
        raise RubricError("the sheets hold no ratings yet")
    groups = {"people": [r for r in ratings if not r.by_model], "model_labelled": [r for r in ratings if r.by_model]}
    return {name: _figures(cases, group) for name, group in groups.items() if group}


def _figures(cases: Sequence[Case], ratings: Iterable[Rating]) -> dict[str, Any]:
    given: dict[Measure, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    raters = set()
    for rater, item, measure, answer, _ in ratings:
        given[measure][item][rater] = answer
        raters.add(rater)
    for item, answers in given[LOGIC].items():
        for rater in (rater for rater, answer in answers.items() if answer == "no"):
            given[STATES][item][rater] = "no"
            given[CONFIDENCE][item].pop(rater, None)

    agreed = {item for item, said in given[VALIDITY].items() if 2 * list(said.values()).count("yes") > len(said)}
    agreed |= {case.item(None) for case in cases if any(case.item(n) in agreed for n in case.mistakes)}
    kinds = {case.item(n): case.kinds[n - 1] for case in cases for n in case.mistakes}
    measures = {}
    for measure in MEASURES:
        units = [list(answers.values()) for answers in given[measure].values() if answers]
        if units:
            upheld = {item: answers for item, answers in given[measure].items() if item in agreed}
            counts = Counter(answer for unit in units for answer in unit)
            measures[measure.key] = {
                "all": _summary(measure, given[measure], kinds),
                "yes_only": _summary(measure, upheld, kinds),
                "alpha": alpha(units, measure.answers, ordinal=measure.ordinal),
                "items": len(units),
                "answers": {answer: counts[answer] for answer in measure.answers},
            }
    return {"raters": sorted(raters), "measures": measures}


def _summary(measure: Measure, given: Given, kinds: Mapping[str, str]) -> float | None:
    """The mean of a scale, the share of yes, or the share of answers that name the labelled kind."""
    values = [
        float(answer) if measure.ordinal else answer == (kinds[item] if measure is TAXONOMY else "yes")
        for item, answers in given.items()
        for answer in answers.values()
    ]
    return fmean(values) if values else None
