"""Explaining a whole trace, and saying what went wrong in it."""
