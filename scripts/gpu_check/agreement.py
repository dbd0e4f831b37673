"""Does the device give the CPU's results?"""

import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from .corpus import write_sample
from .setup import PAPER, CheckError, Setup, training_log


@dataclass(frozen=True)
class Difference:
    what: str
    found: float
    allowed: float

    @property
    def passes(self) -> bool:
        return self.found <= self.allowed


def small_recipe(setup: Setup) -> dict[str, object]:
    is_paper = setup.scale is PAPER
    return {
        "model.encoder_layers": 2,
        "model.decoder_layers": 2,
        "model.d_model": 128 if is_paper else 32,
        "model.d_ff": 256 if is_paper else 64,
        "model.heads": 4,
        "model.norm": "pre",
        "training.batch_tokens": 4096 if is_paper else 512,
        "training.learning_rate": 0.003,
        "training.warmup_steps": 50,
        "training.max_steps": 600 if is_paper else 200,
        "training.log_steps": 10,
        "decoding.max_extra_tokens": 10,
    }


def first_step(setup: Setup, name: str, device: str, precision: str) -> tuple[float, Any]:
    """The loss, and the gradient, of which Adam's first moment is then a tenth."""
    settings = {"model.dropout": 0, "training.max_steps": 1, "training.precision": precision}
    run = setup.train(name, device, small_recipe(setup) | settings)
    state = load_file(next((run / "checkpoints").glob("step-*")))
    moments = [state[key].flatten() for key in sorted(state) if key.startswith("mean.")]
    return training_log(run)[1]["loss"], torch.cat(moments)


def compare_gradients(setup: Setup) -> Iterator[Difference]:
    expected_loss, expected = first_step(setup, "reference", "cpu", "fp32")
    for precision, allowed in (("fp32", 1e-3), ("bf16", 3e-2)):
        loss, gradient = first_step(setup, precision, setup.device, precision)
        error = float((gradient - expected).norm() / expected.norm())
        yield Difference(f"Loss in {precision}", abs(loss / expected_loss - 1), allowed / 10)
        yield Difference(f"Gradient in {precision}", error, allowed)


def train_with_a_stop(setup: Setup) -> Path:
    arguments = setup.training("resumed", setup.device, small_recipe(setup))
    metrics = setup.folder / "resumed" / "metrics.jsonl"
    with subprocess.Popen(setup.command(*arguments), stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (metrics.exists() and metrics.stat().st_size):
            time.sleep(0.002)
        process.send_signal(signal.SIGTERM)
        messages = process.communicate()[1]
    if process.returncode != 1 or "Resuming" not in setup.tolk(*arguments).stderr:
        raise CheckError(f"the run did not stop and resume:\n{messages}")
    return metrics.parent


def last_loss(run: Path) -> float:
    return sum(float(line["loss"]) for line in list(training_log(run).values())[-2:]) / 2


def compare_translations(setup: Setup, run: Path) -> Iterator[Difference]:
    text = write_sample(setup, min(setup.scale.sentences, 500))
    for beam in (1, 4):
        command = ("translate", run, "-i", text, "--beam", beam)
        on_cpu = setup.tolk(*command).stdout.split("\n")
        for precision, allowed in (("fp32", 0.01), ("auto", 0.1)):
            output = setup.tolk(*command, "--device", setup.device, "--precision", precision).stdout
            differs = [a != b for a, b in zip(on_cpu, output.split("\n"), strict=True)]
            what = f"Lines translated at beam {beam}, precision {precision}"
            yield Difference(what, sum(differs) / len(differs), allowed)


def compare_with_cpu(setup: Setup) -> Iterator[Difference]:
    yield from compare_gradients(setup)
    unbroken = setup.train("unbroken", setup.device, small_recipe(setup))
    change = last_loss(train_with_a_stop(setup)) / last_loss(unbroken) - 1
    yield Difference("Last loss of a run that was stopped and resumed", abs(change), 0.01)
    yield from compare_translations(setup, unbroken)
