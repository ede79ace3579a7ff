"""The search for the best band."""
