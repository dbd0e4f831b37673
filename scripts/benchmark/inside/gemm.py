"""Prints the best FLOP/s that a large fp32 GEMM reaches."""

import time
from importlib import import_module

torch = import_module("torch")


def best_rate(n: int, repeats: int) -> float:
    a, b, out = torch.randn(3, n, n)
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        torch.mm(a, b, out=out)
        times.append(time.perf_counter() - start)
    return 2 * n**3 / min(times)


if __name__ == "__main__":
    print(max(best_rate(2048, repeats=10), best_rate(4096, repeats=2)))
