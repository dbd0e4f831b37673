"""Text files, plain or gzipped."""

import gzip
from collections.abc import Iterable
from pathlib import Path


def read_lines(file: Path) -> list[str]:
    content = file.read_bytes()
    text = (gzip.decompress(content) if file.suffix == ".gz" else content).decode()
    return text.removesuffix("\n").split("\n")


def as_text(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)
