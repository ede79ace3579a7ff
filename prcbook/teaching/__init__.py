"""Data sets, exercise checks and the metric recipe."""
