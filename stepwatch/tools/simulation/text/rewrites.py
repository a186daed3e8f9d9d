"""The ways in which one step can go wrong, worded by rules."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.tools.simulation.lexicon import Family, Trade, confusions, families, trades
from stepwatch.tools.simulation.phrases import (
    ASIDE,
    DETERMINERS,
    LINKS,
    first_action,
    is_plural,
    mentions,
    parse,
    sentences,
    shares_object,
)
from stepwatch.tools.simulation.text.numbers import COUNTED, NUMBER, stated_seconds, wrong_numbers
from stepwatch.tools.simulation.text.script import Rewrite, Swap

TOO_SHORT, TOO_LONG = 0.4, 1.8  # of a step's limit
FEWEST_SIGNS = 2  # of a trade
PROPERTY = re.compile(r"^the (?:temperature|pressure|level|weight|length|size|volume|colou?r) of ")
CONDITION = re.compile(r"\b(?:until|till|when|once|if|unless)\b[^,]*$", re.IGNORECASE)
NO_OBJECTS = {"it", "them", "well", "everything", "all", "overnight", "stand", "sit", "cool", "rest", "dry", "sure"}


def trade_of(procedure: Procedure) -> Trade:
    words = [word.removesuffix("s") for step in procedure.steps for word in re.findall(r"[^\W\d]+", step.text.lower())]
    likeliest = max(trades(), key=lambda trade: len(trade.signs.intersection(words)))
    return likeliest if len(likeliest.signs.intersection(words)) >= FEWEST_SIGNS else trades()[0]


def uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


class StepRewrites:
    """`earlier` is the text of the steps above it, and `whole` that of all of them."""

    def __init__(self, step: Step, trade: Trade, earlier: str, whole: str) -> None:
        self.step, self._trade, self._earlier, self._whole = step, trade, earlier, whole
        # Each doing of a repeated step gets its own line.
        self.text = (COUNTED.sub("", step.text) or step.text) if step.repeat[1] > 1 else step.text
        self._bare = ASIDE.sub("", self.text) or self.text  # an aside may give the right amount in other units
        self.phrase = parse(self._bare)
        if shares_object(self.phrase):
            self.phrase = parse(self.phrase.tail.removeprefix(" and "))
            self.phrase = self.phrase._replace(lead=self._bare[: self._bare.lower().index(f" {self.phrase.verb}") + 1])
        self.family = self._family()
        self.undo = self.filled(self.family.undo) if self.phrase.verb else ""

    @property
    def thing(self) -> str:
        """Its object, without any amount."""
        words = re.sub(r"^.*\bof ", "", self.phrase.object) if NUMBER.search(self.phrase.object) else self.phrase.object
        words = re.sub(r"^(?:(?:an?|some) (?:\w+ of )?|of )", "", PROPERTY.sub("", words))
        if number := NUMBER.match(words):
            words = words[number.end() :].strip() or number["unit"]
        if self.phrase.verb == "let":  # what follows is a clause
            return ""
        if len(words) < 2 or words.split()[0].lower() in NO_OBJECTS or re.fullmatch(r"\d.*|\w+[^e]ed", words):
            return ""
        return words if words.split()[0].lower() in DETERMINERS else f"the {words}"

    def filled(self, template: str) -> str:
        (first, rest), thing = first_action(self._bare), self.thing or self._trade.stuff
        opens = template.startswith("{step}")
        words = {"it": thing, "them": "them" if is_plural(thing) else "it", "surface": self._trade.surface}
        text = template.format(step=first if opens else uncapitalised(first), **words)
        return f"{text}. {rest}" if rest and "{step}" in template else text

    def botched(self) -> Iterator[Rewrite]:
        step, first = self.step, sentences(self._bare)[0]
        least, most = step.min_seconds or 0, step.max_seconds or 0
        for limit, share in (least, TOO_SHORT), (most, TOO_LONG):
            if limit >= 1 and stated_seconds(self.text) is None:
                yield Rewrite(self.text, "duration", self.undo, seconds=share * limit)
        for role, text, too_much in wrong_numbers(first):
            seconds = stated_seconds(text) if role == "time" and (least or most) else None
            if (seconds < least or 0 < most < seconds) if seconds else not step.wait:
                lasting = too_much or role == "amount"
                yield Rewrite(text + self._bare[len(first) :], role, self.undo, lasting=lasting, seconds=seconds)
        if self.phrase.verb and not step.wait:
            yield from self._confusions(first)
            for slip, fix in self.family.slips:
                yield Rewrite(self.filled(slip), "mishap", self.undo, self.filled(fix))

    def replaced(self) -> Iterator[Rewrite]:
        if self.phrase.verb and (self.thing or self.family is not families()[-1]):
            for template in self.family.instead:
                yield Rewrite(self.filled(template), "action", "Stop and put things back as they were")

    def foreign(self) -> Iterator[Rewrite]:
        """What might be done besides, once this step is over."""
        for extra, undo in self._trade.extras if self.phrase.verb else ():
            yield Rewrite(self.filled(extra), "action", self.filled(undo), self.filled(undo))

    def _confusions(self, first: str) -> Iterator[Rewrite]:
        """Only a thing that is new here can be the wrong one, and only for one that the procedure has no use for."""
        verb_end = len(self.phrase.lead) + len(self.phrase.verb)
        for word in re.finditer(r"(?<![\w-])[A-Za-z]+(?![\w-])", first):
            plain = word.group().lower()
            right = plain if plain in confusions() else plain.removesuffix("s")
            role, others = confusions().get(right, ("", ()))
            if word.end() == verb_end or not role or (role != "manner" and mentions(self._earlier, right)):
                continue
            before, after = first[: word.start()], first[word.end() :]
            if CONDITION.search(before) or (role == "thing" and not _is_whole_name(before, after, verb_end)):
                continue
            noun = re.match(r" [a-z]+", first[word.end() :]) if role == "quality" else None
            if role == "quality" and not (noun and noun.group().strip() not in LINKS | {"angle", "angles", "away"}):
                continue
            for wrong in others:
                if not mentions(first if role == "manner" else self._whole, wrong):
                    named = wrong.capitalize() if word.group().istitle() else wrong
                    text = _articled(f"{first[: word.start()]}{named}{self._bare[word.start() + len(right) :]}", wrong)
                    ending = noun.group() if noun else ""
                    swap = Swap(right + ending, wrong + ending) if role != "manner" else None
                    undo = f"Set the {wrong}{ending} aside" if role in ("tool", "quality") else self.undo
                    yield Rewrite(text, role, undo, swap=swap, lasting=role != "manner")

    def _family(self) -> Family:
        verb, particle = self.phrase.verb, self.phrase.particle or " ".join(self.phrase.tail.split()[:1])
        fitting = [family for family in families() if not family.trades or self._trade.name in family.trades]
        keys = f"{verb}_{self.phrase.particle if verb == 'put' else particle}", verb, re.sub("^re-?", "", verb)
        return next((family for key in keys for family in fitting if key in family.verbs), fitting[-1])


def _is_whole_name(before: str, after: str, verb_end: int) -> bool:
    """Whether a word names its thing alone. Swapping a part of "olive oil" or "garlic cloves" names nothing."""
    previous, following = (before.lower().split() or [""])[-1], re.match(r" (\w+)", after)
    counted = any(number.end() >= len(before.rstrip()) for number in NUMBER.finditer(before))
    opens = previous in DETERMINERS | LINKS | {"of"} or previous.endswith((",", "ed")) or len(before) <= verb_end + 1
    return (opens or counted) and (not following or following[1] in LINKS)


def _articled(text: str, word: str) -> str:
    return re.sub(rf"\ban? (?={word})", "an " if word[0] in "aeio" else "a ", text)
