"""Computation: encoders, appearance, tracking and alignment. No sockets, no database."""
