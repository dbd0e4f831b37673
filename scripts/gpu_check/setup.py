"""What is checked, at which size, and how tolk is called."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.workload import SIZES, Size


class CheckError(Exception):
    pass


@dataclass(frozen=True)
class Scale:
    """The model and the amounts of work that are timed."""

    size: Size
    vocabulary: int
    batch_tokens: int
    sentences: int  # to translate
    output_tokens: int  # of every translation, as the timed model is untrained
    sentence_batches: tuple[int, ...]  # each translator gets the one that suits it best
    matrix_side: int
    rounds: int


PAPER = Scale(
    size=Size("base", d_model=512, d_ff=2048, heads=8, untimed_steps=10, timed_steps=30),
    vocabulary=37_000,
    batch_tokens=25_000,
    sentences=2048,
    output_tokens=24,
    sentence_batches=(256, 1024),
    matrix_side=8192,
    rounds=3,
)
TINY = Scale(
    size=Size("tiny", d_model=32, d_ff=64, heads=2, untimed_steps=1, timed_steps=2),
    vocabulary=600,
    batch_tokens=256,
    sentences=8,
    output_tokens=4,
    sentence_batches=(8,),
    matrix_side=256,
    rounds=1,
)
CPU_BASE = SIZES["base"]


@dataclass(frozen=True)
class Setup:
    program: Path
    device: str
    source: Path
    target: Path
    folder: Path
    scale: Scale

    def command(self, *arguments: object) -> list[str]:
        return [str(self.program), *map(str, arguments)]

    def tolk(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            self.command(*arguments), capture_output=True, encoding="utf-8", check=False
        )
        if result.returncode != 0:
            raise CheckError(f"tolk {arguments[0]} failed:\n{result.stderr}")
        for line in result.stderr.splitlines():
            if line.endswith("using a slower form"):
                print(line, file=sys.stderr)
        return result

    def training(self, name: str, device: str, settings: dict[str, object]) -> list[object]:
        """The arguments of a run, with the paper's recipe where the settings say nothing."""
        config = self.folder / f"{name}.yaml"
        corpus = {
            "data.train.src": str(self.source),
            "data.train.tgt": str(self.target),
            "data.cache": str(self.folder / "cache"),
            "tokenizer.vocab_size": self.scale.vocabulary,
        }
        config.write_text(json.dumps(corpus | settings, ensure_ascii=False))  # JSON is YAML.
        return ["train", config, "--out", self.folder / name, "--device", device]

    def train(self, name: str, device: str, settings: dict[str, object], *flags: object) -> Path:
        self.tolk(*self.training(name, device, settings), *flags)
        return self.folder / name


def training_log(run: Path) -> dict[int, Any]:
    lines = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return {line["step"]: line for line in lines if "loss" in line}
