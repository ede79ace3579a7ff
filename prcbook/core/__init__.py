"""Predictions, tallies, metrics and policies, on NumPy alone."""
