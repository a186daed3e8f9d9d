"""Proposes how a step leaves things, from the verbs in its English text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import dropwhile

from stepwatch.protocols.procedure.effects import MAX_LENGTH, MAX_OBJECTS
from stepwatch.protocols.procedure.model import Effect, Procedure, Step
from stepwatch.protocols.procedure.verbs import REMOVING

LONGEST_NAME = 4  # words
LONGEST_TEXT = 500  # characters that are read of a step
CHANGES = {
    "open": "closed -> open",
    "close|shut": "open -> closed",
    "switch on|turn on|power on": "off -> on",
    "switch off|turn off|power off": "on -> off",
    "light|ignite": "unlit -> lit",
    "fill|refill|fill up": "empty -> full",
    "empty": "full -> empty",
    "plug|plug in": "unplugged -> plugged in",
    "unplug": "plugged in -> unplugged",
    "connect": "disconnected -> connected",
    "disconnect": "connected -> disconnected",
    "lock": "unlocked -> locked",
    "unlock": "locked -> unlocked",
    "cover": "uncovered -> covered",
    "uncover": "covered -> uncovered",
    "fold": "unfolded -> folded",
    "unfold": "folded -> unfolded",
    "peel": "unpeeled -> peeled",
    "melt": "solid -> melted",
    "cut": "whole -> cut",
    "chop": "whole -> chopped",
    "slice": "whole -> sliced",
    "dice": "whole -> diced",
    "grate": "whole -> grated",
    "remove|take out|take off|detach": "in place -> removed",
    "install|attach|mount|fit|seat|insert|put on": "loose -> in place",
}
CHANGE_OF = {verb: change for verbs, change in CHANGES.items() for verb in verbs.split("|")}
PUTTING = {"put", "place", "set", "lay", "insert", "fit", "seat", "load", "stick", "pour", "add", "mount", "install"}
PLACES = {"in": "in", "into": "in", "inside": "in", "on": "on", "onto": "on", "beside": "beside", "under": "under"}
ELSEWHERE = {"in": "outside", "on": "off", "beside": "away from", "under": "away from"}
PARTICLES = {"on", "off", "in", "out", "up"}
NAME_ENDS = {*PLACES, *PARTICLES, "to", "from", "with", "for", "at", "by", "over", "until", "using", "so", "as", "back"}
NAME_ENDS |= {"down", "again", "when", "while", "after", "before", "that", "which", "well", "tight", "shut"}
ARTICLES = {"the", "a", "an", "some", "your", "its", "all", "both", "each"}
MEASURES = {"tsp", "tbsp", "teaspoon", "tablespoon", "cup", "cups", "g", "oz", "ml"}
PRONOUNS = {"it", "them", "this", "these", "everything", "one", "or"}
NEGATED = re.compile(r"\b(?:not|never|avoid)\b|n['\u2019]t\b")
UNCERTAIN = re.compile(rf"{NEGATED.pattern}|\b(?:if|unless|without|or)\b")
CLAUSE_END = re.compile(r"[,:(]| and | then ")


def proposed_states(procedure: Procedure) -> dict[str, tuple[Effect, ...]]:
    """By step, for those that the camera follows and that have no states of their own."""
    proposals: dict[str, tuple[Effect, ...]] = {}
    endings: dict[str, set[str]] = defaultdict(set)  # the names so far, by their last words
    for step in procedure.steps:
        if step.visible and not step.states:
            effects = [effect._replace(object=_full_name(effect.object, endings)) for effect in _implied(step)]
            changes = Counter(effect.object for effect in effects)  # what is opened and shut again ends as it began
            if once := sorted(effect for effect in effects if changes[effect.object] == 1):
                proposals[step.id] = tuple(once[:MAX_OBJECTS])
        for effect in proposals.get(step.id, step.states):
            for length in range(1, LONGEST_NAME + 1):
                endings[" ".join(effect.object.lower().split()[-length:])].add(effect.object)
    return proposals


def _full_name(name: str, endings: dict[str, set[str]]) -> str:
    """After "the earbud case", "the case" is the same thing."""
    return next(iter(endings[name])) if len(endings[name]) == 1 else name


def clauses_of(text: str, doubt: re.Pattern[str] = NEGATED) -> list[list[str]]:
    """The words of each clause, from where its verb would stand. Sentences in `doubt` are left out."""
    sentences = [one for one in re.split(r"[.;!] ", text[:LONGEST_TEXT].lower()) if not doubt.search(one)]
    clauses = [re.findall(r"\w[\w'-]*", clause) for one in sentences for clause in CLAUSE_END.split(one)]
    return [own for words in clauses if (own := list(dropwhile(_leads_in, words)))]


def _leads_in(word: str) -> bool:
    return word in ("then", "now", "first", "next", "please") or _adverb(word)


def _implied(step: Step) -> list[Effect]:
    effects = map(_effect, clauses_of(step.text, UNCERTAIN))
    return [effect for effect in effects if effect and len(str(effect)) <= MAX_LENGTH]


def _effect(words: list[str]) -> Effect | None:
    if len(words) < 2:
        return None
    length = 2 if " ".join(words[:2]) in CHANGE_OF else 1
    verb, (name, rest) = " ".join(words[:length]), _name(words[length:])
    if not name:
        return None
    link, place = (rest[0], _name(rest[1:])[0]) if rest else ("", "")
    if verb in PUTTING and link in PLACES and place:
        return Effect(name, f"{ELSEWHERE[PLACES[link]]} the {place}", f"{PLACES[link]} the {place}")
    if verb in REMOVING and link in ("out", "off") and place:
        where = "in" if link == "out" else "on"
        return Effect(name, f"{where} the {place}", f"{ELSEWHERE[where]} the {place}")
    change = CHANGE_OF.get(f"{verb} {link}") or CHANGE_OF.get(verb)
    return Effect.of(name, change) if change else None


def _name(words: list[str]) -> tuple[str, list[str]]:
    """The thing that the words begin with, if they do, and the words after it."""
    end = next((index for index, word in enumerate(words) if word in NAME_ENDS or _adverb(word)), len(words))
    name = words[:end]
    if "of" in name:  # "two cups of milk"
        name = name[name.index("of") + 1 :]
    name = [
        word
        for word in name
        if word not in ARTICLES and not (word in MEASURES and word != name[-1]) and not word.isdigit()
    ]
    return " ".join(name) if len(name) <= LONGEST_NAME and PRONOUNS.isdisjoint(name) else "", words[end:]


def _adverb(word: str) -> bool:
    return word.endswith("ly") and word not in ("assembly", "supply", "jelly", "belly", "dolly")
