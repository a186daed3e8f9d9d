"""Procedures and their readers."""

from stepwatch.protocols.procedure.model import MAX_STEPS, Procedure, Step

__all__ = ["MAX_STEPS", "Procedure", "Step"]
