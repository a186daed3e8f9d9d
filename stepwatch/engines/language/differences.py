"""Names what a line has that its step has not, and ranks it by how much it matters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from stepwatch.engines.language.amounts import Amount, Amounts
from stepwatch.engines.language.comparison import Difference
from stepwatch.engines.language.grammar import base_form, lemmas, stems
from stepwatch.engines.language.omissions import denials, denied_words
from stepwatch.engines.language.restating import edited
from stepwatch.engines.language.roles import Phrase
from stepwatch.engines.language.sentence import CONTENT, Sentence, meaning
from stepwatch.engines.language.words import Word

COUNTERPART = 0.5  # The affinity from which a phrase of the line stands for one of the step.
MOST_PROBES = 3
PROBE_REACH = 6  # Words of the step on either side of a change that a probe shows.
HARMLESS = 0.0  # A change is left unsaid below this doubt, if another is above it.
_WARMTH = frozenset(("hot", "warm", "lukewarm", "cool", "cold", "boiling", "ice", "chilled", "heat", "temperature"))


class Candidate(NamedTuple):
    difference: Difference
    promise: float  # A first guess at how much it matters.
    premise: str  # Part of the step.
    hypothesis: str  # The same part with this one change.


def amount_differences(step: Sentence, line: Sentence, amounts: Amounts) -> list[Difference]:
    return [_amount_difference(step, line, wanted, done) for wanted, done in amounts.differing]


def word_differences(
    step: Sentence, line: Sentence, amounts: Amounts, doubt: Callable[[str, str], float]
) -> list[Difference]:
    """Most new words are synonyms. Each change is put into the step alone, to see whether the step still holds."""
    if negations := list(_negations(step, line)):
        return negations
    candidates = sorted(_changes(step, line, amounts), key=lambda candidate: -candidate.promise)[:MOST_PROBES]
    if len(candidates) < 2:
        return [candidate.difference for candidate in candidates] or [Difference("manner", step.text, line.text)]
    probed = [(doubt(candidate.premise, candidate.hypothesis), candidate) for candidate in candidates]
    ranked = sorted(probed, key=lambda pair: -pair[0] - 4 * pair[1].promise)
    return [candidate.difference for score, candidate in ranked if score > HARMLESS] or [ranked[0][1].difference]


def _amount_difference(step: Sentence, line: Sentence, wanted: Amount, done: Amount) -> Difference:
    role = done.phrase.role
    same = wanted.thing and done.thing and all(map(step.has, done.thing.words)) and line.has(wanted.thing.head)
    expected = wanted.phrase if same and wanted.quantity.unit else wanted.thing or wanted.phrase
    if role != "amount":
        return Difference(role, wanted.quantity.text, done.quantity.text)
    return Difference(role, step.quote(wanted.phrase, expected), line.quote(done.phrase, done.thing or done.phrase))


def _negations(step: Sentence, line: Sentence) -> Iterator[Difference]:
    for denial in denials(line):
        if asked := _affirmed(denial, step):
            yield Difference("negation", step.quote(*step.clause(asked)), line.quote(*denial))
    for denial in denials(step):
        if done := _affirmed(denial, line):
            yield Difference("negation", step.quote(*denial), line.quote(*line.clause(done)))


def _affirmed(denial: list[Word], other: Sentence) -> Word | None:
    """The word of the other sentence that says, undenied, the first thing that this denies."""
    denied = denied_words(other)
    for word in [word for word in denial[1:] if word.tag in CONTENT][:1]:
        forms = [found for found in other.content if stems(found.text) & stems(word.text)]
        if forms and not any(found in denied for found in forms):
            return forms[0]
    return None


def _changes(step: Sentence, line: Sentence, amounts: Amounts) -> Iterator[Candidate]:
    agreed = [done.phrase for _, done in amounts.agreed + amounts.differing]
    new = [p for p in line.phrases if p not in agreed and p.head not in line.doer and _novelty(p, step) > 0]
    for clause in line.clauses:  # A later clause about something else is an event of its own.
        inside = [phrase for phrase in new if phrase.head in clause]
        if inside and _is_event(clause, step, line):
            new = [phrase for phrase in new if phrase not in inside]
            yield _addition(step, Difference("event", "", line.quote(*clause)), 0.8)
    kept = [wanted.phrase for wanted, _ in amounts.agreed + amounts.differing]
    pairs = [(_affinity(asked, seen, line), asked, seen) for seen in new for asked in step.phrases if asked not in kept]
    for affinity, asked, seen in sorted(pairs, key=lambda pair: -pair[0]):
        if affinity >= COUNTERPART and seen in new and asked not in kept:
            new.remove(seen)
            kept.append(asked)
            yield _replacement(step, line, asked, seen)
    for seen in new:
        if seen.role != "action":
            words = line.quote(seen.lead, seen) if seen.lead else line.quote(seen)
            yield _addition(step, Difference(_role(None, seen), "", words), 0.8 * _novelty(seen, step))


def _is_event(clause: list[Word], step: Sentence, line: Sentence) -> bool:
    verbs = [word for word in clause if word.tag == "verb"]
    if clause is line.clauses[0] or any(map(step.has, verbs)) or (verbs and verbs[0] is line.verbs[0]):
        return False
    content = [word for word in clause if word.tag in CONTENT]
    unmet = sum(not line.has(verb) for verb in step.verbs[1:])
    return 2 * sum(map(step.has, content)) < len(content) + (not unmet) and (bool(verbs) or len(clause) > 2)


def _novelty(phrase: Phrase, other: Sentence) -> float:
    if phrase.head.quantity:
        return 0.6 if phrase.head.quantity.unit or phrase.head.quantity.low != 1 else 0.0
    return max((1 - other.likeness(word) for word in phrase.words if word.tag in CONTENT), default=0.0)


def _affinity(asked: Phrase, seen: Phrase, line: Sentence) -> float:
    """How surely `seen` takes the place of `asked`."""
    if (asked.role == "action") != (seen.role == "action") or asked.role == "negation":
        return 0.0
    shares_a_word = any(stems(one.text) & stems(other.text) for one in asked.words for other in seen.words)
    if not shares_a_word and all(map(line.has, asked.words)):
        return 0.0
    names = (" ".join(word.text for word in phrase.words) for phrase in (asked, seen))
    cosine = float(meaning(next(names)) @ meaning(next(names)))
    same_lead = bool(asked.lead and seen.lead and asked.lead.text == seen.lead.text)
    return cosine + 0.3 * (asked.role == seen.role) + 0.1 * same_lead + 0.2 * shares_a_word


def _replacement(step: Sentence, line: Sentence, asked: Phrase, seen: Phrase) -> Candidate:
    first, last = step.words.index(asked.words[0]), step.words.index(asked.words[-1])
    around = step.words[max(first - PROBE_REACH, 0) : last + 1 + PROBE_REACH]
    offset, words = around[0].span[0], line.quote(seen)
    if seen.role == "action":
        words = " ".join([base_form(seen.head.text), *(word.text for word in seen.words[1:])])
    part = step.quote(*around)
    changed = edited(part, [((asked.span[0] - offset, asked.span[1] - offset), words)])
    promise = 0.3 if seen.role == "action" else 0.4 + 0.6 * _novelty(seen, step)  # Verbs are retold most freely.
    return Candidate(Difference(_role(asked, seen), step.quote(asked), line.quote(seen)), promise, part, changed)


def _addition(step: Sentence, difference: Difference, promise: float) -> Candidate:
    part = step.quote(*step.words[: 4 * PROBE_REACH]) if step.words else ""
    return Candidate(difference, promise, f"{part}.", f"{part}, {difference.seen}.")


def _role(asked: Phrase | None, seen: Phrase) -> str:
    phrases = [phrase for phrase in (asked, seen) if phrase]
    if measured := [phrase.role for phrase in phrases if phrase.head.quantity]:
        return measured[0]
    texts = [{word.text for word in phrase.words} & _WARMTH for phrase in phrases]
    if seen.role != "action" and all(texts):
        return "temperature"
    if all("NOUN" not in lemmas(phrase.head.text) for phrase in phrases) and seen.role != "action":
        return "manner"
    return phrases[0].role
