"""Labelled runs, and the two ways in which they are laid out."""
