"""Reports: their sections, their notebook and their files."""
