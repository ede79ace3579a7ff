"""Composing the notebook of an evaluation report."""
