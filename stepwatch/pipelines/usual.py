"""How long each step usually takes, as a run's model learnt it from the demonstrations."""

from __future__ import annotations

from stepwatch.protocols.errors import ModelError
from stepwatch.storage import Store
from stepwatch.storage.runs import run_row


def usual_seconds(store: Store, run: str) -> dict[str, float]:
    """For one visit, by step id. A step that no demonstration showed is left out."""
    from stepwatch.engines.model_file import model_from_bytes

    model_hash = run_row(store.database, run)["model_hash"]
    (row,) = store.database.rows("SELECT content FROM models WHERE hash = ?", model_hash)
    try:
        model = model_from_bytes(row["content"], f"the model stored with run {run!r}")
    except ModelError:
        return {}
    steps = zip(model.step_ids, model.habits.seconds.tolist(), model.habits.shown, strict=True)
    return {step: seconds for step, seconds, shown in steps if shown}
