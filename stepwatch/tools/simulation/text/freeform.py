"""The thesis's baseline: with no plan, a language model decides which mistakes a run has, and where."""

from __future__ import annotations

import re
from collections import Counter
from random import Random

from stepwatch.engines.vlm.interface import Vlm
from stepwatch.protocols.procedure import Procedure
from stepwatch.tools.simulation import priors
from stepwatch.tools.simulation.acts import Edit, Error, Plan
from stepwatch.tools.simulation.course import Course
from stepwatch.tools.simulation.orders import phases_of, step_loads
from stepwatch.tools.simulation.plans import anything
from stepwatch.tools.simulation.text.modelled import LINE_GRAMMAR, LINE_TOKENS, ModelWriter, quoted
from stepwatch.tools.simulation.text.script import Rewrite
from stepwatch.tools.simulation.text.writer import WORDED

MOST_SHOWN = 30  # steps in one prompt
UNRATED = 3  # the confusability of an error that no planner drew
FORMS: dict[str, tuple[Edit, str]] = {
    "done wrongly": ("botched", "done wrongly: what was done"),
    "replaced by": ("replaced", "replaced by: another action"),
    "followed by": ("foreign", "followed by: a needless action"),
    "left out": ("skipped", "left out"),
    "done too early": ("early", "done too early"),
}
ANSWER = re.compile(rf"^Step (\d+) ({'|'.join(FORMS)})(?:: (.+)\.)?$", re.MULTILINE)


def invent_run(
    procedure: Procedure, vlm: Vlm, judge: ModelWriter, counts: Counter[str], random: Random
) -> tuple[Plan, list[Rewrite | None]]:
    """An answer that would be no mistake, or not the one it claims, is dropped. The plan may be left with none."""
    course, loads = Course(procedure, random, anything), step_loads(procedure, {})
    phases = phases_of([loads[step.id] for step in course.order])
    first = random.randrange(max(len(course.order) - MOST_SHOWN, 0) + 1)
    shown = [step.text for step in course.order[first : first + MOST_SHOWN]]
    wanted = random.randint(1, priors.MOST_ERRORS)
    forms = random.sample([form for _, form in FORMS.values()], len(FORMS))  # the model itself draws nothing
    prompt = "\n".join(
        [
            f"The steps of {quoted(procedure.name)}:",
            *(f"Step {number}: {quoted(text)}" for number, text in enumerate(shown, 1)),
            f"Invent {wanted} of the mistakes that people make in it. Write one a line, each in one of these forms:",
            *(f"Step N {form}" for form in forms),
        ]
    )
    rewrites: list[Rewrite | None] = []
    answer = vlm.write([], prompt, grammar=_grammar(len(shown), wanted), most=wanted * (LINE_TOKENS + 8))
    for number, form, text in ANSWER.findall(answer):
        place, edit = first + int(number) - 1, FORMS[form][0]
        if not (first <= place < first + len(shown) and course.allows(place, edit)):
            counts["refused: it is no mistake there, or impossible"] += 1
        elif edit not in WORDED:
            counts["kept"] += 1
            course.add(place, Error(edit, course.order[place].id, phases[place], UNRATED))
            rewrites.append(None)
        elif course.order[place].visible and (rewrite := judge.passed(course.order[place].id, edit, text)):
            course.add(place, Error(edit, course.order[place].id, phases[place], UNRATED))
            rewrites.append(rewrite)
    return course.plan(), rewrites


def _grammar(steps: int, lines: int) -> str:
    numbers = " | ".join(f'"{number}"' for number in range(1, steps + 1))
    forms = " | ".join(
        f'"{form}: " {LINE_GRAMMAR} "."' if edit in WORDED else f'"{form}"' for form, (edit, _) in FORMS.items()
    )
    return f'root ::= line ("\\n" line){{{lines - 1}}}\nline ::= "Step " ({numbers}) " " ({forms})'
