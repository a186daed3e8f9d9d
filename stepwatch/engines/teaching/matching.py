"""Whether a model still fits a procedure that has been edited since the teaching."""

from __future__ import annotations

from dataclasses import replace
from difflib import SequenceMatcher

from stepwatch.engines.model import FrameModel, TraceModel
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure, made_id

SIMILAR = 0.5


def present_ids(model: FrameModel | TraceModel, procedure: Procedure) -> tuple[dict[str, str], list[str]]:
    """The present id of each taught step that is still there, with a note for each that was inferred."""
    taught, steps = model.taught_texts, procedure.by_id
    present = {step_id: step_id for step_id in taught if step_id in steps}
    notes = []
    for place, (old_id, old_text) in enumerate(taught.items()):
        for new_place, step in enumerate(procedure.steps):
            if old_id in present or step.id in present.values():
                continue
            # Where the ids were made from the texts, rewording changes them, and only the place is left to go by.
            made = old_id.startswith(made_id(old_text)) and step.id.startswith(made_id(step.text))
            if step.text == old_text or (made and new_place == place and len(taught) == len(steps)):
                present[old_id] = step.id
                if step.text != old_text:
                    notes.append(f'"{step.text}" is taken to be a rewording of "{old_text}".')

    alike = sum(SequenceMatcher(None, taught[old], steps[new].text).ratio() > SIMILAR for old, new in present.items())
    if alike < len(taught) / 2 and (model.procedure != procedure.name or len(notes) > len(taught) / 2):
        raise ModelError(f"the model was taught for another procedure, '{model.procedure}', whose steps are not these")
    return present, notes


def fit_to_procedure(model: FrameModel | TraceModel, procedure: Procedure) -> tuple[FrameModel | TraceModel, list[str]]:
    """The model under the procedure's present ids, with the notes of `present_ids`.

    Rewording, new limits and a new order keep the teaching. Adding or removing a step that the camera follows does not.
    """
    present, notes = present_ids(model, procedure)
    followed = [step.id for step in procedure.steps if step.visible or isinstance(model, TraceModel)]
    if gone := [old for old in model.step_ids if present.get(old) not in followed]:
        raise ModelError(f"the model follows {_named(gone)}, which the procedure no longer has it follow; teach again")
    if added := [step_id for step_id in followed if step_id not in present.values()]:
        raise ModelError(f"the model was taught without {_named(added)}; teach again")
    chronofix = model.chronofix and replace(
        model.chronofix, step_ids=[present[old] for old in model.chronofix.step_ids]
    )
    if isinstance(model, FrameModel):
        steps = {present[old]: jpeg for old, jpeg in model.pictures.steps.items()}
        model = replace(model, pictures=replace(model.pictures, steps=steps))
    return replace(model, step_ids=tuple(present[old] for old in model.step_ids), chronofix=chronofix), notes


def _named(step_ids: list[str]) -> str:
    return ("step " if len(step_ids) == 1 else "steps ") + ", ".join(f"'{step_id}'" for step_id in step_ids[:5])
