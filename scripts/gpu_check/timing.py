"""tolk's speed beside the peers', as rows of a table."""

import json
import os
from collections.abc import Iterator
from math import gcd
from pathlib import Path
from statistics import median

import torch
from benchmark import workload
from benchmark.workload import Size, Spans, matrix_flops

from . import peers
from .corpus import batches_by_length, encode_pairs, tokenizer_of, write_sample
from .setup import CPU_BASE, PAPER, Setup, training_log

Row = tuple[str, str]


def spread(values: list[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def paper_recipe(
    size: Size, batch_tokens: int, steps: int, log_steps: int = 1
) -> dict[str, object]:
    return {
        "model.d_model": size.d_model,
        "model.d_ff": size.d_ff,
        "model.heads": size.heads,
        "training.batch_tokens": batch_tokens,
        "training.group_by_length": True,
        "training.max_steps": steps,
        "training.log_steps": log_steps,
    }


def rates(run: Path, first_step: int, last_step: int) -> tuple[float, float]:
    """Source and target tokens a second."""
    log = training_log(run)
    source, target, seconds = (
        log[last_step][key] - log[first_step][key]
        for key in ("source_tokens", "target_tokens", "train_seconds")
    )
    return source / seconds, target / seconds


def time_training(setup: Setup) -> Iterator[Row]:
    scale, size = setup.scale, setup.scale.size
    bounds = [size.untimed_steps + i * size.timed_steps for i in range(scale.rounds + 1)]
    # Each line of the log makes the host wait for the GPU.
    recipe = paper_recipe(size, scale.batch_tokens, bounds[-1], log_steps=gcd(*bounds))
    run = setup.train("timed", setup.device, recipe)
    own = [rates(run, first, last) for first, last in zip(bounds, bounds[1:], strict=False)]
    yield "Training, target tokens/s", spread([target for _, target in own], ",.0f")

    pairs = encode_pairs(setup, run)
    batches = batches_by_length(pairs, scale.batch_tokens)[: size.timed_steps]
    vocabulary = tokenizer_of(run).vocab_size()  # a small corpus gives fewer than were asked for
    peer = peers.PyTorchTrainer(setup, batches, vocabulary).tokens_per_second()
    yield "`nn.Transformer` in bf16", f"{peer:,.0f}"
    yield "Ratio", spread([target / peer for _, target in own], ".2f")

    spans = Spans.of(*([len(pair[side]) + 1 for pair in pairs] for side in (0, 1)))
    peak = peers.peak_gemm_flops(setup)
    shares = [matrix_flops(size, spans, *rate, vocabulary) / peak for rate in own]
    yield f"Share of peak bf16 GEMM throughput ({peak / 1e12:.3g} TFLOP/s)", spread(shares, ".0%")
    torch.cuda.empty_cache()


def time_translation(setup: Setup) -> Iterator[Row]:
    scale, run = setup.scale, setup.folder / "timed"
    text = write_sample(setup, scale.sentences)
    setup.tolk("export", run, "--out", setup.folder / "exported")
    translator = peers.TransformersTranslator(setup, setup.folder / "exported", text)
    flags = ["--device", setup.device, "--stats", "--no-split"]
    flags += [f"decoding.{limit}_output_tokens={scale.output_tokens}" for limit in ("min", "max")]

    def seconds(file: Path, batch: int) -> float:
        statistics = setup.tolk("translate", run, "-i", file, *flags, "--batch-size", batch).stderr
        return float(json.loads(statistics.splitlines()[-1])["seconds"])

    def own_rate(batch: int) -> float:
        if setup.device == "cpu":
            return scale.sentences / seconds(text, batch)
        # A new process loads CUDA's kernels as it goes, which the peer has done before it is timed.
        longer = write_sample(setup, 3 * scale.sentences)
        return 2 * scale.sentences / (seconds(longer, batch) - seconds(text, batch))

    own, peer = [], []
    for _ in range(scale.rounds):
        own.append(max(map(own_rate, scale.sentence_batches)))
        peer.append(max(map(translator.sentences_per_second, scale.sentence_batches)))
        torch.cuda.empty_cache()
    yield "Translating at beam 4, sentences/s", spread(own, ",.0f")
    yield "`transformers` in bf16", spread(peer, ",.0f")
    yield "Ratio", spread([a / b for a, b in zip(own, peer, strict=True)], ".2f")


def time_cpu_threads(setup: Setup) -> Iterator[Row]:
    is_paper = setup.scale is PAPER
    size = CPU_BASE if is_paper else setup.scale.size
    recipe = paper_recipe(size, workload.BATCH_TOKENS if is_paper else 256, 3)
    for threads in (1, 2, 4, 8, 16):
        if threads <= len(os.sched_getaffinity(0)):
            run = setup.train(f"threads-{threads}", "cpu", recipe, "--threads", threads)
            yield f"CPU training with --threads {threads}, tokens/s", f"{rates(run, 1, 3)[1]:,.0f}"
