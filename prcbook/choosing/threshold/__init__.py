"""The search for the best threshold."""
