"""Threshold explorers: Python counts, and plain ES modules look up and draw."""
