"""Requirements on a whole file, on its slices and against a baseline. In doubt they fail."""
