"""Scores the product on labelled runs."""
