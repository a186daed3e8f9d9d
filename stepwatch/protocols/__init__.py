"""What everyone agrees on: procedures, events, reports and the wire."""
