"""Trains one model with tolk and its peers, in turns on the same cores, and compares their speed.

Each peer is installed under .deps/ on first use. The table goes to standard output.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import eole, report, sockeye, tolk
from .environment import Environment
from .measurement import Measurement, read_measurement
from .process import BenchmarkError, Command, pin_to_cores, run
from .text import Text, tokenize_text
from .workload import SIZES, Job, Spans


class Peer(NamedTuple):
    environment: Environment
    training_command: Callable[[Text, Job], Command]
    modes: list[str]


class Tool(NamedTuple):
    name: str
    training_command: Callable[[Job], Command]
    modes: list[str]


PEERS = {
    "sockeye": Peer(sockeye.ENVIRONMENT, sockeye.training_command, sockeye.MODES),
    "eole": Peer(eole.ENVIRONMENT, eole.training_command, eole.MODES),
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sizes", nargs="+", choices=SIZES, default=list(SIZES), help="default: all")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all; may be empty")
    add("--rounds", type=positive, default=3, help="turns for each tool and size (default: 3)")
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), help="default: all cores")
    add("--compile", action="store_true", help="also try Eole with torch.compile (minutes a size)")
    add("--data", type=Path, metavar="FOLDER", help="Multi30k's folder (default: fetch it)")
    add("--baseline", type=Path, metavar="PROGRAM", help="another build of tolk, as a further peer")
    add("--json", type=Path, metavar="FILE", help="also write every turn's figures here")
    arguments = parser.parse_args()
    for name in ("train.en.gz", "train.de.gz"):
        if arguments.data and not (arguments.data / name).is_file():
            parser.error(f"{arguments.data} has no {name}")
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"{arguments.json.parent} is not a folder")
    return arguments


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def measure_limit(environment: Environment, threads: int, scratch: Path) -> float:
    log = scratch / "gemm.log"
    usage = run(environment.command("gemm", threads=threads), log)
    flops = float(log.read_text().split()[-1])
    say(f"peak GEMM throughput: {flops / 1e9:.0f} GFLOP/s")
    if usage.foreign_load > report.FOREIGN_LOAD_TOLERANCE:
        say(f"warning: other processes took {usage.foreign_load:.0%} of the cores meanwhile")
    return flops


def take_turn(tool: Tool, job: Job, spans: Spans) -> Measurement:
    usage = run(tool.training_command(job), job.folder.with_suffix(".log"))
    turn = read_measurement(tool.name, job, spans, usage)
    shutil.rmtree(job.folder)
    name = f"{tool.name} {job.mode}".strip()
    say(f"{job.size.name}, round {job.seed}, {name}: {turn.tokens_per_second:,.0f} tokens/s")
    return turn


def measure(arguments: argparse.Namespace, scratch: Path) -> tuple[list[Measurement], float]:
    """Returns every turn's figures, and the peak GEMM throughput."""
    threads = arguments.threads
    # Without peers, the GEMM still needs a PyTorch.
    environments = [PEERS[name].environment for name in arguments.peers] or [sockeye.ENVIRONMENT]
    for environment in environments:
        environment.install()
    data = (arguments.data or tolk.fetch_multi30k()).resolve()
    tokenizer = tolk.learn_tokenizer(data, threads, scratch / "tokenizer")
    text = tokenize_text(data, tokenizer, environments[0], scratch)

    tools = [Tool("tolk", partial(tolk.training_command, data), modes=[""])]
    if arguments.baseline:
        command = partial(tolk.training_command, data, program=arguments.baseline.absolute())
        tools.append(Tool("baseline", command, modes=[""]))
    for name in dict.fromkeys(arguments.peers):
        modes = [mode for mode in PEERS[name].modes if arguments.compile or mode != "compiled"]
        tools.append(Tool(name, partial(PEERS[name].training_command, text), modes))

    measurements, gemm_flops = [], 0.0
    for size in arguments.sizes:
        modes_to_try = {tool.name: tool.modes for tool in tools}
        # A seed for each round, since a few batches are a small sample of the corpus.
        for seed in range(1, arguments.rounds + 1):
            gemm_flops = max(gemm_flops, measure_limit(environments[0], threads, scratch))
            for tool in tools:
                job = Job(SIZES[size], seed, threads, scratch / tool.name)
                turns = [
                    take_turn(tool, replace(job, mode=mode), text.spans)
                    for mode in modes_to_try[tool.name]
                ]
                # The best mode depends on the size and the machine, so the first round picks it.
                fastest = max(turns, key=lambda turn: turn.tokens_per_second)
                modes_to_try[tool.name] = [fastest.mode]
                measurements.append(fastest)
    return measurements, gemm_flops


def main() -> int:
    arguments = parse_arguments()
    try:
        tolk.check_built()
        pin_to_cores(arguments.threads)
        with tempfile.TemporaryDirectory(prefix="tolk-benchmark-") as scratch:
            measurements, gemm_flops = measure(arguments, Path(scratch))
    except BenchmarkError as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    setup = report.Setup(
        processor=report.processor_name(),
        threads=arguments.threads,
        rounds=arguments.rounds,
        peers=[PEERS[name].environment.requirement for name in arguments.peers],
        gemm_flops=gemm_flops,
    )
    print(f"{report.table(measurements, gemm_flops)}\n\n{report.caption(setup)}")
    for warning in report.warnings(measurements):
        say(f"warning: {warning}")
    if arguments.json:
        results = {**asdict(setup), "turns": [asdict(turn) for turn in measurements]}
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")
    return 0
