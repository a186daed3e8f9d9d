"""History."""

STATEMENTS: tuple[str, ...] = ()
