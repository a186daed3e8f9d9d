"""What a simulated suite holds, read from its files."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path
from typing import Any

from stepwatch.protocols.display import printable
from stepwatch.tools.simulation.priors import KINDS
from stepwatch.tools.simulation.suite import PLAN_SUFFIX, RECORD


def summarise(folder: Path) -> dict[str, Any]:
    record = json.loads((folder / RECORD).read_bytes())
    plans = [json.loads((folder / name).read_bytes()) for name in record["files"] if name.endswith(PLAN_SUFFIX)]
    errors = [error for plan in plans for error in plan["errors"]]
    labels = Counter(error["label"] for error in errors)
    return {
        "folder": str(folder),
        "runs": len(plans),
        "correct": sum(not plan["errors"] for plan in plans),
        "mistakes": {kind: labels[kind] for kind in KINDS},
        "corrected": sum(bool(error["repair"]) for error in errors),
        "dropped": record.get("dropped", 0),
        "model": record.get("model", {}),
    }


def summary_lines(summary: dict[str, Any]) -> list[str]:
    kinds = ", ".join(f"{kind} {count}" for kind, count in summary["mistakes"].items())
    lines = [
        f"Runs in {printable(summary['folder'])}: {summary['runs']}, of which {summary['correct']} correct",
        f"Mistakes: {sum(summary['mistakes'].values())}, of which {summary['corrected']} put right ({kinds})",
    ]
    if summary["model"]:
        lines += ["The model's answers:", *(f"{count:6}  {fate}" for fate, count in summary["model"].items())]
    if summary["dropped"]:
        lines.append(f"Runs dropped, since none of their mistakes stood: {summary['dropped']}")
    return lines
