"""How a speaker stands to an action, read from English grammar words alone: doing it, about to, done, or none."""

from __future__ import annotations

from typing import Literal, NamedTuple

from stepwatch.engines.patterns import caseless

When = Literal["now", "soon", "earlier"]

DOING, TELLING, WONDERING = 1.0, 0.5, 0.3  # the share of full evidence that each kind of talk carries


class Stance(NamedTuple):
    when: When
    weight: float
    action: str  # the words that are left when those about the speaker and the time are gone
    announced: bool = False  # with a word such as "now", "next" or "done"


_ME = r"(?:I|we)"
_FILLER = (
    r"(?:ok(?:ay)?|so|and|but|right|al+ ?right|well|um+|uh+|er|oh|hmm+|yeah|yes|good|great|wait|here|first"
    r"|(?:hang|hold) on)"
)
_IRREGULAR_PAST = (
    "did|took|made|got|gave|threw|drew|wrote|held|laid|broke|blew|ground|wound|spun|shook|tore|stuck|hung|brought|"
    "swept|bent|built|froze|fed|lit|slid|ran|went|found|left|sent|dug|kept|chose|drove|wore"
)
_PAST = rf"(?:\w{{2,}}(?<!e)ed|{_IRREGULAR_PAST})"
_ADVERBS = r"(?:(?:just|already|also|all|now|still|then|been|only|really|probably|\w+ly) ){0,3}"

_BOUNDARY = caseless(
    r"(?<=[.?!;])(?<!\b[a-z]\.)\s"
    rf"|(?<=,)\s(?=(?:(?:and|so) )?(?:(?:now|next|then)\b(?![.?!]|$)|{_ME}\b(?! (?:think|guess|hope|suppose))))"
    rf"|\s(?=(?:and|so) (?:now|next|then)\b|but (?:now |first )?{_ME}\b)"
)
_SUBJECT = caseless(rf"\b(?:{_ME}|let)\b")
_OPENING = caseless(rf"^(?:{_FILLER}\b[,.!]? ?)+")
# What follows these says why or how, so its "not" denies nothing and its tense is not the action's.
_ASIDE = caseless(
    r",? \b(?:so|because|without|until|unless|in case|which"
    r"|(?<=\w )that (?:I|we)|(?:being |be )?careful|(?:making|to make) sure)\b.*"
)
_CONDITION = caseless(
    rf"^(?:once|when|after|as soon as|before)\b.{{0,80}}?(?=\b{_ME}(?:'| (?:will|am|are|need|have|can)))"
)
_REMINDER = caseless(rf"^(?:{_ME} )?(?:don't|do not|mustn't|must not|can't) forget(?: to)? |^remember to ")
_DENIAL = caseless(
    r"n't\b|\b(?:(?:have|has|had|did|do|does|is|are|was|wo|ca|could|should|would)nt|would(?! like))\b"
    r"|\b(?:'d(?! (?:like|better))|not|never|no|cannot|nothing|nobody|neither|without|instead of|rather than"
    r"|skip\w{0,4}|forg[eo]t\w{0,4}|omit\w{0,4}|miss(?:ed|ing)|fail(?:ed)? to|unable|yet to"
    r"|le(?:ave|aving|ft) (?:\w+ ){0,3}out"
    r"|(?:should|would|could)(?:'ve| have)|(?:was|were) (?:going|about|supposed|meant)|meant to|wish)\b"
)
_ELSEWHERE = caseless(
    r"^(?:he|she|they|someone|somebody|people|my|his|her|their|if|please|supposed"
    rf"|(?:(?:can|could|will|would) )?you|(?:before|when|whenever|once|after) {_ME})\b"
    r"|\b(?:yesterday|tomorrow|(?:last|next) (?:time|night|week|month|year)|the other day|usually|normally|always"
    rf"|sometimes|used to|{_ME} (?:really |just )?(?:love|hate|like|prefer|bought|own)"
    r"|(?:running|run|ran) (?:low|short|out)|(?:search\w*|hunting|waiting|talking|thinking) (?:for|about|of)"
    rf"|{_ME}(?: have| need| want|'ve got| have got) (?:an?|the|some|more|another|my))\b"
)
_OPEN_QUESTION = caseless(r"^(?:wh(?:at|ere|o|y|ich|ose)|how)\b")
_ASKS_BACK = caseless(rf"^(?:did|have|had) (?:{_ME}|you)\b")
_ASKS_AHEAD = caseless(rf"^(?:do|should|shall|can|could|must|am|are) {_ME}\b")
_DOUBT = caseless(
    rf"\b(?:maybe|perhaps|probably|might|{_ME} (?:think|guess|hope|suppose|believe|wonder)(?: if| that)?"
    rf"|(?:{_ME}(?:'m| am|'re| are| do|) ?)?(?:not sure|can't remember|don't (?:know|remember))"
    r"(?: if| whether| that)?)\b,? ?"
)
_AHEAD = caseless(
    r"'ll\b|\b(?:will|shall|gonna|going to|about to|(?:needs?|has|have|got|want|ought|ready) to|gotta|should|must"
    r"|later|afterwards?|after (?:this|that)|in a (?:minute|moment|second|bit))\b|^(?:the )?next\b|\bnext[.!]?$"
)
_BEHIND = caseless(
    rf"\b{_ME}(?:'ve\b| (?:have|had|was|were|just (?:put|cut|set|shut))\b| {_ADVERBS}{_PAST}\b)"
    rf"|(?:'s|\bis|\bare|\bhas|\bhave) {_ADVERBS}(?:\w{{2,}}(?<!e)ed\b|(?:shut |cut )?(?:in|on|off|out)(?: now)?[.!]?$)"
    rf"|^{_ADVERBS}{_PAST} |^(?:\w+ ){{1,3}}\w{{2,}}(?<!e)ed[.!]?$|\b(?:already|earlier|ago|done|finished)\b"
)
_REMARK = caseless(
    r"^(?:(?:it|that|there|this)(?:'s| is| was)"
    r"|(?:the|this|that|these|those|it|\w+ing(?!.{0,40} (?:that|if|whether)\b))\b.{0,40}?"
    r"(?:'s| (?:is|are|was|were|has|looks?|seems?|feels?|smells?|sounds?)))\b(?! (?:time to|going (?:in|on)))"
)
_ANNOUNCES = caseless(r"^(?:now|next|then|finally|lastly|(?:it's )?time)\b|\b(?:now|next|done|finished)[.!]?$")
_FRAME = caseless(
    rf"^(?:(?:now|next|then|finally|lastly|after (?:this|that)|in a \w+|the next \w+ is to|{_ME}(?:'\w+)?|let's|let me"
    r"|(?:it's )?time (?:to|for)|(?<=next )up|for"
    r"|am|are|have|had|will|shall|should|must|do|did|can|just|already|still|also|been|gonna|gotta|done"
    r"|finished|(?:going|about|need|have|got|want|ready) to|to)\b,? )+"
)


