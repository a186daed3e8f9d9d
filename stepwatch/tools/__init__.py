"""The command line, evaluation and the demo."""
