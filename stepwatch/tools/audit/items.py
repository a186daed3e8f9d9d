"""What an audit asks. Each item is one line of an items file."""

from __future__ import annotations

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from stepwatch.engines.vlm.groundings.asking import PAGE
from stepwatch.pipelines.keyframes import from_jpeg
from stepwatch.protocols.procedure.telicity import Telicity

MOST_PICTURES = 8
LONGEST_TEXT = 1000

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT)]
Text = Annotated[Name, AfterValidator(lambda text: " ".join(text.split()))]
Language = Literal["en", "it", "ru", "ja"]


class _Item(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Question(_Item):
    part: str
    pictures: list[Name] = Field(min_length=1, max_length=MOST_PICTURES)
    question: Text
    paraphrase: Text | None = None
    options: list[Text] = Field(min_length=2, max_length=PAGE)
    answer: Annotated[Name, AfterValidator(str.upper)]

    @property
    def right(self) -> int:
        return ascii_uppercase.index(self.answer)

    @model_validator(mode="after")
    def _has_one_answer(self) -> Question:
        if self.answer not in list(letters := ascii_uppercase[: len(self.options)]):
            raise ValueError(f'"answer" is the letter of the right option, from A to {letters[-1]}')
        if len(set(self.options)) < len(self.options):
            raise ValueError("two options are the same")
        return self


class BiasItem(Question):
    part: Literal["bias"] = "bias"


class TimeItem(Question):
    part: Literal["time"] = "time"
    language: Language = "en"
    relation: Literal["order", "overlap", "completion"] = "order"
    distractors: list[Literal[0, 1, 2, 3]] | None = None  # each option's type; 0 is the right one
    group: Name | None = None  # translations of one question share it, and count once

    @model_validator(mode="after")
    def _has_a_type_for_each_option(self) -> TimeItem:
        is_right = [index == self.right for index in range(len(self.options))]
        if self.distractors is not None and [kind == 0 for kind in self.distractors] != is_right:
            raise ValueError('"distractors" has a number for each option: 0 for the right one, and else 1, 2 or 3')
        return self


class CastItem(_Item):
    part: Literal["cast"] = "cast"
    pictures: list[Name] = Field(min_length=2, max_length=2)
    descriptions: list[Text] | None = Field(default=None, min_length=2, max_length=2)


class TelicityItem(_Item):
    part: Literal["telicity"] = "telicity"
    text: Text
    answer: Telicity | None = None


class GroundingItem(_Item):
    part: Literal["grounding"] = "grounding"
    pictures: list[Name] = Field(min_length=1, max_length=1)
    step: Text


Item = BiasItem | CastItem | TimeItem | TelicityItem | GroundingItem


@dataclass(frozen=True)
class Paper:
    """An audit's items, with the JPEG of each picture that they name."""

    items: list[Item]
    pictures: dict[str, bytes]

    def shown(self, item: Question | CastItem | GroundingItem) -> list[np.ndarray]:
        return [from_jpeg(self.pictures[name]) for name in item.pictures]
