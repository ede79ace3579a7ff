"""Validated predictions, their classes and their rows."""
