"""Intervals, paired tests and the threshold guarantee."""
