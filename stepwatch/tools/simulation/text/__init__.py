"""Plans told as text traces, by rules or by a language model."""
