"""Writes a seeded corpus with news-like lengths and a long-tailed vocabulary, for timing tolk.

usage: make_large_corpus.py PAIRS PREFIX      writes PREFIX.en and PREFIX.de
"""

import sys

import numpy as np

WORD_TYPES = 2_000_000
CHUNK = 50_000


def vocabulary(random: np.random.Generator, vowels: list[str]) -> list[str]:
    """Words by rank. Rarer ones are longer, and share syllables, which have a long tail too."""
    onsets = ["", *"bcdfghklmnprstvwz", "st", "tr", "sch", "pr", "B", "M", "S"]
    codas = ["", "", "n", "r", "s", "t", "l", "ng"]
    syllables = [a + b + c for a in onsets for b in vowels for c in codas]
    random.shuffle(syllables)
    counts = 1 + (np.log10(np.arange(1, WORD_TYPES + 1)) * random.uniform(0.1, 0.6, WORD_TYPES))
    draws = (len(syllables) ** random.random((WORD_TYPES, 5))).astype(int).tolist()
    return [
        "".join(syllables[i] for i in row[:count])
        for row, count in zip(draws, counts.astype(int).tolist(), strict=True)
    ]


def sentences(random: np.random.Generator, words: list[str], lengths: list[int]) -> str:
    # Zipf's law: a rank's probability is about 1 / (rank + 1) ^ 1.1.
    lowest = (WORD_TYPES + 1.0) ** -0.1
    ranks = (random.uniform(lowest, 1, sum(lengths)) ** -10 - 1).astype(int).tolist()
    drawn = (words[rank] for rank in ranks)
    return "".join(" ".join(next(drawn) for _ in range(length)) + ".\n" for length in lengths)


def main(pairs: int, prefix: str) -> None:
    random = np.random.default_rng(1)
    source_words = vocabulary(random, [*"aeiou", "ea", "ou"])
    target_words = vocabulary(random, [*"aeiouäöü", "ei"])
    with (
        open(f"{prefix}.en", "w", encoding="utf-8") as source,
        open(f"{prefix}.de", "w", encoding="utf-8") as target,
    ):
        for first in range(0, pairs, CHUNK):
            lengths = 1 + random.lognormal(3.08, 0.55, min(CHUNK, pairs - first))  # 26 words
            translated = 1 + lengths * random.normal(0.93, 0.1, len(lengths)).clip(0.3)
            source.write(sentences(random, source_words, lengths.astype(int).tolist()))
            target.write(sentences(random, target_words, translated.astype(int).tolist()))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(int(sys.argv[1]), sys.argv[2])
