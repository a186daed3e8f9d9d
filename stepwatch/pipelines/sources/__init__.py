"""From what a user names to time-stamped embeddings."""
