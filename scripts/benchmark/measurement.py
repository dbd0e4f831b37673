"""One turn's steady state, read from the same file for every tool."""

import json
from dataclasses import dataclass

from .process import BenchmarkError, Usage
from .workload import Job, Spans, matrix_flops


@dataclass(frozen=True)
class Measurement:
    tool: str
    setting: str
    size: str
    seed: int
    steps: int
    seconds: float
    source_tokens: int
    target_tokens: int
    flops: float
    last_loss: float
    peak_bytes: int
    foreign_load: float

    @property
    def tokens_per_second(self) -> float:
        return self.target_tokens / self.seconds


def read_measurement(tool: str, job: Job, spans: Spans, usage: Usage) -> Measurement:
    lines = map(json.loads, (job.folder / "metrics.jsonl").read_text().splitlines())
    by_step = {line["step"]: line for line in lines if "source_tokens" in line}
    try:
        first, last = by_step[job.size.untimed_steps], by_step[job.size.steps]
    except KeyError as step:
        raise BenchmarkError(f"{tool} wrote no training line for step {step}") from None
    source_tokens = last["source_tokens"] - first["source_tokens"]
    target_tokens = last["target_tokens"] - first["target_tokens"]
    return Measurement(
        tool=tool,
        setting=job.setting,
        size=job.size.name,
        seed=job.seed,
        steps=job.size.timed_steps,
        seconds=last["train_seconds"] - first["train_seconds"],
        source_tokens=source_tokens,
        target_tokens=target_tokens,
        flops=matrix_flops(job.size, spans, source_tokens, target_tokens),
        last_loss=last["loss"],
        peak_bytes=usage.peak_bytes,
        foreign_load=usage.foreign_load,
    )
