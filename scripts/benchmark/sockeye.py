"""How Sockeye is called."""

import json

from . import workload
from .environment import Environment
from .process import Command
from .text import Text
from .workload import Job

ENVIRONMENT = Environment("sockeye", "sockeye==3.1.34")
MODES = ["traced", "eager"]


def training_command(text: Text, job: Job) -> Command:
    job.folder.mkdir()
    vocabulary = job.folder / "vocabulary.json"
    symbols = ["<pad>", "<unk>", "<s>", "</s>", *text.pieces]
    vocabulary.write_text(json.dumps({symbol: i for i, symbol in enumerate(symbols)}))
    # Sockeye insists on a validation set, but the turn ends before it would validate.
    valid = job.folder / "valid.txt"
    valid.write_text(" ".join(text.pieces[:10]) + "\n", encoding="utf-8")
    options = {
        "source": text.source,
        "target": text.target,
        "validation-source": valid,
        "validation-target": valid,
        "source-vocab": vocabulary,
        "target-vocab": vocabulary,
        "output": job.folder / "model",
        "num-layers": workload.LAYERS,
        "transformer-model-size": job.size.d_model,
        "transformer-feed-forward-num-hidden": job.size.d_ff,
        "transformer-attention-heads": job.size.heads,
        "transformer-activation-type": "relu",
        "transformer-positional-embedding-type": "fixed",
        "transformer-preprocess": ":",
        "transformer-postprocess": "drn",
        "weight-tying-type": "src_trg_softmax",
        # This one covers the embeddings too.
        "transformer-dropout-prepost": workload.DROPOUT,
        "transformer-dropout-attention": 0,
        "transformer-dropout-act": 0,
        "label-smoothing": workload.LABEL_SMOOTHING,
        "optimizer": "adam",
        "learning-rate-warmup": workload.SCHEDULE_WARMUP_STEPS,
        "batch-type": "word",
        "batch-size": workload.BATCH_TOKENS,
        "batch-sentences-multiple-of": 1,
        "bucket-width": 1,  # The least padding.
        "max-updates": job.size.steps,
        "decode-and-evaluate": 0,
        "seed": job.seed,
    }
    flags = ["--use-cpu", "--shared-vocab", *(f"--{key}={value}" for key, value in options.items())]
    metrics = job.folder / "metrics.jsonl"
    return ENVIRONMENT.command(
        "train_sockeye",
        metrics,
        job.size.steps,
        job.mode,
        job.precision,
        *flags,
        threads=job.threads,
    )
