"""Notebooks as HTML and PDF, through nbconvert."""
