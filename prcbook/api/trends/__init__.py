"""Trends and their alarms, as users hold them."""
