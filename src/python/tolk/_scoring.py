"""tolk.score"""

import logging
from collections.abc import Iterable
from typing import Literal, TypedDict, cast

from ._arguments import texts
from .lib import _metrics

Metric = Literal["bleu", "chrf", "ter"]


class Scores(TypedDict, total=False):
    """The keys of `tolk evaluate --json`. `signature` is BLEU's."""

    bleu: float
    signature: str
    length_ratio: float
    chrf: float
    chrf_signature: str
    ter: float
    ter_signature: str


def score(
    hypotheses: Iterable[str],
    references: Iterable[Iterable[str]],
    *,
    metrics: Metric | Iterable[Metric] = ("bleu", "chrf"),
    language: str | None = None,
    tokenize: Literal["13a", "intl", "zh", "char", "none"] | None = None,
    lowercase: bool = False,
    chrf_word_order: int = 0,
) -> Scores:
    """Scores a corpus of plain text, with sacreBLEU's numbers.

    Args:
        references: One or more whole translations of the corpus, each as long as `hypotheses`.
        language: The target's. It, or else the script, chooses BLEU's tokenizer.
        tokenize: That tokenizer, in place of the choice.
        lowercase: For BLEU and chrF. TER ignores case, as in sacreBLEU.
        chrf_word_order: 2 gives chrF++.
    """
    lines = texts(hypotheses, "hypotheses")
    streams = [texts(stream, f"references[{index}]") for index, stream in enumerate(references)]
    if not lines or not streams:
        raise ValueError("there is nothing to score; give hypotheses, and a list of references")
    for index, stream in enumerate(streams):
        if len(stream) != len(lines):
            raise ValueError(
                f"there are {len(lines)} hypotheses but references[{index}] has {len(stream)} "
                "lines; each reference is a translation of the whole corpus"
            )
    if chrf_word_order not in range(7):
        raise ValueError(f"chrf_word_order must be from 0 to 6, not {chrf_word_order}")
    if tokenize != "none" and (state := _metrics.leftover_preprocessing(lines)):
        logging.getLogger("tolk").warning(
            "The hypotheses look %s; published scores are of plain text", state
        )
    scores: dict[str, object] = {}
    for name in [metrics] if isinstance(metrics, str) else metrics:
        scores[name], signature, length_ratio = _metrics.measure(
            name, lines, streams, language or "", tokenize or "", bool(lowercase), chrf_word_order
        )
        if name == "bleu":
            scores |= {"signature": signature, "length_ratio": length_ratio}
            if tokenize != "char" and _metrics.lacks_word_spaces(language or "", streams):
                logging.getLogger("tolk").warning(
                    'The target has no spaces between words; try tokenize="char" for BLEU'
                )
        else:
            scores[f"{name}_signature"] = signature
    return cast(Scores, scores)
