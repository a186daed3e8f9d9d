"""Finds the measurements that a line reports and its step gives no value for."""

from __future__ import annotations

from itertools import pairwise

from stepwatch.engines.language.amounts import Amounts, amounts_in
from stepwatch.engines.language.grammar import base_form
from stepwatch.engines.language.sentence import CONTENT, Sentence
from stepwatch.engines.language.words import Word

_FINDING_OUT = frozenset(("measure", "weigh", "count", "read", "check", "test", "record", "note", "log", "take"))
MOST_LABEL_WORDS = 2  # Beside a reading, as in "pulse 64 a minute".


def readings(line: Sentence, step: Sentence, amounts: Amounts) -> list[tuple[int, int]]:
    """The spans to leave out of "Weighed the patient: 72 kg" or "Pulse 64 noted"."""
    if _has_a_loose_amount(step):
        return []
    values_asked = [amount.quantity for amount in amounts_in(step)]
    compared = {done.phrase.head for _, done in amounts.agreed + amounts.differing}
    compared |= {word for word in line.words if word.quantity and any(map(word.quantity.comparable, values_asked))}
    free = [amount for amount in amounts_in(line) if amount.phrase.head not in compared]
    # "Take" finds something out only in a step with no more to it: "take the pulse", not "take the cap off".
    moves = any(word.tag in ("particle", "preposition") for word in step.words)
    finds_out = any(base_form(verb.text) in _FINDING_OUT and not (verb.text == "take" and moves) for verb in step.verbs)
    spans = []
    for before, clause in pairwise([[], *line.clauses]):
        values = [amount for amount in free if amount.phrase.head in clause]
        if values and before and compared.isdisjoint(clause) and _is_an_aside(clause, finds_out):
            stop = clause[-1].span[1]
            spans.append((before[-1].span[1], stop + line.text.startswith(")", stop)))
        elif finds_out:
            spans += [amount.phrase.span for amount in values if not amount.thing]
    return spans


def _is_an_aside(clause: list[Word], finds_out: bool) -> bool:
    labels = [word for word in clause if word.tag in CONTENT and len(word.text) > 1]
    return all(word.tag != "verb" for word in labels) and len(labels) <= MOST_LABEL_WORDS * finds_out


def _has_a_loose_amount(step: Sentence) -> bool:
    """ "A pinch of salt" gives a value, though not one to reckon with."""
    opened = False
    for word in step.words:
        if opened and word.text == "of":
            return True
        opened = word.text in ("a", "an") or (opened and word.tag == "noun")
    return False
