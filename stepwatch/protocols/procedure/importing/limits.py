"""Time limits from a step's wording. A wrong limit accuses someone falsely, so any doubt means none."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from stepwatch.protocols.procedure.importing.wording import (
    ATTENDED,
    OPEN_ENDED,
    UNATTENDED,
    VERBS,
    opening_verb,
    vocabulary,
    words_of,
)

LONGEST_SECONDS = 4 * 3600  # nobody keeps a run going through more
LONGEST_TEXT = 1000
BY_MACHINE = vocabulary("agitate blend flush grind invert mix pump rinse shake swirl vortex wash")  # when it is long
BY_HAND_SECONDS = 120
SLACK_SECONDS = 60  # for fetching and setting up
MENTIONS_TIME = re.compile(r"\b(?:sec|min|h(?:ou)?r|day|week)|\d ?(?:s|h|sec|min|hr)", re.IGNORECASE)
DOUBTS = {
    "it ends on a result, not on the clock": r"until|till|or when|as needed|as necessary|or (?:longer|more|less|so)",
    "it is a choice or a condition": r"if|unless|or|may|can|could|should|will|optional\w*|depending|otherwise"
    r"|overnight",
    "it is not the whole step's time": r"each|every|per|apiece|sides?|times|twice|thrice|repeat\w*|cycles?|batches"
    r"|intervals?|bursts?|at a time|\d+ ?[x\u00d7](?! ?g)(?= *(?:for|with|in|\d|$))|more|another|additional"
    r"|further|last|first",
    "it is a setting, a deadline or a shelf life": r"timers?|set (?!aside|for)\w+|^set for|program\w*|select"
    r"|schedule|within|ahead"
    r"|in advance|keeps|lasts|stores?|stored|good for|stable|enough|start|begin",
    "it says what not to do": r"not|never|don't|avoid|without",
    "other work goes on during it": r"while|meanwhile|meantime|during",
}
DOUBT_PATTERNS = {why: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for why, words in DOUBTS.items()}
ALONGSIDE = re.compile(r"\b(?:meanwhile|while|whilst|meantime|during|at the same time|as (?:it|they|the))\b", re.I)
HEDGES = r"(?:(?:about|around|approx\.?|approximately|roughly|a full|a good|at least|up to|~) ?)?"
CLAUSE_END = re.compile(
    r"(?<!\b\w)[.!]\s+(?=[A-Z])|(?<=[a-z]{2})\.(?=[A-Z])|(?<=\bg)\. |[;:,] | (?=(?:and|then|before|after) )"
)


class Limits(NamedTuple):
    least: float | None
    most: float | None
    source: str
    wait: bool = False
    open_ended: bool = False  # a longer wait does no harm


def generous(low: float, high: float, *, rough: bool) -> tuple[float | None, float | None]:
    """Half of the least to twice the most, or a third to three times if the time is only an estimate."""
    factor = 3 if rough else 2
    most = float(math.ceil(high * factor + SLACK_SECONDS)) if math.isfinite(high) else None
    return float(math.floor(low / factor)) or None, most


def is_attended(text: str, seconds: float) -> bool:
    verb = opening_verb(text)
    return verb in ATTENDED and (verb not in BY_MACHINE or seconds <= BY_HAND_SECONDS)


def is_unattended(text: str) -> bool:
    return opening_verb(text) in UNATTENDED or text.lower().startswith("set aside")


def limits_from(text: str, following: str) -> Limits | str | None:
    """The limits, or why a time in `text` gives none, or None if it holds no time. `following` is the next step."""
    if len(text) > LONGEST_TEXT or not MENTIONS_TIME.search(text):
        return None
    from stepwatch.protocols.quantities import find_quantities

    times = [quantity for quantity in find_quantities(text) if quantity.dimension == "time"]
    if len(times) != 1:
        return "it names several times" if times else None
    (time,) = times
    before, after = text[: time.span[0]], text[time.span[1] :]
    rest = f"{before} {after}".replace("\u2019", "'")
    if re.match(r"(?:within|in|after|every)\b", time.text, re.IGNORECASE):
        return "it may be the time of something else"
    if why := next((why for why, pattern in DOUBT_PATTERNS.items() if pattern.search(rest)), None):
        return why
    if (time.high if math.isfinite(time.high) else time.low) > LONGEST_SECONDS:
        return "it is longer than a run is followed"

    *earlier, own = CLAUSE_END.split(before)
    later = CLAUSE_END.split(f"time{after}")[1:]
    own = re.sub(r"^(?:and|then) ", "", own)
    verb = opening_verb(own)
    lead = re.sub(rf"{HEDGES}$", "", own.lower()).split()
    if verb in ATTENDED | UNATTENDED and lead[-1:] != ["for"]:
        # "Bake 15 minutes", but not "Stir after 5 minutes" or "Mix the 5 minute epoxy".
        timed = not re.search(r"\b(?:in|after|at|to|by|of|the|a|an|some|than|from|with|on|into)$|\($", " ".join(lead))
        timed &= bool(re.match(r" ?(?:[^\w\s]|$|(?:at|in|on|over|under|with|to|and|then|\w+ed)\b)", after))
    else:
        timed = lead[-1:] == ["for"]
    if not timed or set(words_of(own)) & {"is", "are", "was", "be"}:
        return "it may be the time of something else"

    alone = not any(map(_is_work, earlier + later))
    least, most = generous(time.low, time.high, rough=time.approximate)
    if is_attended(own, time.low) and not re.search(r"\b(?:shaker|rotator|mixer|machine|stirrer|rocker)\b", rest):
        found = Limits(least, most if alone else None, time.text)
    elif not alone:
        return "the step holds other work"
    elif is_unattended(own) and not ALONGSIDE.search(following[:LONGEST_TEXT]) and not re.search(r", \w+ing\b", rest):
        found = Limits(least, most, time.text, wait=True, open_ended=verb in OPEN_ENDED or verb == "set")
    else:  # the camera may see only its beginning
        found = Limits(None, most, time.text)
    return found if found.least or found.most else "the camera may see only part of it"


def _is_work(clause: str) -> bool:
    """Anything but a phrase of manner or place, such as "covered", "stirring often" or "in a bowl"."""
    words = words_of(clause)
    if words in ([], ["cover"], ["before", "serving"], ["before", "use"]):
        return False
    manner = words[0].endswith(("ing", "ed", "ly")) or words[0] in ("in", "on", "at", "with", "over", "under")
    return not manner or words[0] in VERBS or bool(opening_verb(clause))
