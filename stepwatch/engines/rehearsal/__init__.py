"""Would it catch this? Mistakes are cut into demonstrations that were left out, and debriefed."""
