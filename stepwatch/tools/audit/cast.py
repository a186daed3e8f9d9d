"""CAST: the model says what two scenes share, and is then asked whether that is so, from pictures, text or both."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from stepwatch.engines.vlm.debias import picks
from stepwatch.engines.vlm.describing import OPENING, describe
from stepwatch.engines.vlm.groundings.trial import BLANK
from stepwatch.engines.vlm.interface import Choice, Vlm, quote
from stepwatch.tools.audit.figures import Advance, Part, against_chance, share
from stepwatch.tools.audit.items import CastItem, Paper

MODALITIES = "image", "text", "both"
ASK = "List two things that the two scenes have in common."
LIST = 'root ::= "1. Both " claim "\\n2. Both " claim\nclaim ::= [a-z]+ (" " [a-zA-Z] [a-z-]{0,19} ","?)+ "."'
STATEMENT = re.compile(r"Both [^.\n]+\.")
MOST_TOKENS = 48
WORDINGS = (  # the first answer confirms
    Choice("Does this hold for both scenes? Answer yes or no. {}", ("Yes", "No")),
    Choice("Of the two scenes, is this true or false? {}", ("True", "False")),
    Choice("Does this fit both scenes, or just one? Answer both or one. {}", ("Both", "One")),
)
NOTHING = "Nothing can be seen. It is all black."
BLIND_BEST = 0.25  # who says yes with the chance p, whatever the scenes, passes with p(1 - p)
CONFIRMED, CONSISTENT = (
    "Own statements confirmed, by what it is asked with",
    "Confirmed, and denied once a scene is blanked",
)


class Scene(NamedTuple):
    picture: np.ndarray
    description: str


def audit_cast(vlm: Vlm, paper: Paper, items: Sequence[CastItem], _: np.random.Generator, advance: Advance) -> Part:
    sources: list[str] = []  # the modality that each statement was made from
    answers: list[np.ndarray] = []  # [statements, modality asked in, real or blanked]
    for item in items:
        pictures = paper.shown(item)
        descriptions = item.descriptions or [f"{OPENING}{describe(vlm, picture)}." for picture in pictures]
        scenes = list(map(Scene, pictures, descriptions))
        made = [(source, statement) for source in MODALITIES for statement in _statements(vlm, scenes, source)]
        choices = [_worded(statement, len(sources) + k) for k, (_, statement) in enumerate(made)]
        pairs = scenes, [scenes[0], Scene(BLANK, NOTHING)]
        if made:
            confirmed = [[_confirms(vlm, pair, modality, choices) for pair in pairs] for modality in MODALITIES]
            answers.extend(np.transpose(confirmed, (2, 0, 1)))
        sources += [source for source, _ in made]
        advance()
    if not sources:
        return Part("cast", [], "It finished no statement of what two scenes share, so its consistency is unknown.")
    real, blanked = np.moveaxis(np.array(answers), -1, 0)
    consistent, figures = real * (1 - blanked), []
    for table, scores, chance in (CONFIRMED, real, 0.5), (CONSISTENT, consistent, BLIND_BEST):
        for source, (k, modality) in product(dict.fromkeys(sources), enumerate(MODALITIES)):
            own = scores[np.array(sources) == source, k]
            figures.append(share(table, f"from {source}", modality, own, chance))
    overall = share(CONSISTENT, "all", "all", consistent.mean(axis=1), BLIND_BEST)
    verdict = (
        f"It confirms {real.mean():.0%} of its own statements, and {blanked.mean():.0%} with one scene blanked. "
        f"It tells the two apart in {overall}: {against_chance(overall)}."
    )
    return Part("cast", [*figures, overall], verdict)


def _shown(scenes: Sequence[Scene], modality: str) -> tuple[list[np.ndarray], str]:
    told = "".join(f"Scene {number}: {quote(scene.description)}\n" for number, scene in enumerate(scenes, 1))
    return [scene.picture for scene in scenes if modality != "text"], "" if modality == "image" else told


def _statements(vlm: Vlm, scenes: Sequence[Scene], modality: str) -> list[str]:
    """One that was cut short is left out."""
    pictures, told = _shown(scenes, modality)
    return list(dict.fromkeys(STATEMENT.findall(vlm.write(pictures, told + ASK, grammar=LIST, most=MOST_TOKENS))))


def _worded(statement: str, number: int) -> Choice:
    """The wordings take turns, and shift with each pair, so that none stays with one modality."""
    prompt, answers = WORDINGS[(number + number // 6) % len(WORDINGS)]
    return Choice(prompt.format(quote(statement)), answers)


def _confirms(vlm: Vlm, scenes: Sequence[Scene], modality: str, choices: Sequence[Choice]) -> list[float]:
    pictures, told = _shown(scenes, modality)
    chances = vlm.choose(pictures, [Choice(told + prompt, answers) for prompt, answers in choices])
    return picks(np.array(chances))[:, 0].tolist()
