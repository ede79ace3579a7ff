"""A model over time: its periods, what changed between them, and alarms."""
