"""The widgets of the lessons. Like the explorers, they stay live in an exported page."""
