"""Reads the lines of a text trace: which step each one is, and whether it was done as written."""

from stepwatch.engines.encoders.sentences import load_sentence_encoder
from stepwatch.engines.language.comparison import Comparison, Difference
from stepwatch.engines.language.corrections import correction_chance
from stepwatch.engines.language.reader import StepReader
from stepwatch.engines.language.representations import REPRESENTATIONS, represent
from stepwatch.engines.language.sentence import is_english

__all__ = [
    "REPRESENTATIONS",
    "Comparison",
    "Difference",
    "StepReader",
    "correction_chance",
    "is_english",
    "load_sentence_encoder",
    "represent",
]
