"""Makes an audit's items from demonstrations. A picture is costly, so the parts share one from each visit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle, islice
from statistics import median_high
from string import ascii_uppercase
from typing import Literal, NamedTuple

import numpy as np

from stepwatch.engines.vlm.groundings.asking import quote_briefly
from stepwatch.engines.vlm.groundings.methods import WHICH
from stepwatch.protocols.procedure import Procedure
from stepwatch.tools.audit.footage import Seen, Still
from stepwatch.tools.audit.items import LONGEST_TEXT, BiasItem, CastItem, GroundingItem, Item, TelicityItem, TimeItem
from stepwatch.tools.audit.templates import TEMPLATES

OPTIONS = 4
WHICH_AGAIN = "What is being done in this picture?"
OVERLAP = 1.0  # seconds: less than this is two steps that meet, with their times a little off
FOREIGN = "Water the plants", "Tie a shoelace", "Feed the cat", "Comb your hair"  # for where every step is shown
TURNS = "before", "overlap", "unfinished", "after", "overlap", "finished"

Clip = tuple[Seen, Seen, Seen]


class Asked(NamedTuple):
    relation: Literal["order", "overlap", "completion"]
    template: str
    anchor: str
    right: Seen
    finished: bool
    other: Seen


class Maker:
    def __init__(self, procedure: Procedure, visits: Sequence[Seen], seed: int) -> None:
        self.stills: set[Still] = set()  # those that the items name
        self._procedure, self._visits, self._seed = procedure, visits, seed
        self._texts = list(dict.fromkeys(quote_briefly(visit.text) for visit in visits))
        self._even = _in_turns(visits, np.random.default_rng(seed))

    def items(self, parts: Collection[str], count: int) -> list[Item]:
        """At most `count` for `bias`, `grounding` and `telicity`, half as many for `time`, and a quarter for `cast`."""
        makers = {
            "bias": lambda: self._bias(count),
            "cast": lambda: self._cast(-(-count // 4)),
            "time": lambda: self._time(-(-count // 2)),
            "telicity": lambda: self._telicity(count),
            "grounding": lambda: self._grounding(count),
        }
        return [item for part, make in makers.items() if part in parts for item in make()]

    def _named(self, *stills: Still) -> list[str]:
        self.stills.update(stills)
        return [still.name for still in stills]

    def _grounding(self, count: int) -> Iterator[Item]:
        for visit in sorted(self._even[:count]):
            yield GroundingItem(pictures=self._named(visit.as_tracked()), step=visit.text[:LONGEST_TEXT])

    def _bias(self, count: int) -> Iterator[Item]:
        random, size = np.random.default_rng([self._seed, 0]), min(OPTIONS, len(self._texts))
        for number, visit in enumerate(self._even[:count] if size > 1 else ()):
            right = quote_briefly(visit.text)
            # A step that goes on at the same time is no wrong answer.
            also = {quote_briefly(other.text) for other in self._visits if _overlap(visit, other) >= OVERLAP}
            wrong = [text for text in self._texts if text != right and text not in also]
            options = [wrong[k] for k in random.permutation(len(wrong))] + list(map(quote_briefly, FOREIGN))
            options.insert(number % size, right)
            yield BiasItem(
                pictures=self._named(visit.middle()),
                question=WHICH,
                paraphrase=WHICH_AGAIN,
                options=options[:size],
                answer=ascii_uppercase[number % size],
            )

    def _cast(self, count: int) -> Iterator[Item]:
        for one, other in islice(zip(self._even[::2], self._even[1::2], strict=False), count):
            yield CastItem(pictures=self._named(one.middle(), other.middle()))

    def _telicity(self, count: int) -> Iterator[Item]:
        texts = list(dict.fromkeys(step.text[:LONGEST_TEXT] for step in self._procedure.steps))
        for index in sorted(np.random.default_rng([self._seed, 3]).permutation(len(texts))[:count]):
            yield TelicityItem(text=texts[index])

    def _time(self, count: int) -> Iterator[Item]:
        random, visits = np.random.default_rng([self._seed, 2]), self._visits
        clips = [
            clip
            for clip in zip(visits, visits[1:], visits[2:], strict=False)
            if clip[0].demonstration == clip[2].demonstration
            and len({quote_briefly(visit.text) for visit in clip}) == len(clip)
            and _overlap(clip[0], clip[2]) < OVERLAP
            and _overlap(clip[1], clip[2]) < OVERLAP
        ]
        chosen = [clips[k] for k in random.permutation(len(clips))[:count]]
        for number, (clip, turn) in enumerate(zip(chosen, cycle(TURNS))):
            asked = _asked(clip, turn, random)
            last = clip[2].finished() if asked.template == "last" and asked.finished else clip[2].middle()
            pictures = self._named(clip[0].middle(), clip[1].middle(), last)
            span = clip[0]._replace(end=max(visit.end for visit in clip))
            shown = {quote_briefly(v.text) for v in visits if v in clip or _overlap(span, v) >= OVERLAP}
            absent = [text for text in self._texts if text not in shown] or list(map(quote_briefly, FOREIGN))
            right, other = quote_briefly(asked.right.text), quote_briefly(asked.other.text)
            texts = right, right, other, absent[random.integers(len(absent))]  # by the type of distractor
            aspects = asked.finished, not asked.finished, not asked.finished, asked.finished
            order = random.permutation(OPTIONS).tolist()
            for language, templates in TEMPLATES.items():
                question, paraphrase = (each.format(asked.anchor) for each in templates.questions[asked.template])
                yield TimeItem(
                    pictures=pictures,
                    question=question,
                    paraphrase=paraphrase,
                    options=[(templates.finished if aspects[k] else templates.ongoing).format(texts[k]) for k in order],
                    answer=ascii_uppercase[order.index(0)],
                    language=language,
                    relation=asked.relation,
                    distractors=order,
                    group=str(number + 1),
                )


def _in_turns(visits: Sequence[Seen], random: np.random.Generator) -> list[Seen]:
    """Shuffled, with the steps taking turns. A model that always names the commonest would otherwise beat chance."""
    met, turns = Counter[str](), {}
    for visit in (visits[k] for k in random.permutation(len(visits))):
        met[visit.text] += 1
        turns[visit] = met[visit.text]
    usual = median_high(met.values() or [0])
    return sorted((visit for visit in turns if turns[visit] <= usual), key=turns.__getitem__)


def _asked(clip: Clip, turn: str, random: np.random.Generator) -> Asked:
    first, second, third = clip
    if _overlap(first, second) >= OVERLAP:  # these two have no order
        return Asked("overlap", "while", quote_briefly(first.text), second, False, third)
    if turn == "before":
        return Asked("order", turn, quote_briefly(second.text), first, True, third)
    if turn == "after":
        return Asked("order", turn, quote_briefly(first.text), second, True, third)
    if turn == "overlap":
        place = int(random.integers(2))
        return Asked("overlap", "picture", str(place + 1), clip[place], False, third)
    return Asked("completion", "last", "", third, turn == "finished", first)


def _overlap(one: Seen, other: Seen) -> float:
    return min(one.end, other.end) - max(one.start, other.start) if one.demonstration == other.demonstration else 0.0
