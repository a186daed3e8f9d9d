"""Flows: capture, teaching, following and debriefing."""
