"""gemm TYPE ...: prints the best FLOP/s of a large GEMM by each library in each type, as JSON."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

torch = import_module("torch")

TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}
Gemm = Callable[[], object]


def by_blas(a: Any, b: Any) -> Gemm:
    return partial(torch.mm, a, b, out=torch.empty_like(a))


def by_onednn(a: Any, b: Any) -> Gemm:
    """With the weights packed ahead, which is oneDNN at its best."""
    packed = torch.ops.mkldnn._reorder_linear_weight(b, len(a))
    return partial(torch.ops.mkldnn._linear_pointwise, a, packed, None, "none", [], "")


def best_rate(prepare: Callable[[Any, Any], Gemm], dtype: Any, n: int, repeats: int) -> float:
    gemm = prepare(*torch.randn(2, n, n, dtype=dtype))
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        gemm()
        times.append(time.perf_counter() - start)
    return 2 * n**3 / min(times)


def main(types: list[str]) -> None:
    libraries = {("MKL" if torch.backends.mkl.is_available() else "BLAS", "fp32"): by_blas}
    if torch.backends.mkldnn.is_available():
        libraries |= {("oneDNN", name): by_onednn for name in types}
    rates = {
        f"{library} in {name}": max(
            best_rate(prepare, TYPES[name], n, repeats) for n, repeats in ((2048, 10), (4096, 2))
        )
        for (library, name), prepare in libraries.items()
    }
    print(json.dumps(rates))


if __name__ == "__main__":
    main(sys.argv[1:])
