"""The explorer of a comparison: several models on shared curves, each with its own cut."""
