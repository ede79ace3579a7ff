"""Audits: reading a pool of unlabelled scores, and writing and reading its sheet."""
