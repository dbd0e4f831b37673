"""The results as a Markdown table."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from .measurement import Measurement
from .workload import BATCH_TOKENS

_HEADER = [
    "Size",
    "Tool",
    "Target tokens/s (range)",
    "tolk's ratio",
    "Real batch (source / target)",
    "Peak memory",
    "GFLOP/s",
    "Share of the limit",
]
_BATCH_TOLERANCE = 0.1
FOREIGN_LOAD_TOLERANCE = 0.03

Turns = Sequence[Measurement]


@dataclass(frozen=True)
class Setup:
    processor: str
    threads: int
    rounds: int
    peers: list[str]
    gemm_rates: dict[str, float]  # FLOP/s, by library and type


def caption(setup: Setup) -> str:
    rates = ", ".join(f"{name} {rate / 1e9:.0f}" for name, rate in setup.gemm_rates.items())
    text = (
        f"{setup.processor}; threads: {setup.threads}; rounds: {setup.rounds} (medians). "
        f"The limit is the best peak GEMM throughput, in GFLOP/s: {rates}."
    )
    if setup.peers:
        text += f" Peers: {', '.join(setup.peers)}. The ratio to the fastest is in bold."
    return text


def table(measurements: Turns, gemm_flops: float) -> str:
    rows = [_HEADER, ["---"] * 2 + ["---:"] * (len(_HEADER) - 2)]
    for size, tools in _group(measurements).items():
        speeds = {tool: median(t.tokens_per_second for t in turns) for tool, turns in tools.items()}
        fastest_peer = max(speeds.keys() - {"tolk"}, key=speeds.__getitem__, default=None)
        for tool, turns in tools.items():
            ratio = "" if tool == "tolk" else f"{speeds['tolk'] / speeds[tool]:.2f}x"
            if tool == fastest_peer:
                ratio = f"**{ratio}**"
            every_speed = [turn.tokens_per_second for turn in turns]
            rate = median(turn.flops / turn.seconds for turn in turns)
            source, target = _mean_batch(turns)
            rows.append(
                [
                    size,
                    f"{tool} ({turns[0].setting})",
                    f"{speeds[tool]:,.0f} ({min(every_speed):,.0f}-{max(every_speed):,.0f})",
                    ratio,
                    f"{source:,.0f} / {target:,.0f}",
                    f"{median(turn.peak_bytes for turn in turns) / 2**20:,.0f} MiB",
                    f"{rate / 1e9:.0f}",
                    f"{rate / gemm_flops:.0%}",
                ]
            )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def warnings(measurements: Turns) -> list[str]:
    """What makes the comparison unfair."""
    found = []
    for size, tools in _group(measurements).items():
        for tool, turns in tools.items():
            _, target = _mean_batch(turns)
            if abs(target / BATCH_TOKENS - 1) > _BATCH_TOLERANCE:
                found.append(f"{size}, {tool}: {target:.0f} tokens a batch, not {BATCH_TOKENS}")
            load = max(turn.foreign_load for turn in turns)
            if load > FOREIGN_LOAD_TOLERANCE:
                found.append(f"{size}, {tool}: other processes took up to {load:.0%} of the cores")
    return found


def _group(measurements: Turns) -> dict[str, dict[str, list[Measurement]]]:
    groups: dict[str, dict[str, list[Measurement]]] = {}
    for turn in measurements:
        groups.setdefault(turn.size, {}).setdefault(turn.tool, []).append(turn)
    return groups


def _mean_batch(turns: Turns) -> tuple[float, float]:
    return (
        fmean(turn.source_tokens / turn.steps for turn in turns),
        fmean(turn.target_tokens / turn.steps for turn in turns),
    )
