"""Has the VLM put differences of look into words, under VideoSetDiff's categories.

Asked how two pictures differ, a small model always finds something. So it is never asked that. It answers the same
question of each picture alone, and two answers count as a difference only if it can then match them to the pictures.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from stepwatch.engines.comparing.results import Category, ComparedRun, ComparedStep, Comparison, Remark, Words
from stepwatch.engines.vlm.interface import Choice, Vlm

MOST_STEPS = 2
MOST_TOKENS = 20
SMALL = 48, 48
CHANGED, LEAST_CHANGED = 24, 0.004  # of 255 levels, and the share of a picture that must change by so much
SURE = 0.75
PHRASE = '(" " [a-z] [a-z-]{0,19} ","?)+ "."'

# A question, and how its answer must begin. Time is measured, and no picture shows a motivation.
QUESTIONS: dict[Category, tuple[str, str]] = {
    "action": ("What work is being done here?", "Someone is"),
    "hand": ("What is the hand holding?", "The hand is holding"),
    "human": ("What is the worker wearing?", "The worker is wearing"),
    "object": ("Which objects are in the middle of the picture?", "In the middle there is"),
    "tool": ("Which tool is in use, if any?", "The tool in use is"),
    "place": ("What kind of place is this?", "The place is"),
    "viewpoint": ("From where does the camera look?", "The camera looks from"),
}

NO_PICTURES = "These runs have no keyframes of the same step, so the VLM was not asked."
ALIKE = "No step looked different in these runs, so the VLM was not asked."


class Contrast(NamedTuple):
    """One step's keyframes in a run that looked different there, and in up to two that did not."""

    step: ComparedStep
    runs: list[ComparedRun]
    keyframes: list[int]


def put_into_words(
    comparison: Comparison,
    keyframe: Callable[[int], np.ndarray],
    vlm: Vlm,
    progress: Callable[[str, float | None], None],
) -> Words:
    if not any(sum(cell.keyframe is not None for cell in step.cells) > 1 for step in comparison.steps):
        return Words(NO_PICTURES)
    picture, contrasts = cache(keyframe), list[Contrast]()
    for contrast in _contrasts(comparison):
        fresh = all(contrast.step is not other.step for other in contrasts)
        if fresh and len(contrasts) < MOST_STEPS and differ(*map(picture, contrast.keyframes[:2])):
            contrasts.append(contrast)
    if not contrasts:
        return Words(ALIKE)
    remarks = []
    for done, (step, (run, other, *_), keyframes) in enumerate(contrasts):
        progress(f"Looking at {step.text}", done / len(contrasts))
        remarks += [
            Remark(category=category, step=step.id, run=run.run, words=own, other_run=other.run, other_words=theirs)
            for category, own, theirs in told_apart(vlm, [picture(key) for key in keyframes])
        ]
    asked = f"The VLM looked at {len(contrasts)} step{'s' * (len(contrasts) > 1)} where the runs differ"
    return Words(f"{asked}." if remarks else f"{asked}, and had no words that tell the pictures apart.", remarks)


def differ(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether more than the brightness and the noise differ."""
    first, second = (
        np.asarray(Image.fromarray(each).resize(SMALL, Image.Resampling.BOX), float) for each in (one, other)
    )
    second = second * (first.mean() + 1) / (second.mean() + 1)
    return bool(np.mean(np.abs(first - second).max(axis=2) > CHANGED) >= LEAST_CHANGED)


def told_apart(vlm: Vlm, pictures: Sequence[np.ndarray]) -> list[tuple[Category, str, str]]:
    """Words for the first picture and for the second, where every later picture sides with the second."""
    own, theirs = (_described(vlm, picture) for picture in pictures[:2])
    pairs = [
        (name, own[name], theirs[name])
        for name in own
        if name in theirs and _content(own[name]) != _content(theirs[name])
    ]
    for place in reversed(range(len(pictures))):  # the model still holds the second picture
        chances = vlm.choose([pictures[place]], [Choice(QUESTIONS[name][0], answers) for name, *answers in pairs])
        pairs = [pair for pair, chance in zip(pairs, chances, strict=True) if chance[min(place, 1)] >= SURE]
    return pairs


def _described(vlm: Vlm, picture: np.ndarray) -> dict[Category, str]:
    """Without the answers that were cut short."""
    answers = {
        name: vlm.write([picture], question, grammar=f'root ::= "{opening}" {PHRASE}', most=MOST_TOKENS).strip()
        for name, (question, opening) in QUESTIONS.items()
    }
    return {name: answer for name, answer in answers.items() if answer.endswith(".")}


def _content(sentence: str) -> set[str]:
    return {word.strip(".,") for word in sentence.lower().split()} - {"a", "an", "the", "and", "some"}


def _contrasts(comparison: Comparison) -> Iterator[Contrast]:
    """The odd one's first, and the plainest first."""
    runs, steps = comparison.runs, {step.id: step for step in comparison.steps}
    looks = [(run, each) for run in runs for each in run.differences if each.aspect == "look"]
    for run, departure in sorted(looks, key=lambda pair: (pair[0].run != comparison.odd_one_out.run, -pair[1].weight)):
        for step in [steps[departure.step]] if departure.step else steps.values():
            keyframes = {each.run: cell.keyframe for each, cell in zip(runs, step.cells, strict=True) if cell.keyframe}
            peers = [each for each in runs if each is not run and each.run in keyframes and not each.doubt]
            shown = [run, *sorted(peers, key=lambda each: len(each.differences))[:2]]
            if peers and run.run in keyframes:
                yield Contrast(step, shown, [keyframes[each.run] for each in shown])
