"""Eight-item quizzes, drawn from a seed."""
