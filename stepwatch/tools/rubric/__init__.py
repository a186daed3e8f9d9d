"""PIE-V's rubric: a sheet on which people or a model rate a suite's mistakes, and its scoring."""
