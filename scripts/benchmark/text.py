"""The corpus as the peers read it: tokenised by tolk's tokenizer."""

import json
from dataclasses import dataclass
from pathlib import Path

from .environment import Environment
from .process import output_of
from .workload import VOCAB_SIZE, Spans

_SPECIAL_SYMBOLS = 4


@dataclass(frozen=True)
class Text:
    source: Path
    target: Path
    pieces: list[str]  # Leaves room for the special symbols, which each peer adds.
    sentences: int
    spans: Spans


def tokenize_text(data: Path, tokenizer: Path, environment: Environment, folder: Path) -> Text:
    source, target = folder / "train.en", folder / "train.de"
    files = [data / "train.en.gz", source, data / "train.de.gz", target]
    pieces = json.loads(output_of(environment.command("encode", tokenizer, *files, threads=1)))
    source_lengths, target_lengths = _lengths(source), _lengths(target)
    spans = Spans.of(source_lengths, target_lengths)
    return Text(source, target, pieces[: VOCAB_SIZE - _SPECIAL_SYMBOLS], len(target_lengths), spans)


def _lengths(path: Path) -> list[int]:
    """With the end-of-sentence symbol."""
    return [len(line.split()) + 1 for line in path.read_bytes().splitlines()]
