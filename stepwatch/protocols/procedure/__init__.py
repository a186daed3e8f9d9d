"""Procedures and their readers."""

from stepwatch.protocols.procedure.model import MAX_STEPS, Procedure, Step
from stepwatch.protocols.procedure.reader import read_procedure

__all__ = ["MAX_STEPS", "Procedure", "Step", "read_procedure"]
