"""Finding which column plays which role."""
