"""Lines up the phrases of a line with those of its step, and lists where they part."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stepwatch.engines.language.amounts import Amounts
from stepwatch.engines.language.comparison import Difference
from stepwatch.engines.language.grammar import base_form, stems
from stepwatch.engines.language.omissions import affirmed, denials
from stepwatch.engines.language.readings import readings
from stepwatch.engines.language.restating import edited
from stepwatch.engines.language.roles import Phrase
from stepwatch.engines.language.sentence import CONTENT, Sentence, meaning
from stepwatch.engines.language.words import Word

# Affinities from which a phrase of the line stands for one of the step.
CLEAR_COUNTERPART, COUNTERPART = 0.7, 0.4
PROBE_REACH = 7  # Words of the step on either side of a change that a probe shows.
_WARMTH = {"hot", "warm", "lukewarm", "cool", "cold", "boiling", "ice", "chilled", "room temperature"}
_HOW_MUCH = {"amount", "lot", "lots", "plenty", "bit", "little", "rest", "quantity"}


class Change(NamedTuple):
    difference: Difference
    promise: float  # A first guess, from 0 to 1, at how much it matters.
    premise: str  # Part of the step.
    hypothesis: str  # The same part with this one change.


def find_changes(step: Sentence, line: Sentence, amounts: Amounts) -> Iterator[Change]:
    yield from _negations(step, line)
    measured = [amount.phrase for pair in amounts.agreed + amounts.differing for amount in pair]
    measured += [amount.phrase for amount in amounts.granted]
    spans = readings(line, step, amounts)
    measured += [phrase for phrase in line.phrases if any(start <= phrase.span[0] < stop for start, stop in spans)]
    asked = [phrase for phrase in _joined(step, measured) if phrase not in measured and phrase.role != "negation"]
    new = [
        phrase
        for phrase in _joined(line, measured)
        if phrase not in measured and phrase.head not in line.doer and _novelty(phrase, step) > 0
    ]
    pairs = sorted(
        ((_affinity(one, seen, line), one, seen) for seen in new for one in asked), key=lambda pair: -pair[0]
    )

    def replacements(least: float, *, actions: bool) -> Iterator[Change]:
        for affinity, one, seen in pairs:
            if affinity >= least and seen in new and one in asked and (actions or seen.role != "action"):
                new.remove(seen)
                asked.remove(one)
                yield _replacement(step, line, one, seen)

    yield from replacements(CLEAR_COUNTERPART, actions=False)
    for clause in line.clauses[1:]:
        inside = [phrase for phrase in new if phrase.head in clause]
        if inside and _is_event(clause, step, line):
            new[:] = [phrase for phrase in new if phrase not in inside]
            yield _addition(step, Difference("event", "", line.quote(*clause)), 0.6)
    yield from replacements(COUNTERPART, actions=True)
    for seen in new:
        if seen.role != "action":
            difference = Difference(_role(seen, seen, step), "", _with_preposition(line, seen))
            yield _addition(step, difference, 0.8 * _novelty(seen, step))


def _with_preposition(line: Sentence, phrase: Phrase) -> str:
    if phrase.lead and len(line.quote(phrase.lead, phrase.words[0]).split()) <= 4 and phrase.head.tag != "adverb":
        return line.quote_whole(phrase.lead, phrase)
    if len(phrase.words) == 1 and phrase.head.tag == "adverb" and re.fullmatch(r"\w+(?<!ly)", phrase.head.text):
        return line.quote(*line.clause(phrase.head))  # "Open" or "little" means nothing alone.
    return line.quote_whole(phrase)


def _joined(sentence: Sentence, measured: list[Phrase]) -> list[Phrase]:
    """With "a pile" and "bricks" joined into "a pile of bricks"."""
    phrases: list[Phrase] = []
    for phrase in sentence.phrases:
        last = phrases[-1] if phrases else phrase
        link = sentence.text[last.span[1] : phrase.span[0]].split()
        if last.head.tag == phrase.head.tag == "noun" and link[:1] == ["of"] and len(link) <= 2:
            phrases[-1] = Phrase(last.role, last.words + phrase.words, last.lead)
        elif _only_counts(last) and last not in measured and phrase.head.tag == "noun" and link == ["of"]:
            phrases[-1] = Phrase(phrase.role, last.words + phrase.words, last.lead)  # "A pair of pliers"
        else:
            phrases.append(phrase)
    return phrases


def _only_counts(phrase: Phrase) -> bool:
    return bool(phrase.head.quantity and not phrase.head.quantity.unit)


def _negations(step: Sentence, line: Sentence) -> Iterator[Change]:
    said = [(step.clause(word), denial) for denial in denials(line) if (word := affirmed(denial, step))]
    said += [(denial, line.clause(word)) for denial in denials(step) if (word := affirmed(denial, line))]
    for asked, seen in said:
        expected, found = step.quote(*asked), line.quote(*seen)
        yield Change(Difference("negation", expected, found), 0.8, expected, found)


def _is_event(clause: list[Word], step: Sentence, line: Sentence) -> bool:
    """Whether a later clause is about something else than the step, as a mishap is."""
    verbs = [word for word in clause if word.tag == "verb"]
    if any(map(step.has, verbs)) or not line.verbs or line.verbs[0].span[0] >= clause[0].span[0]:
        return False
    content = [word for word in clause if word.tag in CONTENT]
    return 2 * sum(map(step.has, content)) <= len(content) and (bool(verbs) or len(clause) > 2)


def _novelty(phrase: Phrase, other: Sentence) -> float:
    if quantity := phrase.head.quantity:
        return 0.6 if quantity.unit or quantity.low != 1 else 0.0
    return max((1 - other.likeness(word) for word in phrase.words if word.tag in CONTENT), default=0.0)


def _affinity(asked: Phrase, seen: Phrase, line: Sentence) -> float:
    """How surely `seen` takes the place of `asked`."""
    if (asked.role == "action") != (seen.role == "action"):
        return 0.0
    shares_a_word = any(stems(one.text) & stems(other.text) for one in asked.words for other in seen.words)
    if not shares_a_word and all(map(line.has, asked.words)):
        return 0.0
    one, other = (meaning(" ".join(word.text for word in phrase.words)) for phrase in (asked, seen))
    same_lead = bool(asked.lead and seen.lead and asked.lead.text == seen.lead.text)
    same_kind = asked.head.tag == seen.head.tag
    return float(one @ other) + 0.15 * (asked.role == seen.role) + 0.1 * (same_kind + same_lead) + 0.2 * shares_a_word


def _replacement(step: Sentence, line: Sentence, asked: Phrase, seen: Phrase) -> Change:
    first, last = step.words.index(asked.words[0]), step.words.index(asked.words[-1])
    around = step.words[max(first - PROBE_REACH, 0) : last + 1 + PROBE_REACH]
    offset, part, words = around[0].span[0], step.quote(*around), line.quote(seen)
    if seen.role == "action":
        particles = [word.text for word in line.clause(seen.head) if word.tag == "particle"]
        words = " ".join([base_form(seen.head.text), *particles[:1]])
    changed = edited(part, [((asked.span[0] - offset, asked.span[1] - offset), words)])
    if seen.role == "action":  # Verbs are retold most freely, and mean little alone: "turns the heat up".
        return Change(Difference("action", _onwards(step, asked), _onwards(line, seen)), 0.0, part, changed)
    difference = Difference(_role(asked, seen, step), step.quote_whole(asked), line.quote_whole(seen))
    return Change(difference, 0.4 + 0.6 * _novelty(seen, step), part, changed)


def _onwards(sentence: Sentence, action: Phrase) -> str:
    return sentence.quote(action, sentence.clause(action.head)[-1])


def _addition(step: Sentence, difference: Difference, promise: float) -> Change:
    part = step.quote(*step.words[: 3 * PROBE_REACH])
    return Change(difference, promise, f"{part}.", f"{part}, {difference.seen}.")


def _role(asked: Phrase, seen: Phrase, step: Sentence) -> str:
    if measured := [phrase.role for phrase in (asked, seen) if phrase.head.quantity]:
        return measured[0]
    before, after = ({word.text for word in phrase.words} for phrase in (asked, seen))
    changed = before ^ after or after
    if changed & _WARMTH or before & after & {"heat", "temperature"}:
        return "temperature"
    if changed & _HOW_MUCH and step.has(seen.head):
        return "amount"
    return "object" if seen.role == "object" and asked.role == "place" else asked.role
