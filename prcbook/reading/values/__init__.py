"""Turning a column's cells into labels, numbers and vectors."""
