"""Rewrites a step and a line so that they differ only where an entailment model is a good judge.

Such a model cannot convert units, and takes "the nurse" for news that the step does not hold.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from stepwatch.engines.language.amounts import Amount, Amounts
from stepwatch.engines.language.grammar import base_form, stems, verb_form
from stepwatch.engines.language.readings import readings
from stepwatch.engines.language.roles import Phrase
from stepwatch.engines.language.sentence import Sentence, read

LONGEST_PREMISE = 400  # Characters, so that a step and a line fit the model together.
BRANCH_TAKEN = 0.5  # The share of a branch's words that a line must have to be following it.
_BE = "is", "are", "was", "were"
_IF = re.compile(r"^\(?If ")
_SENTENCE = re.compile(r".+?(?:[.!?;]\s|$)")

Edit = tuple[tuple[int, int], str]


def restate(line: Sentence, step: Sentence, amounts: Amounts) -> str:
    """The line as a command, with the step's words for each quantity that agrees, and without its readings."""
    spans: dict[Amount, tuple[int, int]] = {}
    for wanted, done in amounts.agreed:  # "A minute (60 s)" becomes one quantity.
        start, stop = done.phrase.span
        spans[wanted] = (spans[wanted][0], stop + line.text.startswith(")", stop)) if wanted in spans else (start, stop)
    edits = [(span, wanted.quantity.text) for wanted, span in spans.items()]
    edits += [(span, "") for span in readings(line, step, amounts)]
    if line.doer and not any(step.has(word) for word in line.doer):
        edits.append(_without_doer(line))
    else:
        edits += _without_passive(line, step)
    return edited(line.text, edits)


def in_full(step: Sentence, line: Sentence, steps: Sequence[Sentence]) -> Sentence:
    """The step with "the pads" written out as "the brake pads", if the line and another step both call them so."""
    edits = []
    for thing in step.things:
        names = (name for other in steps for name in other.things if len(name.words) > len(thing.words) == 1)
        for name in names:
            if stems(name.head.text) & stems(thing.head.text) and any(_names(name, seen) for seen in line.things):
                edits.append((thing.span, " ".join(word.text for word in name.words)))
                break
    return read(edited(step.text, edits)) if edits and not step.is_cut else step


def _names(name: Phrase, seen: Phrase) -> bool:
    return all(any(stems(word.text) & stems(other.text) for other in seen.words) for word in name.words)


def premise(step: Sentence, line: Sentence) -> str:
    """The step or, of a long one, the sentences that share most with the line.

    "If it leaks, tighten it" does not imply that it leaked. So the branch that the line follows is stated as a fact.
    """
    sentences = list(_SENTENCE.finditer(step.text))

    def shared(sentence: re.Match[str]) -> float:
        told = [line.has(word) for word in step.content if sentence.start() <= word.span[0] < sentence.end()]
        return sum(told) / (len(told) or 1)

    branches = [sentence for sentence in sentences if _IF.match(sentence.group())]
    taken = max((branch for branch in branches if shared(branch) >= BRANCH_TAKEN), key=shared, default=None)
    sentences = [sentence for sentence in sentences if not taken or sentence is taken or sentence not in branches]
    while len(sentences) > 1 and sum(len(sentence.group()) for sentence in sentences) > LONGEST_PREMISE:
        sentences.remove(min(reversed(sentences), key=shared))
    texts = (_IF.sub("", sentence.group()) if sentence is taken else sentence.group() for sentence in sentences)
    return "".join(texts).rstrip(". ") + "."


def edited(text: str, edits: list[Edit]) -> str:
    for (start, stop), replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[stop:]
    return text


def _without_passive(line: Sentence, step: Sentence) -> list[Edit]:
    """The models read "the label is stuck" as a mishap, even where the step says to stick it."""
    for index, (be, verb) in enumerate(pairwise(line.words)):
        if be.text in _BE and index and verb.tag == "verb" and verb_form(verb.text) == "past":
            is_asked = any(stems(verb.text) & stems(asked.text) for asked in step.verbs)
            if not is_asked or len(line.verbs) > 1:
                break
            opening = f"{base_form(verb.text).capitalize()} {line.text[:1].lower()}"
            return [((0, 1), opening), ((line.words[index - 1].span[1], verb.span[1]), "")]
        if be.tag not in ("determiner", "noun"):
            break
    return []


def _without_doer(line: Sentence) -> Edit:
    start, stop = line.doer[0].span[0], line.doer[-1].span[1]
    after = next((word for word in line.words if word.span[0] >= stop and word.tag != "auxiliary"), None)
    passive = after and after.text.endswith("ed") and re.search(r"\b(is|was|being)\b", line.text[stop : after.span[0]])
    replacement = "someone"
    if after and after.tag == "verb" and not passive:
        stop, replacement = after.span[1], base_form(after.text)
    return (start, stop), replacement if start else replacement.capitalize()
