"""A 1,000-draw bootstrap of average precision on 100,000 rows, beside rapidstats.

rapidstats holds every draw's curve in memory at once, so it makes its draws in batches.
"""

import numpy as np
import rapidstats

import prcbook as pb
from benchmarks.harness import SPEED_COLUMNS, agree, print_table, print_versions, speed_row, timed

ROWS, DRAWS, BATCH = 100_000, 1000, 100


def main() -> None:
    random = np.random.default_rng(0)
    truth = random.random(ROWS) < 0.2
    scores = 1 / (1 + np.exp(1 - random.normal(1.5 * truth)))

    def ours() -> tuple[float, float]:
        return pb.evaluate(truth, scores).interval("average_precision", draws=DRAWS)

    def theirs() -> np.ndarray:
        batches = (
            rapidstats.Bootstrap(BATCH, method="standard", seed=seed)
            for seed in range(DRAWS // BATCH)
        )
        return np.mean([batch.average_precision(truth, scores) for batch in batches], axis=0)[::2]

    fast, slow = timed(ours), timed(theirs)
    # Two honest bootstraps differ by their own noise, which is a few hundredths of the width.
    agree("the interval", fast.result, slow.result, 0.1 * (slow.result[1] - slow.result[0]))
    work = f"{ROWS:,} rows: {DRAWS:,}-draw bootstrap of average precision"
    print_table("Bootstrap", SPEED_COLUMNS, [speed_row(work, fast, "rapidstats", slow, 3, 10)])
    ends = [" to ".join(f"{end:.4f}" for end in timing.result) for timing in (fast, slow)]
    print(f"prcbook resamples the counts at up to 128 steps of the curve and gets {ends[0]};")
    print(f"rapidstats resamples the rows and gets {ends[1]}.\n")
    print_versions("rapidstats")


if __name__ == "__main__":
    main()
