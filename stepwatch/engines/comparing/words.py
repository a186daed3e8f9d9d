"""Has the VLM put differences of look into words, under VideoSetDiff's categories.

Asked how two pictures differ, a small model always finds something. So it is never asked that. Where their pixels
differ, it answers the same question of each alone, and two answers count only if it can match them to the pictures.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stepwatch.engines.comparing.changes import Change, change_in
from stepwatch.engines.comparing.results import Category, ComparedRun, ComparedStep, Comparison, Remark, Words
from stepwatch.engines.vlm.interface import Choice, Vlm

MOST_STEPS = 2
MOST_TOKENS = 30
SURE = 0.75
PHRASE = '(" " [a-z] [a-z-]{0,19} ","?)+ "."'


class Question(NamedTuple):
    prompt: str
    opening: str  # of its answer
    premise: str = ""  # a question to which the answer must be yes, or it would describe what is not there
    of_the_scene: bool = False  # asked only where much of the picture differs


A_HAND = "Can you see a human hand in this picture?"

# Time is measured, and no picture shows a motivation.
QUESTIONS: dict[Category, Question] = {
    "object": Question("Name the objects in this picture.", "There is"),
    "action": Question("What is the hand doing?", "The hand is", A_HAND),
    "hand": Question("What is the hand touching?", "The hand touches", A_HAND),
    "tool": Question("Which tool is in use?", "The tool in use is", "Is a hand holding a tool in this picture?"),
    "human": Question("What is the person wearing?", "The person wears", "Can you see a person's clothes?", True),
    "place": Question("What kind of place is this?", "The place is", of_the_scene=True),
    "viewpoint": Question("From where does the camera look?", "The camera looks from", of_the_scene=True),
}

NO_PICTURES = "These runs have no keyframes of the same step, so the VLM was not asked."
ALIKE = "No run's keyframes differ where it does, so the VLM was not asked."


class Contrast(NamedTuple):
    """One step's keyframes in a run that differs there, and in up to two others."""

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
    asked: list[set[int]] = []
    remarks = []
    for step, (run, other, *_), keyframes in _contrasts(comparison):
        fresh = len(asked) < MOST_STEPS and set(keyframes) not in asked
        if fresh and (change := change_in([keyframe(key) for key in keyframes])):
            progress(f"Looking at: {step.text}", None)
            asked.append(set(keyframes))
            remarks += [
                Remark(category=name, step=step.id, run=run.run, words=own, other_run=other.run, other_words=theirs)
                for name, own, theirs in told_apart(vlm, change)
            ]
    if not asked:
        return Words(ALIKE)
    looked = f"The VLM looked at {len(asked)} difference{'s' * (len(asked) > 1)} between keyframes"
    return Words(f"{looked}." if remarks else f"{looked}, and had no words that tell the pictures apart.", remarks)


def told_apart(vlm: Vlm, change: Change) -> list[tuple[Category, str, str]]:
    """Words for the first picture and for the second, where any third sides with the second."""
    names = [name for name, question in QUESTIONS.items() if change.wide or not question.of_the_scene]
    own = _described(vlm, change.pictures[0], names)
    theirs = _described(vlm, change.pictures[1], list(own))
    pairs = [(name, own[name], theirs[name]) for name in theirs if _content(own[name]) != _content(theirs[name])]
    for place in (1, 0, 2)[: len(change.pictures)]:  # the model still holds the second picture
        choices = [Choice(QUESTIONS[name].prompt, answers) for name, *answers in pairs]
        chances = vlm.choose([change.pictures[place]], choices)
        pairs = [pair for pair, chance in zip(pairs, chances, strict=True) if chance[min(place, 1)] >= SURE]
    return pairs


def _described(vlm: Vlm, picture: np.ndarray, names: Sequence[Category]) -> dict[Category, str]:
    """Without the answers that were cut short."""
    premises = sorted({QUESTIONS[name].premise for name in names} - {""})
    chances = vlm.choose([picture], [Choice(premise) for premise in premises])
    holding = {"", *(premise for premise, (yes, _) in zip(premises, chances, strict=True) if yes >= SURE)}
    answers = {}
    for name in names:
        if (question := QUESTIONS[name]).premise in holding:
            grammar = f'root ::= "{question.opening}" {PHRASE}'
            answers[name] = vlm.write([picture], question.prompt, grammar=grammar, most=MOST_TOKENS).strip()
    return {name: answer for name, answer in answers.items() if answer.endswith(".")}


def _content(sentence: str) -> set[str]:
    return {word.strip(".,") for word in sentence.lower().split()} - {"a", "an", "the", "and", "some"}


def _contrasts(comparison: Comparison) -> Iterator[Contrast]:
    """The odd one's first, and the plainest first."""
    runs, odd = comparison.runs, comparison.odd_one_out.run
    visible = [(run, each) for run in runs for each in run.differences if each.aspect == "look" or each.mistake]
    for run, departure in sorted(visible, key=lambda pair: (pair[0].run != odd, -pair[1].weight)):
        # What a step left undone can be seen only in the pictures of the steps after it.
        first = next((place for place, step in enumerate(comparison.steps) if step.id == departure.step), 0)
        for step in comparison.steps[first:]:
            keyframes = {each.run: cell.keyframe for each, cell in zip(runs, step.cells, strict=True) if cell.keyframe}
            peers = [each for each in runs if each is not run and each.run in keyframes and not each.doubt]
            if peers and run.run in keyframes:
                shown = [run, *sorted(peers, key=lambda each: len(each.differences))[:2]]
                yield Contrast(step, shown, [keyframes[each.run] for each in shown])
                break
