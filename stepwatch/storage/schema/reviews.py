"""Reviews."""

STATEMENTS: tuple[str, ...] = ()
