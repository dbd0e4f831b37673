"""The model and batch that every tool trains, and the arithmetic that they take."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

LAYERS = 6
VOCAB_SIZE = 8000
BATCH_TOKENS = 2048
DROPOUT = 0.1
LABEL_SMOOTHING = 0.1
SCHEDULE_WARMUP_STEPS = 4000


@dataclass(frozen=True)
class Size:
    name: str
    d_model: int
    d_ff: int
    heads: int
    untimed_steps: int
    timed_steps: int

    @property
    def steps(self) -> int:
        return self.untimed_steps + self.timed_steps


SIZES = {
    size.name: size
    for size in (
        Size("small", d_model=128, d_ff=512, heads=4, untimed_steps=5, timed_steps=40),
        Size("medium", d_model=256, d_ff=1024, heads=4, untimed_steps=3, timed_steps=18),
        Size("base", d_model=512, d_ff=2048, heads=8, untimed_steps=2, timed_steps=7),
    )
}


@dataclass(frozen=True)
class Job:
    """One tool's turn. It leaves metrics.jsonl in its folder."""

    size: Size
    seed: int
    threads: int
    folder: Path
    mode: str = ""  # How a peer runs its model: "eager", "traced" or "compiled".
    precision: str = "fp32"

    @property
    def setting(self) -> str:
        return ", ".join(filter(None, (self.precision, self.mode)))


@dataclass(frozen=True)
class Spans:
    """The mean number of keys that a query attends to."""

    encoder: float
    decoder: float
    cross: float

    @staticmethod
    def of(source_lengths: list[int], target_lengths: list[int]) -> "Spans":
        return Spans(
            encoder=fmean(source_lengths, weights=source_lengths),
            decoder=(fmean(target_lengths, weights=target_lengths) + 1) / 2,
            cross=fmean(source_lengths, weights=target_lengths),
        )


def matrix_flops(
    size: Size,
    spans: Spans,
    source_tokens: float,
    target_tokens: float,
    vocabulary: int = VOCAB_SIZE,
) -> float:
    """Forward and backward, with nothing counted for padding or masked attention."""
    d = size.d_model
    feed_forward = 2 * d * size.d_ff
    # Cross-attention projects queries and outputs per target token, keys and values per source one.
    projections = 4 * d * d + 2 * d * d
    per_source = LAYERS * (projections + feed_forward + 2 * d * spans.encoder)
    per_target = LAYERS * (projections + feed_forward + 2 * d * (spans.decoder + spans.cross))
    per_target += d * vocabulary
    # Two FLOPs a multiply-add; one GEMM forward and two backward.
    return 2 * 3 * (per_source * source_tokens + per_target * target_tokens)
