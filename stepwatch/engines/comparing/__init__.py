"""Several runs of one task, set side by side."""

MOST_RUNS = 12
