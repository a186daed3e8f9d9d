"""Lessons."""

STATEMENTS: tuple[str, ...] = ()
