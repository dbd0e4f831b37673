"""Translates a file with CTranslate2, from raw text to raw text, and prints what that took."""

import json
import math
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

import ctranslate2
from sentencepiece import SentencePieceProcessor


def give_up() -> None:
    print(json.dumps({"seconds": math.inf, "loading": 0, "output": [], "steps": 0}), flush=True)
    os._exit(0)  # a translation cannot be interrupted


def main(job: dict[str, Any]) -> None:
    lines = Path(job["input"]).read_text(encoding="utf-8").splitlines()
    start = time.perf_counter()
    translator = ctranslate2.Translator(
        job["model"],
        compute_type=job["type"],
        inter_threads=job["inter"],
        intra_threads=job["intra"],
    )
    source, target = (
        SentencePieceProcessor(f"{job['model']}/{side}.spm") for side in ("source", "target")
    )
    loading = time.perf_counter() - start
    options = {
        "beam_size": job["beam"],
        "max_batch_size": job["batch"],
        "max_decoding_length": 256 if job["prompt"] else 100,
    }
    if job["length"]:
        options |= {"min_decoding_length": job["length"], "max_decoding_length": job["length"]}

    def encode(batch: list[str]) -> list[list[str]]:
        end = ["</s>"] if job["prompt"] else []  # T5's converter leaves that to the caller
        return [source.encode(job["prompt"] + line, out_type=str) + end for line in batch]

    def translate(batch: list[str]) -> list[str]:
        return [
            target.decode(one.hypotheses[0])
            for one in translator.translate_batch(encode(batch), **options)
        ]

    translate(lines[:1])
    timer = threading.Timer(job["limit"] or threading.TIMEOUT_MAX, give_up)
    timer.daemon = True
    timer.start()
    start = time.perf_counter()
    output = [translate([line])[0] for line in lines] if job["singly"] else translate(lines)
    seconds = time.perf_counter() - start
    timer.cancel()

    steps = 0
    if job["counts_steps"]:
        # It ends a sentence once it has a beam's worth of finished hypotheses.
        results = translator.translate_batch(
            encode(lines), num_hypotheses=job["beam"], return_end_token=True, **options
        )
        steps = sum(max(map(len, one.hypotheses)) for one in results)
    print(json.dumps({"seconds": seconds, "loading": loading, "output": output, "steps": steps}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
