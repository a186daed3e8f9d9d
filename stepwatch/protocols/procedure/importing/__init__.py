"""Procedures out of the documents that people already have."""
