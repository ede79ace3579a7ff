"""prcbook beside its peers. `python -m benchmarks` runs them all; docs/performance.md explains."""
