"""Where the database lies."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs


def default_database() -> Path:
    return Path(os.environ.get("STEPWATCH_DB") or platformdirs.user_data_path("stepwatch") / "runs.db").expanduser()