def clauses(text: str) -> list[str]:
    """Sentences, split again where the speaker turns to another action."""
    found: list[list[str]] = []
    denied = False
    for part in _BOUNDARY.split(" ".join(text.replace("\u2019", "'").split())):
        if denied and not _SUBJECT.search(part):  # "I haven't done this | and then that"
            found[-1].append(part)
        else:
            found.append([part])
            denied = bool(_DENIAL.search(part))
        denied &= not part.endswith((".", "?", "!", ";"))
    return [" ".join(parts) for parts in found]


def stance_of(clause: str) -> Stance | None:
    """None for a denial, a remark, or talk of other people and other days. It counts only if its action is a step's."""
    words = _REMINDER.sub("I need to ", _OPENING.sub("", clause))
    words, conditions = _CONDITION.subn("", words)
    words, doubts = _DOUBT.subn("", words)
    main = _ASIDE.sub("", words)
    if not any(map(str.isalpha, main)) or any(cue.search(main) for cue in (_DENIAL, _ELSEWHERE, _OPEN_QUESTION)):
        return None
    action = _FRAME.sub("", words)
    if _ASKS_BACK.match(main):
        return Stance("earlier", WONDERING, action)
    if _ASKS_AHEAD.match(main):
        return Stance("soon", WONDERING, action)
    announced = bool(_ANNOUNCES.search(main))
    unsure = doubts or clause.endswith("?")
    if conditions or _AHEAD.search(main):
        return Stance("soon", WONDERING if unsure else TELLING, action, announced)
    if _BEHIND.search(main):
        return Stance("earlier", WONDERING if unsure else TELLING, action, announced)
    if _REMARK.match(main):
        return None
    return Stance("now", WONDERING if unsure else DOING, action, announced)
