"""How tolk is called."""

import json
from pathlib import Path

from . import workload
from .process import TOLK, BenchmarkError, Command, output_of, run
from .workload import SIZES, Job, Size


def check_built() -> None:
    if not TOLK.is_file():
        raise BenchmarkError(f"{TOLK} does not exist; run scripts/build first")


def fetch_multi30k() -> Path:
    return Path(output_of(Command([TOLK, "data", "fetch", "multi30k"])))


def learn_tokenizer(data: Path, threads: int, folder: Path) -> Path:
    """tolk learns its tokenizer as part of training, so this trains for one step."""
    small = SIZES["small"]
    size = Size(small.name, small.d_model, small.d_ff, small.heads, untimed_steps=0, timed_steps=1)
    job = Job(size, seed=1, threads=threads, folder=folder)
    run(training_command(data, job), folder.with_suffix(".log"))
    return folder / "model" / "tokenizer.model"


def training_command(data: Path, job: Job, program: Path = TOLK) -> Command:
    settings = {
        "data": {"train": {"src": str(data / "train.en.gz"), "tgt": str(data / "train.de.gz")}},
        "tokenizer": {"type": "bpe", "vocab_size": workload.VOCAB_SIZE},
        "model": {
            "encoder_layers": workload.LAYERS,
            "decoder_layers": workload.LAYERS,
            "d_model": job.size.d_model,
            "d_ff": job.size.d_ff,
            "heads": job.size.heads,
            "dropout": workload.DROPOUT,
            "norm": "post",
        },
        "training": {
            "optimizer": "adam",
            "precision": job.precision,
            "batch_tokens": workload.BATCH_TOKENS,
            "max_steps": job.size.steps,
            "warmup_steps": workload.SCHEDULE_WARMUP_STEPS,
            "log_steps": 1,
            "checkpoint_steps": job.size.steps,
            "seed": job.seed,
        },
    }
    config = job.folder.with_suffix(".yaml")
    config.write_text(json.dumps(settings, indent=2, ensure_ascii=False))  # JSON is YAML.
    return Command([program, "train", config, "--out", job.folder, "--threads", job.threads])
