"""The training and translation benchmarks. Only inside/ needs more than the standard library."""
