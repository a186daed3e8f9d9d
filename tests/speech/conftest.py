from pathlib import Path
from typing import NamedTuple

import pytest
import yaml


class Said(NamedTuple):
    text: str
    step: int | None = None
    when: str | None = None


def _said(entry):
    if entry.startswith("- "):
        return Said(entry[2:])
    step, when, text = entry.split(" ", 2)
    return Said(text, int(step) - 1, when)


@pytest.fixture(scope="session")
def trades():
    """{name: (step texts, [Said])}"""
    content = yaml.safe_load(Path(__file__).with_name("utterances.yaml").read_text())
    return {name: (trade["steps"], [*map(_said, trade["said"])]) for name, trade in content.items()}
