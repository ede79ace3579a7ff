"""Precision, recall and coverage for people who ship an operating point."""

__version__ = "0.1.0"
