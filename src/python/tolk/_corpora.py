"""Corpora, as the keys that name them. Pairs are written to files, so they may exceed memory."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from ._arguments import File, text

Row: TypeAlias = Iterable[str | None] | Mapping[str, object]
Corpus: TypeAlias = File | Iterable[Row]


def sides_of(row: Row, languages: tuple[str, ...], place: str) -> list[str]:
    if isinstance(row, Mapping):
        cells = row.get("translation", row)
        if not isinstance(cells, Mapping) or not languages or set(languages) - cells.keys():
            keys = ", ".join(map(str, cells if isinstance(cells, Mapping) else row))
            raise ValueError(f"{place} has the keys {keys}; name two of them in langs")
        sides = [cells[language] for language in languages]
    else:
        sides = [] if isinstance(row, str | bytes) or not isinstance(row, Iterable) else list(row)
    if len(sides) != 2:
        raise ValueError(f"{place} is not a pair of a source and its translation")
    # A missing cell is None, or in pandas NaN. Its pair is then dropped and counted.
    return ["" if side is None or side != side else text(side, place) for side in sides]


def write_pairs(rows: Iterable[Row], languages: tuple[str, ...], stem: Path) -> list[Path]:
    files = [stem.with_suffix(".source"), stem.with_suffix(".target")]
    with files[0].open("wb") as sources, files[1].open("wb") as targets:
        for index, row in enumerate(rows):
            sides = sides_of(row, languages, f"{stem.name}[{index}]")
            for file, side in zip((sources, targets), sides, strict=True):
                file.write(side.replace("\n", " ").encode() + b"\n")
    return files


def corpus_keys(
    corpus: Corpus | None,
    src: File | None,
    tgt: File | None,
    languages: tuple[str, ...],
    stem: Path,
) -> dict[str, File]:
    """They replace a configuration's corpus, in whichever form that has it."""
    if not all(isinstance(side, str | os.PathLike | None) for side in (src, tgt)):
        raise TypeError(f"sides are files; for lists, give {stem.name}=zip(sources, targets)")
    if corpus is None:
        return (
            {} if src is None and tgt is None else {"src": src or "", "tgt": tgt or "", "file": ""}
        )
    if src is not None or tgt is not None:
        raise ValueError(f"give {stem.name}, or its source and target files, and not both")
    if isinstance(corpus, str | os.PathLike):
        return {"src": "", "tgt": "", "file": corpus}
    source, target = write_pairs(corpus, languages, stem)
    return {"src": source, "tgt": target, "file": ""}
