"""The steps in a step-time file: by id, by text or by number."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.procedure.problems import nearest, quoted

NO_STEP = "", "-", "none", "null"  # an action outside the procedure
NUMBERED = re.compile(r"(?:step ?|no\.? ?|#)?(\d{1,6})(?:[.,]0+$|[.):]?$|(?:[.):]| -)? (.+))", re.IGNORECASE)


class StepNames:
    def __init__(self, procedure: Procedure, names: Iterable[str]) -> None:
        """`names` are all of a file's, because together they show where its numbers count from."""
        self._procedure = procedure
        self._spellings: dict[str, dict[str, None]] = defaultdict(dict)
        for step in procedure.steps:
            self._spellings[_folded(step.id)][step.id] = self._spellings[_folded(step.text)][step.id] = None
        self._numeric_ids = [step.id for step in procedure.steps if step.id.isdecimal() and len(step.id) < 10]
        numbered = (NUMBERED.fullmatch(name) for name in names if not self.spelled(name))
        self._numbers = {int(found[1]) for found in numbered if found and not found[2]}

    def spelled(self, name: str) -> list[str]:
        """The steps that have this id, or else this id or text in any case and spacing."""
        return [name] if name in self._procedure.by_id else list(self._spellings.get(_folded(name), ()))

    def step(self, name: str) -> str | None:
        """Raises ValueError."""
        matches = self.spelled(name)
        if not matches and _folded(name) in map(_folded, NO_STEP):
            return None
        if not matches and (numbered := NUMBERED.fullmatch(name)):
            matches = self.spelled(numbered[2]) if numbered[2] else self._by_number(int(numbered[1]))
        if len(matches) > 1:
            raise ValueError(f"{quoted(name)} could be any of the steps {', '.join(matches)}; write the id")
        if not matches:
            raise ValueError(f"the procedure has no step {quoted(name)}; the nearest is {self._nearest(name)}")
        return matches[0]

    def _nearest(self, name: str) -> str:
        spelling = nearest(_folded(name), self._spellings) or ""
        step = self._procedure.by_id[next(iter(self._spellings[spelling]))]
        return repr(step.id) if spelling == _folded(step.id) else f"{step.id!r} ({quoted(step.text)})"

    def _by_number(self, number: int) -> list[str]:
        if self._numeric_ids:  # a spreadsheet turns 010 into 10
            return [step_id for step_id in self._numeric_ids if int(step_id) == number]
        steps = self._procedure.steps
        if number > len(steps):
            raise ValueError(f"there is no step {number}: the procedure has {len(steps)}")
        if 0 in self._numbers:
            doubt = "the step numbers are ambiguous: they may count from 0, or from 1 with 0 for no step"
        elif not self._numbers & {1, len(steps)}:
            doubt = f"the step numbers are ambiguous: with neither 1 nor {len(steps)}, they may count from 0 or from 1"
        else:
            return [steps[number - 1].id]
        raise ValueError(f"{doubt}; write ids, such as {steps[0].id!r} for the first step")


def _folded(name: str) -> str:
    """Also without a final full stop, and without the mark that keeps a spreadsheet's cell text."""
    text = unicodedata.normalize("NFKC", name.removeprefix("'")).casefold().replace("\u2019", "'")
    return " ".join(re.sub(r"(?<=\w)[-_](?=\w)", " ", text).split()).rstrip(".!")
