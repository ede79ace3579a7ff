"""Policies: their files, how they are matched to data, and the decisions that follow."""
