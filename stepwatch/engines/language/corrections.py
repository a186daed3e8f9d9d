"""Recognises a line that puts an earlier mistake right, by the ways in which English says so."""

from __future__ import annotations

import re

from stepwatch.engines.encoders.sentences import MOST_CHARACTERS

PLAIN, LIKELY, UNLIKELY = 0.95, 0.8, 0.02


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_SAYS_SO = _any_of(
    r"re-?(did|do|does|done|doing|made|makes?|making)",
    r"correct(s|ed|ing|ion)|rectif(y|ies|ied|ying)|remed(ies|ied)|compensat(e|es|ed|ing)",
    r"(to|and) (fix|correct) (it|that|this|the)",
    r"(fix|undo|undid|realis|realiz|notic|catch|caught|spott)\w* (\w+ ){1,2}(mistake|error|slip)",
    r"(start|begin|began)\w* (over|again|afresh|anew)|from scratch|(this|second) time (a?round )?\w+ly|\w+ly this time",
    r"(put|puts|putting|set|sets|setting) (it|that|this|things) right|ma(de|kes?|king) up (for|the difference)",
    r"(go|goes|going|went) back (and|to (?!the |an? |my |his |her |their )\w+( up| off| out)? (the|it|them|his|her))",
)
_ADJUSTS = _any_of(
    r"(turn|set|dial|wind|wound|bring|brought|adjust|chang|eas|mov)\w* (\w+ ){0,3}back (down |up |off )?to \d+",
    r"(reset\w*|re-?dial\w*|back(s|ed|ing) (\w+ ){0,3}off|top\w* (\w+ ){0,3}up) (\w+ ){0,3}to \d+",
    r"re-?(tighten|torqu|adjust|position|align)\w*",
)
_UNDOING = _any_of(
    r"(remov|swap|replac|exchang|discard|switch|retriev|reposition|refit|re-?tighten|re-?adjust|fix|loosen)\w*",
    r"(tak|took|pull|peel|pour|scoop|drain|let|pick|thr[oe]w|com|came|wip|clean|mop|top)\w* (\w+ ){0,4}(out|off|up)",
    r"again|back|away",
)
_SETTING_RIGHT = _any_of(
    r"(the|a) (correct|proper) \w+|correctly|properly",
    r"the right (ones?|way|size|amount|value|place|order)|(for|with) the right (?!hand|side)\w+",
    r"the (extra|excess|surplus|missing|forgotten|spill|spilled|spilt|mess)",
    r"should (have|be)|where it belongs|by (mistake|accident)",
    r"and (\w+ ){1,8}instead(?! of)",
)
_REMOVING_THE_WRONG = _any_of(
    r"(swap|replac|exchang)\w* (\w+ ){0,5}(wrong|incorrect)",
    r"(remov|discard|tak|took|pull|thr[oe]w)\w* (out |off |away )?the (wrong|incorrect) (\w+ ){1,3}(back|and)",
    r"add\w* (\w+ ){0,2}the (missing|forgotten)",
)
_DENIED = _any_of(r"(not|never|without|cannot|fail\w* to|\w+n['\u2019]t)( \w+){0,4} (\w+ly|re-?d\w+|correct\w*|fix\w*)")


def correction_chance(text: str) -> float:
    """That the line puts an earlier mistake right. Whether there was one is for the caller to know."""
    text = text[:MOST_CHARACTERS]
    if _DENIED.search(text):
        return UNLIKELY
    if _SAYS_SO.search(text) or _REMOVING_THE_WRONG.search(text):
        return PLAIN
    mends = _ADJUSTS.search(text) or (_UNDOING.search(text) and _SETTING_RIGHT.search(text))
    return LIKELY if mends else UNLIKELY
