"""The registry of metrics, and the figures that it defines."""
