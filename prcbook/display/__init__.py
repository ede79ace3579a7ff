"""HTML, text and plots. This layer formats numbers and computes none."""
