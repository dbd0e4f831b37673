"""Prints BLEU as papers on Multi30k score it: lowercased, normalised and tokenised as by Moses.

usage: tolk translate ... | score_tokenized.py LANGUAGE REFERENCE.lc.norm.tok.gz
"""

import gzip
import sys

from sacrebleu.metrics.bleu import BLEU
from sacremoses import MosesPunctNormalizer, MosesTokenizer  # type: ignore[import-untyped]

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    normalizer, tokenizer = MosesPunctNormalizer(sys.argv[1]), MosesTokenizer(sys.argv[1])
    hypotheses = [
        tokenizer.tokenize(normalizer.normalize(line.lower()), return_str=True)
        for line in sys.stdin
    ]
    with gzip.open(sys.argv[2], "rt", encoding="utf-8") as file:
        references = [line.strip() for line in file]
    if len(hypotheses) != len(references):
        sys.exit(f"{len(hypotheses)} translations, but {len(references)} references")
    print(BLEU(tokenize="none", force=True).corpus_score(hypotheses, [references]))
