"""Searches for a threshold, a band or a minimum score."""
