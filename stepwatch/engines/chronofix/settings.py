"""ChronoFix's settings. docs/chronofix.md says where each default comes from. Imports nothing heavy."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

from stepwatch.protocols.errors import ModelError

WORDS = {"on": True, "true": True, "off": False, "false": False}


class Range(NamedTuple):
    least: float
    most: float
    whole: bool = False
    unset: str | None = None  # the word that stands for None, where that is allowed

    def allows(self, value: object) -> bool:
        if value is None:
            return self.unset is not None
        number = isinstance(value, int) or (isinstance(value, float) and not self.whole)
        return number and not isinstance(value, bool) and self.least <= value <= self.most  # type: ignore[operator]

    def read(self, text: str) -> object:
        try:
            return None if text == self.unset else int(text) if self.whole else float(text)
        except ValueError:
            return text

    def __str__(self) -> str:
        numbers = f"a {'whole ' * self.whole}number from {self.least:g} to {self.most:g}"
        return f"{numbers}, or {self.unset}" if self.unset else numbers


class Choice(NamedTuple):
    options: tuple[str, ...]

    def allows(self, value: object) -> bool:
        return value in self.options

    def read(self, text: str) -> object:
        return text

    def __str__(self) -> str:
        return f"{', '.join(self.options[:-1])} or {self.options[-1]}"


class Switch:
    def allows(self, value: object) -> bool:
        return isinstance(value, bool)

    def read(self, text: str) -> object:
        return WORDS.get(text, text)

    def __str__(self) -> str:
        return "on or off"


def _setting(default: object, rule: Range | Choice | Switch) -> Any:
    return field(default=default, metadata={"rule": rule})


def _choice(default: str, *others: str) -> Any:
    return _setting(default, Choice((default, *others)))


@dataclass(frozen=True)
class Settings:
    signal: Literal["text", "vision", "fusion"] = _choice("text", "vision", "fusion")
    representation: Literal["raw", "roles", "action-object"] = _choice("raw", "roles", "action-object")
    emissions: Literal["gaussian", "cosine"] = _choice("gaussian", "cosine")
    aligner: Literal["difflib", "needleman-wunsch"] = _choice("difflib", "needleman-wunsch")

    frames_per_action: int | None = _setting(3, Range(1, 10_000, whole=True, unset="all"))
    normalize: bool = _setting(True, Switch())
    fusion: Literal["concatenate", "sum"] = _choice("concatenate", "sum")
    vision_weight: float = _setting(0.3, Range(0, 1))
    pca_dimensions: int | None = _setting(128, Range(1, 10_000, whole=True, unset="off"))
    jitter_chance: float = _setting(0.15, Range(0, 1))
    jitter_std: float = _setting(0.3, Range(0, 100))
    jitter_unit: Literal["spread", "absolute"] = _choice("spread", "absolute")
    seed: int = _setting(0, Range(0, 999_999, whole=True))

    temperature: float = _setting(12.0, Range(0.001, 1000))
    emission_scale: float = _setting(1.0, Range(0.001, 1000))
    smoothing: float = _setting(3.0, Range(0.001, 1000))
    band: int | None = _setting(1, Range(1, 500, whole=True, unset="off"))
    off_band: float = _setting(1e-12, Range(1e-60, 1))  # `best_path` is exact only while no move is much rarer
    fallback: bool = _setting(True, Switch())
    fewest_examples: int = _setting(3, Range(1, 1000, whole=True))

    orders: Literal["allowed", "listed"] = _choice("allowed", "listed")
    collapse_repeats: bool = _setting(False, Switch())
    substitution_cost: float = _setting(2.0, Range(0.001, 1000))
    gap_cost: float = _setting(1.0, Range(0.001, 1000))

    false_flag_rate: float = _setting(0.05, Range(0, 1))
    emission_threshold: float | None = _setting(None, Range(-1e9, 1e9, unset="auto"))
    transition_threshold: float | None = _setting(None, Range(0, 1000, unset="auto"))
    flags: Literal["unsure", "findings"] = _choice("unsure", "findings")

    def __post_init__(self) -> None:
        for setting in fields(self):
            rule, value = setting.metadata["rule"], getattr(self, setting.name)
            if not rule.allows(value):
                raise ModelError(f"the ChronoFix setting {setting.name} must be {rule}, not {value!r}")

    @classmethod
    def parse(cls, assignments: Iterable[str]) -> Settings:
        """From `key=value` texts, as typed on a command line. Of two values for one key, the later holds."""
        rules = {setting.name: setting.metadata["rule"] for setting in fields(cls)}
        values = {}
        for assignment in assignments:
            key, equals, text = (part.strip() for part in assignment.lower().partition("="))
            if not equals:
                raise ModelError(f"a ChronoFix setting is written as key=value, not {assignment!r}")
            if (name := key.replace("-", "_")) not in rules:
                nearest = get_close_matches(name, rules, 1)
                hint = f"the nearest is {nearest[0]!r}" if nearest else f"there are {', '.join(rules)}"
                raise ModelError(f"ChronoFix has no setting {key!r}; {hint}")
            values[name] = rules[name].read(text)
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """JSON values, which `Settings(**values)` reads back."""
        return asdict(self)
