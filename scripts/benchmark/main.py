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
from itertools import product
from pathlib import Path
from typing import NamedTuple

from . import eole, processor, report, sockeye, tolk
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
    add(
        "--precisions",
        nargs="+",
        choices=["fp32", "bf16"],
        default=processor.precisions(),
        help="each tool runs in the fastest of these (default: those that the CPU has)",
    )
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


def measure_limit(
    environment: Environment, precisions: list[str], threads: int, scratch: Path
) -> dict[str, float]:
    log = scratch / "gemm.log"
    usage = run(environment.command("gemm", *precisions, threads=threads), log)
    rates: dict[str, float] = json.loads(log.read_text().splitlines()[-1])
    say(f"peak GEMM throughput: {max(rates.values()) / 1e9:.0f} GFLOP/s")
    if usage.foreign_load > report.FOREIGN_LOAD_TOLERANCE:
        say(f"warning: other processes took {usage.foreign_load:.0%} of the cores meanwhile")
    return rates


def take_turn(tool: Tool, job: Job, spans: Spans) -> Measurement:
    usage = run(tool.training_command(job), job.folder.with_suffix(".log"))
    turn = read_measurement(tool.name, job, spans, usage)
    shutil.rmtree(job.folder)
    name = f"{tool.name} ({job.setting})"
    say(f"{job.size.name}, round {job.seed}, {name}: {turn.tokens_per_second:,.0f} tokens/s")
    return turn


def measure(
    arguments: argparse.Namespace, scratch: Path
) -> tuple[list[Measurement], dict[str, float]]:
    """Returns every turn's figures, and each library's peak GEMM throughput."""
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

    measurements = []
    gemm_rates: dict[str, float] = {}
    precisions = arguments.precisions
    for size in arguments.sizes:
        to_try = {tool.name: list(product(tool.modes, precisions)) for tool in tools}
        # A seed for each round, since a few batches are a small sample of the corpus.
        for seed in range(1, arguments.rounds + 1):
            for name, rate in measure_limit(environments[0], precisions, threads, scratch).items():
                gemm_rates[name] = max(rate, gemm_rates.get(name, 0))
            for tool in tools:
                job = Job(SIZES[size], seed, threads, scratch / tool.name)
                turns = {
                    (mode, precision): take_turn(
                        tool, replace(job, mode=mode, precision=precision), text.spans
                    )
                    for mode, precision in to_try[tool.name]
                }
                # The best setting depends on the size and the machine, so the first round picks it.
                setting, fastest = max(turns.items(), key=lambda turn: turn[1].tokens_per_second)
                to_try[tool.name] = [setting]
                measurements.append(fastest)
    return measurements, gemm_rates


def main() -> int:
    arguments = parse_arguments()
    try:
        tolk.check_built()
        pin_to_cores(arguments.threads)
        with tempfile.TemporaryDirectory(prefix="tolk-benchmark-") as scratch:
            measurements, gemm_rates = measure(arguments, Path(scratch))
    except BenchmarkError as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    setup = report.Setup(
        processor=processor.name(),
        threads=arguments.threads,
        rounds=arguments.rounds,
        peers=[PEERS[name].environment.requirement for name in arguments.peers],
        gemm_rates=gemm_rates,
    )
    print(f"{report.table(measurements, max(gemm_rates.values()))}\n\n{report.caption(setup)}")
    for warning in report.warnings(measurements):
        say(f"warning: {warning}")
    if arguments.json:
        results = {**asdict(setup), "turns": [asdict(turn) for turn in measurements]}
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")
    return 0
