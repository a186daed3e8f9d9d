"""Pictures of an evaluation. Only this package imports matplotlib."""
