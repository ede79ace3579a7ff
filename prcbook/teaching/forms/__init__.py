"""Exercises as forms, which run in a notebook and in a page without a kernel."""
