"""Synthetic footage of a small assembly, so that stepwatch can be tried without a camera."""

from .footage import SKIPPED_STEP, STEPS, render_run, write_demo

__all__ = ["SKIPPED_STEP", "STEPS", "render_run", "write_demo"]
