"""What each step looks like."""
