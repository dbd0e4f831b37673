"""tolk.Translator"""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias, overload

from . import _arguments
from ._arguments import File, settings, texts, thread_count
from ._runtime import load_libtorch

Glossary: TypeAlias = Mapping[str, str] | File | None
Prefix: TypeAlias = str | Iterable[str] | None


@dataclass(frozen=True)
class Translation:
    """A translation, with its log-probability over the length penalty.

    If it was asked for, `alignment` has a source word and a target word, counted from 0 by spaces,
    for each target word. One that is `capped` was ended by the length cap. Its `warnings` are
    reasons to distrust it: "numbers", "capped", "repeats", "untranslated" or "placeholder".
    """

    text: str
    score: float
    alignment: list[tuple[int, int]]
    capped: bool = False
    warnings: tuple[str, ...] = ()


class Translator:
    """Translates as `tolk translate` does. Several threads may use one at once.

    Args:
        model: A model folder or a run folder.
        to: The language to translate into, for a model that has several.
        int8: Quantises the weights, on a CPU.
        precision: On a GPU, "fp16", "bf16" or "fp32".
        ensemble: Further models with the same subwords.
        decoding: Any decoding option, such as beam=4, in place of the model's own.
    """

    def __init__(
        self,
        model: File,
        *,
        to: str | None = None,
        int8: bool = False,
        device: str = "cpu",
        threads: int | None = None,
        precision: str = "auto",
        ensemble: Iterable[File] = (),
        **decoding: float | str | None,
    ) -> None:
        load_libtorch()
        from .lib import _engine

        others = [ensemble] if isinstance(ensemble, str | os.PathLike) else ensemble
        self._engine = _engine.Translator(
            os.fspath(model),
            thread_count(threads),
            bool(int8),
            str(device),
            precision,
            [os.fspath(other) for other in others],
            dict(settings({"target_language": to, **decoding})),
        )

    @property
    def source_language(self) -> str | None:
        return self._engine.source_language() or None

    @property
    def target_language(self) -> str | None:
        return self._engine.target_language() or None

    @overload
    def translate(  # type: ignore[overload-overlap]
        self, text: str, *, glossary: Glossary = None, prefix: Prefix = None, markup: bool = False
    ) -> str: ...
    @overload
    def translate(
        self,
        text: Iterable[str],
        *,
        glossary: Glossary = None,
        prefix: Prefix = None,
        markup: bool = False,
    ) -> list[str]: ...
    def translate(
        self,
        text: str | Iterable[str],
        *,
        glossary: Glossary = None,
        prefix: Prefix = None,
        markup: bool = False,
    ) -> str | list[str]:
        """A str gives a str, and a list a list, which is several times as fast. Line breaks stay.

        Args:
            glossary: Source terms with the target terms that must then appear, or a file of them.
            prefix: What each translation starts with, or a list with one for each text.
            markup: Each text is a fragment of XML or HTML, and comes back with the same tags.
                A line break in it counts as a space.
        """
        if isinstance(text, str):
            return self.translate([text], glossary=glossary, prefix=prefix, markup=markup)[0]
        # Lines at the even places, and their ends between them.
        parts = [[one] if markup else re.split(r"(\r?\n)", one) for one in texts(text, "text")]
        by_text = [own[::2] for own in parts]
        starts = _prefixes(prefix, len(by_text))
        found = iter(
            self.search(
                [line for lines in by_text for line in lines],
                glossary=glossary,
                markup=markup,
                prefix=[
                    start if index == 0 else ""
                    for lines, start in zip(by_text, starts, strict=True)
                    for index in range(len(lines))
                ],
            )
        )
        for own in parts:
            own[::2] = [next(found)[0].text for _ in own[::2]]
        return ["".join(own) for own in parts]

    @overload
    def search(  # type: ignore[overload-overlap]
        self,
        text: str,
        *,
        n_best: int = 1,
        alignment: bool = False,
        glossary: Glossary = None,
        prefix: Prefix = None,
        markup: bool = False,
    ) -> list[Translation]: ...
    @overload
    def search(
        self,
        text: Iterable[str],
        *,
        n_best: int = 1,
        alignment: bool = False,
        glossary: Glossary = None,
        prefix: Prefix = None,
        markup: bool = False,
    ) -> list[list[Translation]]: ...
    def search(
        self,
        text: str | Iterable[str],
        *,
        n_best: int = 1,
        alignment: bool = False,
        glossary: Glossary = None,
        prefix: Prefix = None,
        markup: bool = False,
    ) -> list[Translation] | list[list[Translation]]:
        """As translate(), but each text is one line, with up to `n_best` results, best first."""
        lines = texts([text] if isinstance(text, str) else text, "text")
        terms = glossary.items() if isinstance(glossary, Mapping) else ()
        found = self._engine.search(
            lines,
            n_best,
            bool(alignment),
            [(_arguments.text(a, "a term"), _arguments.text(b, "a term")) for a, b in terms],
            "" if glossary is None or isinstance(glossary, Mapping) else os.fspath(glossary),
            _prefixes(prefix, len(lines)),
            bool(markup),
        )
        results = [
            [Translation(r.text, r.score, r.alignment, r.capped, tuple(r.warnings)) for r in best]
            for best in found
        ]
        return results[0] if isinstance(text, str) else results


def _prefixes(prefix: Prefix, count: int) -> list[str]:
    prefixes = texts([prefix or ""] * count if isinstance(prefix, str | None) else prefix, "prefix")
    if len(prefixes) != count:
        raise ValueError(f"there are {count} texts but {len(prefixes)} prefixes; give one for each")
    return prefixes
