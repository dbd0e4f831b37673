"""How Eole is called."""

import json

from . import workload
from .environment import Environment
from .process import Command
from .text import Text
from .workload import Job

ENVIRONMENT = Environment("eole", "eole==0.6.4")
MODES = ["eager", "compiled"]

# Eole's batch size counts the longer side with its padding. On Multi30k, this share of it is real
# target tokens; the report warns if a run's batches are off.
_REAL_SHARE = 0.865


def training_command(text: Text, job: Job) -> Command:
    job.folder.mkdir()
    vocabulary = job.folder / "vocabulary.txt"
    vocabulary.write_text("".join(f"{piece}\n" for piece in text.pieces), encoding="utf-8")
    settings = {
        "seed": job.seed,
        "data": {"train": {"path_src": str(text.source), "path_tgt": str(text.target)}},
        "src_vocab": str(vocabulary),
        "src_vocab_size": workload.VOCAB_SIZE,
        "share_vocab": True,
        "model": {
            "architecture": "transformer",
            "layers": workload.LAYERS,
            "hidden_size": job.size.d_model,
            "transformer_ff": job.size.d_ff,
            "heads": job.size.heads,
            "mlp_activation_fn": "relu",
            "add_ffnbias": True,
            "share_embeddings": True,
            "share_decoder_embeddings": True,
            "generator_bias": False,
            "embeddings": {
                "word_vec_size": job.size.d_model,
                "position_encoding_type": "SinusoidalInterleaved",
            },
            # Eole's decoder is pre-norm only, which is the same work but for one final norm.
            "encoder": {
                "encoder_type": "transformer",
                "encoder_layer_style": "postnorm",
                "final_encoder_layer_norm": False,
            },
        },
        "training": {
            "model_path": str(job.folder / "model"),
            "compute_dtype": job.precision,
            "self_attn_backend": "pytorch",
            "param_init_method": "xavier_uniform",
            "dropout": [workload.DROPOUT],
            "attention_dropout": [0.0],
            "label_smoothing": workload.LABEL_SMOOTHING,
            "optim": "adam",
            "decay_method": "noam",
            "warmup_steps": workload.SCHEDULE_WARMUP_STEPS,
            "max_grad_norm": 0,
            "normalization": "tokens",
            "batch_type": "tokens",
            "batch_size": round(workload.BATCH_TOKENS / _REAL_SHARE),
            "bucket_size": text.sentences,  # Sorts the whole corpus by length before step 1.
            "num_workers": 0,  # They would only take the cores from training.
            "torch_compile": job.mode == "compiled",
            "log_attention_entropy": False,
            "train_steps": job.size.steps,
        },
    }
    config = job.folder / "config.json"
    config.write_text(json.dumps(settings, indent=2))
    metrics = job.folder / "metrics.jsonl"
    return ENVIRONMENT.command("train_eole", metrics, job.size.steps, config, threads=job.threads)
