"""An instruction taken apart into its verb, its object and its other roles."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from stepwatch.tools.simulation.lexicon import known_verbs, word_set

DETERMINERS = word_set("the a an some your each both all any its their this these every")
PARTICLES = word_set("up down out off on in back away aside over together open apart")
LINKS = PARTICLES - {"open"} | word_set(
    "about above across after against along and around as at before behind below beside between but by for from if "
    "inside into near once onto or per so than that then through till to toward towards under until using via when "
    "where which while with within without"
)
FETCHING = word_set("get fetch grab gather collect retrieve obtain unpack pick take bring")
OPENERS = word_set("then now next first finally also meanwhile just please again lastly only")
JOINS = word_set("and but then or , ;")
PRONOUNS = word_set("it them everything that what")
THINGS_TOO = word_set("oil butter cream grease glue tape paint label cap pellet spray top spoon toast seal stain brown")
FORBIDDING = re.compile(r"(?:do not|don['\u2019]t|never|avoid)\b", re.IGNORECASE)
WORD = re.compile(r"\w+(?:[-'\u2019./]\w+)*|[^\w\s]")
ASIDE = re.compile(r" ?\([^()]*\)")


class Phrase(NamedTuple):
    lead: str  # what comes before the verb
    verb: str  # in lower case; empty where the text is no English command
    particle: str  # as in "pick up", where it follows the verb at once
    object: str
    tail: str

    @property
    def head(self) -> str:
        """The object's last word."""
        return (re.findall(r"[^\W\d]{2,}", self.object.lower()) or [""])[-1]


@lru_cache(4096)
def parts_of_speech(word: str) -> frozenset[str]:
    """Those in which `word` is a base form."""
    from lemminflect import getAllLemmas

    return frozenset(part for part, lemmas in getAllLemmas(word).items() if word in lemmas)


def is_verb(word: str) -> bool:
    stem = re.sub(r"^(?:re|pre|un)-?", "", word)
    return word not in LINKS and (not known_verbs().isdisjoint((word, stem)) or "VERB" in parts_of_speech(word))


def is_adverb(word: str) -> bool:
    return word in OPENERS or (word.endswith("ly") and not is_verb(word))


def is_english_like(text: str) -> bool:
    """Whether enough of the words are English for a leading "Place" or "Pose" to be trusted as an English verb."""
    from lemminflect import getAllLemmas

    words = re.findall(r"[^\W\d]+", text.lower())[:30]
    known = sum(word in DETERMINERS or word in LINKS or word == "of" or bool(getAllLemmas(word)) for word in words)
    doubtful = len(words) == 2 and words[0] not in known_verbs()  # "Filter einsetzen"
    return known >= (1 if doubtful else 0.5) * len(words)


@lru_cache(4096)
def parse(text: str) -> Phrase:
    tokens = list(WORD.finditer(text))
    words = [token.group().lower() for token in tokens]
    place = _verb_place(words)
    if place is None or FORBIDDING.match(text) or not is_english_like(text):
        return Phrase("", "", "", "", text)
    start = place + 1
    following = words[start + 1 : start + 2]
    particle = words[start] if words[start:] and words[start] in PARTICLES and following != ["of"] else ""
    start += bool(particle)
    stop = start
    while stop < len(words) and words[stop][0].isalnum():
        if words[stop - 1] not in ("the", "a", "an") and (words[stop] in LINKS or is_adverb(words[stop])):
            break
        stop += 1
    thing = text[tokens[start].start() : tokens[stop - 1].end()] if stop > start else ""
    return Phrase(text[: tokens[place].start()], words[place], particle, thing, text[tokens[stop - 1].end() :])


def _verb_place(words: list[str]) -> int | None:
    """The verb opens the text, perhaps after adverbs, or after a phrase such as "In a bowl,"."""
    place = words.index(",") + 1 if words and words[0] in LINKS - {"then"} and "," in words else 0
    while place < len(words) and (is_adverb(words[place]) or words[place] == ","):
        place += 1
    return place if place < len(words) and is_verb(words[place]) else None


def complexity(text: str) -> int:
    """How many roles a step fills: its action, each phrase or clause, and each number."""
    words = WORD.findall(text.lower())
    return 1 + bool(words[1:]) + sum(word in LINKS or word[0].isdigit() or word in ",;." for word in words[:-1])


def mentions(text: str, words: str) -> bool:
    return bool(words and re.search(rf"(?<!\w){re.escape(words)}(?:e?s)?(?!\w)", text, re.IGNORECASE))


def supplies(earlier: str, later: str) -> bool:
    """Whether one step fetches a thing that the other uses."""
    phrase = parse(earlier)
    removing = phrase.verb == "take" and mentions(earlier, "off")
    return phrase.verb in FETCHING and not removing and mentions(later, phrase.head)


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[\w)][.!])(?<!\b[a-z]\.)(?: (?=[A-Z(])|(?=[A-Z][a-z]))", text)


def is_plural(thing: str) -> bool:
    word = thing.split(" of ")[0].split()[-1].lower()
    return word.endswith("s") and not word.endswith(("ss", "us"))


def further_verbs(tail: str) -> list[tuple[int, int]]:
    """Of the further commands in a sentence, as in "and stir", but not "and pepper"."""
    tokens = list(WORD.finditer(tail))
    words = [token.group().lower() for token in tokens]
    spans, joined = [], False
    for token, word, following in zip(tokens, words, [*words[1:], ""], strict=False):
        if joined and is_verb(word):
            acting = following in DETERMINERS | PRONOUNS or following[:1].isdigit()
            known = word in known_verbs() and (word not in THINGS_TOO or following in LINKS - JOINS - {"to", "in"})
            if acting or known or parts_of_speech(word) == {"VERB"} or following in PARTICLES - {"in", "on", "over"}:
                spans.append(token.span())
        joined = word in JOINS or (joined and is_adverb(word))
    return spans


def shares_object(phrase: Phrase) -> bool:
    """Whether it is like "Measure and add the salt", which is one action."""
    return not phrase.object and phrase.tail.startswith(" and ") and bool(parse(phrase.tail[5:]).object)


def first_action(text: str) -> tuple[str, str]:
    """A step's first command, and all the rest as sentences of their own."""
    first, *later = sentences(text)
    first = first.rstrip(".!;: ")
    phrase = parse(first)
    tail = phrase.tail
    if phrase.verb and (verbs := further_verbs(tail)[shares_object(phrase) :]):
        before = first[: len(first) - len(tail) + verbs[0][0]]
        joint = re.search(r"[,;]? ?(?:(?:and|then) ){0,2}$", before)
        if joint and joint.group().strip():
            first, later = before[: joint.start()], [f"Then {first[len(before) :]}.", *later]
    return first, " ".join(later)
