"""Follows a procedure on camera, live, and debriefs it afterwards."""
