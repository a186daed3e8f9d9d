"""What logs and captions put around an action: prefixes, its stage, its count, and other actions on the same line."""

from __future__ import annotations

import re
from typing import NamedTuple

from stepwatch.engines.patterns import caseless
from stepwatch.protocols.quantities import find_quantities

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PREFIX = re.compile(
    r"^(?:(?:\[[^\]]{1,40}\]|(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?Z?"
    r"|INFO|DEBUG|(?i:step) \d+|\d+\.)[:-]? +)+"
    r"(?:[A-Z][a-z]+: +)?"  # after a time or a level, this is who did it
)
_SUFFIX = caseless(r" ?[-:,\u2013\u2014] (?:ok|done|success|complete|passed)\.?$")
_DOER = r"(?:(?:he|she|they|I|we|the \w+) )?(?:(?:is|are|am|has|have|now|then) ){0,2}"
_PLAN = caseless(rf"^(?:next,? )?{_DOER}(?:about to|going to|will|(?:I|we|he|she|they)'ll|plans? to|prepar\w+ to)\b")
_STAGE = caseless(
    rf"^{_DOER}(?:start\w*|beg[aiu]n\w*|(?P<later>continu\w+|resum\w+|finish\w*|still|keeps?|kept)) (?=\w+ing\b)"
)
_AGAIN = caseless(
    r",? ?\b(?:again|once more|one more time|(?:for )?(?:an? |the )?(?:second|third|another|extra) time)\b"
)
_REPEATS = caseless(r"\brepeat(?:s|ed|ing)?\b")
_RETURNING = caseless(r"\b(?:(?:go(?:es|ing)?|went|c[ao]m(?:es?|ing)) back|start\w* (?:over|again|afresh)) and ")
_COUNT = caseless(r",? ?\b(?:twice|once(?=\.?$)|\w+ times)\b")
_STATUS = caseless(
    r"^(?:(?:all|the|run|job|procedure|task|work|cycle|session|log|is|was|has|of|ok|okay|ready|done|start\w*|beg[aiu]n"
    r"|end\w*|finish\w*|complet\w+|successful\w*)\b\W*)+$"
)
_HANDLING = caseless(
    rf"^{_DOER}(?:(?:pick\w*|put\w*|sets?|setting) (?:up|down|aside)|(?:reach|look)\w* (?:for|at)"
    r"|grab\w*|fetch\w*|h[eo]ld\w*)\b"
)
_BETWEEN_ACTIONS = caseless(r"(?:,? and then|,? then|,? and|[;.]) ")
_PROHIBITION = caseless(r"^(?:do not|don't|never|avoid)\b")
_SAYS_MISTAKE = caseless(r"\b(?:mistake|error|correct\w*|re-?d(?:o|id|oes|one)|spil\w+|mess|wrong|extra|excess)\b")
_SMALL_WORDS = {"with", "from", "into", "onto", "over", "some", "then", "them", "that", "this", "thei", "back"}


class Wording(NamedTuple):
    action: str  # the words that tell what was done
    planned: bool
    continued: bool  # it carries on or finishes what was begun before
    handling: bool  # it may be only getting ready, as in picking a part up
    status: bool  # it may be only about the run, as in "Job finished"


def wording_of(text: str) -> Wording:
    text = _SUFFIX.sub("", _PREFIX.sub("", _COLOUR.sub("", text))) or text
    stage = _STAGE.match(text)
    action = text[stage.end() :] if stage else text
    marks = _PLAN.match(text), stage and stage["later"], _HANDLING.match(action), _STATUS.match(text[:200])
    return Wording(action, *map(bool, marks))


def clauses_of(action: str) -> list[str]:
    return [clause for clause in _BETWEEN_ACTIONS.split(action) if clause]


def says_again(action: str, step_text: str) -> bool:
    return any(cue.search(action) and not cue.search(step_text) for cue in (_AGAIN, _REPEATS))


def stated_count(action: str) -> int | None:
    quantities = find_quantities(count.group()) if (count := _COUNT.search(action)) else []
    return round(quantities[0].low) if quantities else None


def without_counts(action: str, step_text: str, *, repeatable: bool) -> str:
    """How often is for the rules to judge, unless the step's own text says it."""
    for cue in (_RETURNING, _AGAIN, _COUNT) if repeatable else (_RETURNING, _AGAIN):
        action = action if cue.search(step_text) else cue.sub("", action) or action
    return action


def is_prohibition(step_text: str) -> bool:
    return bool(_PROHIBITION.match(step_text))


def may_concern(action: str, mistaken: str) -> bool:
    """Whether a line speaks of a mistake, or of something in the `mistaken` words."""
    return bool(_SAYS_MISTAKE.search(action)) or shares_a_word(action, mistaken)


def shares_a_word(action: str, other: str) -> bool:
    """Apart from who acts."""
    first, second = (_beginnings(re.sub(f"^{_DOER}", "", text, flags=re.IGNORECASE)) for text in (action, other))
    return bool(first & second - _SMALL_WORDS)


def spells_out(clause: str, step_text: str) -> bool:
    """Whether a clause has nearly all of a step's words. A scrap such as "and removed it" fits too many steps."""
    wanted = _beginnings(step_text)
    return len(clause.split()) > 2 and len(wanted & _beginnings(clause)) >= 0.75 * max(len(wanted), 1)


def _beginnings(text: str) -> set[str]:
    """Of the longer words, so that their endings do not matter."""
    return {word[:4] for word in re.findall(r"\w{4,}", text.lower())}
