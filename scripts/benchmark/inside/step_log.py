"""Records a peer's steps in the form of tolk's metrics.jsonl.

The peers' own logs will not do: Sockeye's tokens per second count the padded source.
"""

import json
import sys
import time
from pathlib import Path


class StepLog:
    def __init__(self, path: Path, steps: int) -> None:
        self._path = path
        self._steps = steps
        self._start = time.perf_counter()
        self._step = 0
        self._source_tokens = 0
        self._target_tokens = 0

    def record(self, source_tokens: int, target_tokens: int, loss: float) -> None:
        """Call after each update. Exits after the last, so that no checkpoint adds to memory."""
        self._step += 1
        self._source_tokens += source_tokens
        self._target_tokens += target_tokens
        line = {
            "step": self._step,
            "loss": loss,
            "source_tokens": self._source_tokens,
            "target_tokens": self._target_tokens,
            "train_seconds": time.perf_counter() - self._start,
        }
        with self._path.open("a") as file:
            print(json.dumps(line), file=file)
        if self._step == self._steps:
            sys.exit(0)
