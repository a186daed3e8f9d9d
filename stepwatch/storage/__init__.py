"""Runs and reports in SQLite."""

from stepwatch.storage.location import default_database
from stepwatch.storage.runs import StoredRun
from stepwatch.storage.store import Store

__all__ = ["Store", "StoredRun", "default_database"]
