"""Text traces. Each line is one tick of the same filter, sampler and rules that serve frames."""
