"""The corpus, as the peers read it."""

import gzip
import random
from pathlib import Path
from typing import Any

import sentencepiece

from .setup import Setup

Pair = tuple[list[int], list[int]]
MAX_TOKENS = 250  # tolk's data.max_tokens


def read_lines(file: Path) -> list[str]:
    data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    return data.decode("utf-8-sig").removesuffix("\n").split("\n")


def write_sample(setup: Setup, count: int) -> Path:
    """A file of source sentences, the same for every call."""
    lines = [line for line in read_lines(setup.source) if 2 < len(line.split()) < 50]
    file = setup.folder / f"sample-{count}.txt"
    file.write_text("\n".join(random.Random(1).choices(lines, k=count)) + "\n", encoding="utf-8")
    return file


def tokenizer_of(run: Path) -> Any:
    return sentencepiece.SentencePieceProcessor(model_file=str(run / "model/tokenizer.model"))


def encode_pairs(setup: Setup, run: Path) -> list[Pair]:
    tokenizer = tokenizer_of(run)
    sources, targets = (tokenizer.encode(read_lines(file)) for file in (setup.source, setup.target))
    pairs = zip(sources, targets, strict=False)
    return [pair for pair in pairs if all(0 < len(side) <= MAX_TOKENS for side in pair)]


def batches_by_length(pairs: list[Pair], batch_tokens: int) -> list[list[Pair]]:
    """In a random order, with at most `batch_tokens` on each side, as tolk makes them."""
    batches: list[list[Pair]] = [[]]
    source_tokens = target_tokens = 0
    for source, target in sorted(pairs, key=lambda pair: max(map(len, pair))):
        source_tokens += len(source) + 1
        target_tokens += len(target) + 1
        if max(source_tokens, target_tokens) > batch_tokens:
            batches.append([])
            source_tokens, target_tokens = len(source) + 1, len(target) + 1
        batches[-1].append((source, target))
    random.Random(1).shuffle(batches)
    return batches
