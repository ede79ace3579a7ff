"""Tests by which a chosen cut holds on new data."""
