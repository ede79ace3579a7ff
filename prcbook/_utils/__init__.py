"""Errors, formatting, files, chunking, progress and limits: what every layer may use."""
