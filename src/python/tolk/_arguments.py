"""From Python's values to the text that tolk reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

File: TypeAlias = str | os.PathLike[str]


def setting(value: object) -> str:
    """As on the command line."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(map(setting, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def settings(options: Mapping[str, object], section: str = "") -> Iterator[tuple[str, str]]:
    """Keys may be dotted or nested. None leaves a key as it is."""
    for key, value in options.items():
        if isinstance(value, Mapping):
            yield from settings(value, f"{section}{key}.")
        elif value is not None:
            yield f"{section}{key}", setting(value)


def thread_count(threads: int | None) -> int:
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, not {threads}")
    return threads or 0


def text(value: object, place: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{place} must be a str, not {type(value).__name__}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{place} has a lone surrogate; decode it with its encoding") from None
    return value


def texts(values: Iterable[str], name: str) -> list[str]:
    if isinstance(values, str | bytes | Mapping):
        raise TypeError(f"{name} must be a list of str, not {type(values).__name__}")
    return [text(value, f"{name}[{index}]") for index, value in enumerate(values)]
