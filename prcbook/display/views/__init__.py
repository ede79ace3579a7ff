"""Results as lists of blocks, and as sentences."""
