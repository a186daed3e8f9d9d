"""Runs and reports in SQLite."""
