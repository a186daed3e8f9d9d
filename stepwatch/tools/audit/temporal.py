"""Order, overlap and completion, after Perfect Times: by language, by distractor, and under paraphrase."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from stepwatch.engines.vlm.debias import picks
from stepwatch.engines.vlm.groundings.asking import lettered
from stepwatch.engines.vlm.groundings.trial import BLANK
from stepwatch.engines.vlm.interface import Choice, Vlm
from stepwatch.tools.audit.figures import Advance, Part, against_chance, share
from stepwatch.tools.audit.items import Paper, TimeItem
from stepwatch.tools.audit.templates import TEMPLATES

LANGUAGES, OVERALL = "By language", "Over all languages"
DISTRACTORS = {1: "type 1, aspect", 2: "type 2, moment", 3: "type 3, absent"}
RIGHT, BLIND, STEADY = "right", "right with no pictures", "same reworded"

Key = tuple[str, str, str]  # a figure's table, row and column


def audit_time(
    vlm: Vlm, paper: Paper, items: Sequence[TimeItem], random: np.random.Generator, advance: Advance
) -> Part:
    scores: dict[Key, dict[object, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    groups = [item.group or index for index, item in enumerate(items)]

    def note(index: int, key: Key, score: float, options: int = 1) -> None:
        scores[key][groups[index]].append((score, options / len(items[index].options)))

    for index, item in enumerate(items):
        # The paraphrase has its options in a new order, or a model that always says A would seem steady.
        order = random.permutation(len(item.options))
        choices = [_choice(item, item.question, item.options)]
        choices += [_choice(item, item.paraphrase, [item.options[k] for k in order])] if item.paraphrase else []
        picked, *again = picks(np.array(vlm.choose(paper.shown(item), choices)))
        for key in (
            (LANGUAGES, RIGHT, item.language),
            (OVERALL, RIGHT, "all"),
            (OVERALL, f"right on {item.relation}", "all"),
        ):
            note(index, key, picked[item.right])
        for kind, name in DISTRACTORS.items():
            if places := [place for place, own in enumerate(item.distractors or ()) if own == kind]:
                note(index, (LANGUAGES, name, item.language), picked[places].sum(), len(places))
        for key in [(LANGUAGES, STEADY, item.language), (OVERALL, STEADY, "all")] if again else []:
            note(index, key, picked[order] @ again[0])
        advance()
    # The wording alone gives some answers away: the right step is named twice, and its aspect fits the question.
    firsts = [next(own) for _, own in groupby(range(len(items)), groups.__getitem__)]
    for index in firsts:
        [chances] = vlm.choose([BLANK], [_choice(items[index], items[index].question, items[index].options)])
        note(index, (OVERALL, BLIND, "all"), picks(chances)[items[index].right])

    figures = {}
    for key in sorted(scores, key=lambda key: (key[0], key[1] == STEADY, key[1])):
        own, chances = np.transpose([np.mean(each, axis=0) for each in scores[key].values()])
        figures[key] = share(*key, own, float(chances.mean()))
    right, blind = figures[OVERALL, RIGHT, "all"], figures[OVERALL, BLIND, "all"]
    judged = against_chance(right)
    if right.above_chance and right.low <= blind.value:
        judged += ", but the wording alone may explain that"
    verdict = f"On order, overlap and completion it is right in {right}, and in {blind.value:.0%} with no pictures"
    return Part("time", list(figures.values()), f"{verdict}: {judged}.")


def _choice(item: TimeItem, question: str, options: Sequence[str]) -> Choice:
    return lettered([question], options, TEMPLATES[item.language].instruction)
