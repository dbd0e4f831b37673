"""train_sockeye METRICS STEPS MODE TYPE [FLAG ...]: sockeye-train, with its steps recorded."""

import math
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .step_log import StepLog


def record_steps(log: StepLog) -> None:
    trainer = import_module("sockeye.training").EarlyStoppingTrainer
    step = trainer._step

    def recorded_step(self: Any, batch: Any) -> Any:
        updated = step(self, batch)
        # Both lengths leave out padding, and have one symbol more than the sentence.
        source_tokens = int(batch.source_length[:, 0].sum())
        target_tokens = int(batch.target_length.sum())
        log.record(source_tokens, target_tokens, math.log(self.loss_functions[0].metric.get()))
        return updated

    trainer._step = recorded_step


def main() -> None:
    program, metrics, steps, mode, precision, *flags = sys.argv
    torch = import_module("torch")
    torch.optim.Adam = partial(torch.optim.Adam, fused=True)
    if mode == "eager":
        torch.jit.trace = lambda module, *_inputs, **_options: module
    record_steps(StepLog(Path(metrics), int(steps)))
    sys.argv = [program, *flags]
    # Sockeye's own --amp is for a GPU. Cached casts would outlive the updates.
    with torch.autocast("cpu", enabled=precision == "bf16", cache_enabled=False):
        import_module("sockeye.train").main()


if __name__ == "__main__":
    main()
