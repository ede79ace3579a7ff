"""Limits on classes, set well above what real evaluations bring."""

MAX_CLASSES = 10_000
MAX_LABEL_LENGTH = 2_000

# Exported softmax outputs overshoot [0, 1] slightly, and rounded ones miss a sum of 1.
PROBABILITY_SLACK = 1e-4
ROW_SUM_SLACK = 0.02
