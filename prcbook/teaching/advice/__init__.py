"""From what the customer needs to the metrics that measure it."""
