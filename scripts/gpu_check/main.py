"""Compares tolk's results on a GPU with the CPU's, and times the paper's base model there.

It needs PyTorch, transformers and sentencepiece. With --device cpu it takes the same steps at a
tiny size. The tables go to standard output, and the exit status is 1 if a comparison fails.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import torch
from benchmark import processor
from benchmark.process import TOLK

from . import timing
from .agreement import compare_with_cpu
from .setup import PAPER, TINY, CheckError, Setup

STEPS = ["agreement", "speed", "threads"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--src", type=Path, required=True, help="a corpus's source side, in UTF-8; may be gzipped")
    add("--tgt", type=Path, required=True, help="its target side")
    add("--device", default="cuda", help="cuda (the default), cuda:N or cpu")
    installed = Path(sys.executable).with_name("tolk")
    program = next((file for file in (installed, TOLK) if file.exists()), "tolk")
    add("--tolk", default=program, help="by default this Python's, or else the checkout's")
    add("--steps", nargs="+", choices=STEPS, default=STEPS, help="default: all")
    arguments = parser.parse_args()
    if not shutil.which(arguments.tolk):
        parser.error(f"{arguments.tolk} is not a program; install the wheel, or give --tolk")
    if arguments.device != "cpu" and not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU; --device cpu checks without one")
    return arguments


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def check(setup: Setup, steps: list[str]) -> bool:
    gpu = "" if setup.device == "cpu" else f"{torch.cuda.get_device_name(setup.device)}, "
    print(f"{gpu}{processor.name()}, PyTorch {torch.__version__}\n")
    passes = True
    if "agreement" in steps:
        print("| Against the CPU | Relative difference | Allowed | |\n| --- | ---: | ---: | --- |")
        for one in compare_with_cpu(setup):
            print_row(one.what, f"{one.found:.2g}", one.allowed, "ok" if one.passes else "FAILED")
            passes &= one.passes
        print()
    timings = [timing.time_training, timing.time_translation] if "speed" in steps else []
    timings += [timing.time_cpu_threads] if "threads" in steps else []
    if timings:
        print(f"| The {setup.scale.size.name} model | Median (range) |\n| --- | ---: |")
    for measure in timings:
        for row in measure(setup):
            print_row(*row)
    return passes


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="tolk-check-") as folder:
        setup = Setup(
            Path(arguments.tolk),
            arguments.device,
            arguments.src.absolute(),
            arguments.tgt.absolute(),
            Path(folder),
            TINY if arguments.device == "cpu" else PAPER,
        )
        try:
            return 0 if check(setup, arguments.steps) else 1
        except CheckError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
