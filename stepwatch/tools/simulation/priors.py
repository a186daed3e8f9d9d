"""Every number that shapes a plan. Each is marked as the thesis's (section 5.4) or as ours."""

from __future__ import annotations

from typing import Literal

from stepwatch.protocols.report import Kind

Repair = Literal["redo", "stop_and_fix", "undo_and_redo", "rollback_and_redo"]  # the thesis's four

# The thesis's: the weights of the five kinds in each of three phases, and each phase's relative rate of errors.
KINDS: tuple[Kind, ...] = "wrong_execution", "deletion", "substitution", "insertion", "transposition"
KIND_PRIORS = (3.5, 1.0, 2.5, 2.0, 1.0), (2.0, 2.0, 1.5, 2.5, 2.0), (3.5, 2.5, 1.0, 2.0, 1.0)
PHASE_RATES = 0.10, 0.19, 0.14

# Ours. The thesis defines load as a weighted sum of complexity and duration, and gives no weights.
COMPLEXITY_WEIGHT = DURATION_WEIGHT = 0.5
# Ours. The mean of 2 is near the thesis's 102 errors in 50 runs.
MOST_ERRORS = 3
STEPS_PER_ERROR = 3
CORRECT_SHARE = 0.2

# Ours: how a person goes through a procedure, and the share of insertions that repeat a step.
WRITTEN_ORDER_CHANCE = 0.7
OPTIONAL_CHANCE = 0.6
MOST_EXTRA_REPEATS = 2
REPEAT_SHARE = 0.5

# Ours: the chance that a mistake of middling confusability is noticed, how that changes from 1 (glaring) to 5 (subtle),
# and the repairs' weights. Together they correct about the thesis's 27 errors in 102.
NOTICING: dict[Kind, float] = {
    "wrong_execution": 0.38,
    "deletion": 0.2,
    "substitution": 0.3,
    "insertion": 0.3,
    "transposition": 0.25,
}
NOTICING_BY_CONFUSABILITY = {1: 1.6, 2: 1.3, 3: 1.0, 4: 0.7, 5: 0.4}
REPAIRS: dict[Kind, dict[Repair, float]] = {
    "wrong_execution": {"stop_and_fix": 4, "redo": 3, "undo_and_redo": 2, "rollback_and_redo": 1},
    "deletion": {"rollback_and_redo": 1},
    "substitution": {"redo": 1, "undo_and_redo": 1},
    "insertion": {"stop_and_fix": 1},
    "transposition": {"redo": 1},
}
