"""What the simulator knows about work: lexicon.yaml, as objects."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import yaml


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True, kw_only=True)
class Family:
    """Actions that go wrong in the same ways. The texts are templates, which lexicon.yaml explains."""

    verbs: frozenset[str]
    slips: list[list[str]]
    instead: list[str] = field(default_factory=list)
    undo: str
    trades: list[str] = field(default_factory=list)
    once: bool = False
    clears: bool = False


@dataclass(frozen=True, kw_only=True)
class Trade:
    name: str
    signs: frozenset[str]
    surface: str
    stuff: str
    extras: list[list[str]]


@cache
def entries() -> dict[str, Any]:
    return dict(yaml.safe_load(files(__package__).joinpath("lexicon.yaml").read_bytes()))


@cache
def families() -> list[Family]:
    """The last one takes every verb that the others do not."""
    return [Family(**{**fields, "verbs": word_set(fields["verbs"])}) for fields in entries()["families"].values()]


@cache
def trades() -> list[Trade]:
    listed = entries()["trades"].items()
    return [Trade(name=name, **{**fields, "signs": word_set(fields["signs"])}) for name, fields in listed]


@cache
def known_verbs() -> frozenset[str]:
    return frozenset().union(*(family.verbs for family in families()))


@cache
def confusions() -> dict[str, tuple[str, list[str]]]:
    """For each word, its role and the words that it is taken for."""
    groups = [(role, group.split()) for role, listed in entries()["confusions"].items() for group in listed]
    return {word: (role, [other for other in words if other != word]) for role, words in groups for word in words}
