"""Widgets and their ES modules."""
