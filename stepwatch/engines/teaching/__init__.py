"""Making a model from demonstrations, or from text alone."""
