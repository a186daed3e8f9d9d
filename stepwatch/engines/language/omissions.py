"""Finds what a sentence says was not done, or must not be."""

from __future__ import annotations

from itertools import pairwise

from stepwatch.engines.language.grammar import base_form, stems
from stepwatch.engines.language.sentence import CONTENT, Sentence
from stepwatch.engines.language.words import Word

_LEAVING_UNDONE = frozenset(("skip", "forget", "omit", "neglect", "fail", "avoid", "refrain"))
_EMPTY_WORDS = frozenset(("step", "bother", "part", "entirely", "altogether", "completely", "do"))


def denials(sentence: Sentence) -> list[list[Word]]:
    """Each stretch from a word of denial to the end of its clause."""
    found = []
    for clause in sentence.clauses:
        for index, word in enumerate(clause):
            if _denies(word):
                found.append(clause[index - (index > 0 and clause[index - 1].tag == "auxiliary") :])
                break
    return found


def denied_words(sentence: Sentence) -> list[Word]:
    return [word for denial in denials(sentence) for word in denial if word.tag in CONTENT and not _is_empty(word)]


def affirmed(denial: list[Word], other: Sentence) -> Word | None:
    """The word of the other sentence that says, undenied, the first thing that this denies."""
    first = next((word for word in denial if word.tag in CONTENT and not _is_empty(word)), None)
    forms = [word for word in other.content if first and stems(word.text) & stems(first.text)]
    return forms[0] if forms and not set(forms) & set(denied_words(other)) else None


def is_bare_omission(line: Sentence) -> bool:
    """Whether the line says that something was left out, and not what."""
    names_a_step = any(word.text in ("step", "this", "that", "it", "skipped") for word in line.words)
    return names_a_step and bool(denials(line)) and all(map(_is_empty, line.content))


def obeys(line: Sentence, step: Sentence) -> bool:
    """Whether all that the line denies is what the step forbids."""
    forbidden = {stem for word in denied_words(step) for stem in stems(word.text)}
    denied = [[word for word in denial if word.tag in CONTENT and not _is_empty(word)] for denial in denials(line)]
    return bool(denied) and all(words and stems(words[0].text) & forbidden for words in denied)


def only_obeys(line: Sentence, step: Sentence) -> bool:
    """Whether the line says no more than that a forbidden thing was not done."""
    told = [word for word in line.content if word not in line.doer and not _is_empty(word)]
    denied = denied_words(line)
    return _is_a_ban(step) and obeys(line, step) and all(step.has(w) and (w.tag != "verb" or w in denied) for w in told)


def breaks_a_ban(line: Sentence, step: Sentence) -> bool:
    """Whether the line tells, undenied, all that the step forbids."""
    forbidden = denied_words(step)
    return bool(forbidden) and _is_a_ban(step) and not denials(line) and all(map(line.has, forbidden))


def _is_a_ban(step: Sentence) -> bool:
    return all(verb in denied_words(step) or _is_empty(verb) for verb in step.verbs)


def says_not_done(line: Sentence, step: Sentence) -> bool:
    """Whether the line denies the step's action, and reports nothing else as done."""
    denied = denied_words(line)
    if not denied:
        return is_bare_omission(line)
    if obeys(line, step):
        return False
    if any(verb not in denied and not _is_empty(verb) for verb in line.verbs):
        return False
    if not any(word.text not in ("no", "without") and _denies(word) for word in line.words):
        return False
    # To deny only a later one of the step's actions is to do the step wrongly.
    later = [verb for before, verb in pairwise(step.words) if verb.tag == "verb" and before.tag == "conjunction"]
    return not any(map(line.has, later)) or line.has(step.verbs[0])


def _denies(word: Word) -> bool:
    return word.tag == "negation" or base_form(word.text) in _LEAVING_UNDONE


def _is_empty(word: Word) -> bool:
    return _denies(word) or base_form(word.text) in _EMPTY_WORDS
