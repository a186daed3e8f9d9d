"""ChronoFix as published: an HMM names each action's step, and an alignment with a valid order finds the mistakes."""
