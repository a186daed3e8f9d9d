"""Audits a VLM: how far its answers about one kind of work can be trusted."""

# The command line's help reads these, so nothing is imported here.
PARTS = "bias", "cast", "time", "telicity", "grounding"
DEFAULT_COUNT = 24
MOST_COUNT = 500
