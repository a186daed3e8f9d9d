"""Looks."""

STATEMENTS: tuple[str, ...] = ()
