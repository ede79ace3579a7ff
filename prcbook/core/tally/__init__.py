"""Counts at each distinct score, and the confusion matrix."""
