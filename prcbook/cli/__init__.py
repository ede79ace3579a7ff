"""The prcbook command."""
