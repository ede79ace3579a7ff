"""The search for the best minimum scores."""
