"""train_eole METRICS STEPS CONFIG.json: Eole's trainer, with its steps recorded."""

import json
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .step_log import StepLog

torch = import_module("torch")


def remove_activation_dropout() -> None:
    """Eole has one setting for this and the residual dropout, and would do more work than tolk."""
    feed_forward = import_module("eole.modules.transformer_mlp").MLP
    initialize = feed_forward.__init__

    def initialize_without(self: Any, *args: Any, **kwargs: Any) -> None:
        initialize(self, *args, **kwargs)
        self.dropout_1 = torch.nn.Identity()

    feed_forward.__init__ = initialize_without


def record_steps(log: StepLog) -> None:
    trainer = import_module("eole.trainer").Trainer
    train_step = trainer._train_step

    def recorded_step(
        self: Any, batches: Any, norm: int, total: Any, *rest: Any, step: int
    ) -> None:
        train_step(self, batches, norm, total, *rest, step=step)
        (batch,) = batches
        labels = batch["tgt"][:, 1:]
        target_tokens = int((labels != self.train_loss.padding_idx).sum())
        log.record(int(batch["srclen"].sum()), target_tokens, total.xent())

    trainer._train_step = recorded_step


def main(metrics: str, steps: str, config: str) -> None:
    torch.optim.Adam = partial(torch.optim.Adam, fused=True)
    remove_activation_dropout()
    record_steps(StepLog(Path(metrics), int(steps)))
    settings = import_module("eole.config.run").TrainConfig(**json.loads(Path(config).read_text()))
    import_module("eole.train_single").main(settings, device_id=-1)


if __name__ == "__main__":
    main(*sys.argv[1:])
