#!/usr/bin/env python3
"""Copies a MarianMT or T5 model with its pytorch_model.bin as safetensors, for `tolk import`.

Needs torch and safetensors, and huggingface_hub for a model that is named and not a folder.
"""

import argparse
import shutil
from pathlib import Path

import torch
from safetensors.torch import save_file

WEIGHTS = "pytorch_model.bin"
OTHERS = ["*.json", "*.spm", "spiece.model"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", metavar="SOURCE", help="a folder, or a name on the hub")
    parser.add_argument("out", metavar="FOLDER", type=Path, help="a new folder")
    arguments = parser.parse_args()
    out: Path = arguments.out
    if out.exists() and (out.is_file() or any(out.iterdir())):
        parser.error(f"{out} exists already; choose a new or empty folder")
    source = Path(arguments.source)
    if not source.is_dir():
        from huggingface_hub import snapshot_download

        source = Path(snapshot_download(arguments.source, allow_patterns=[WEIGHTS, *OTHERS]))
    if not (source / WEIGHTS).exists():
        parser.error(f"{arguments.source} has no {WEIGHTS}")

    # weights_only keeps the pickle from running code; the copies part tied tensors.
    weights = torch.load(source / WEIGHTS, map_location="cpu", weights_only=True)
    out.mkdir(parents=True, exist_ok=True)
    save_file(
        {name: value.contiguous().clone() for name, value in weights.items()},
        out / "model.safetensors",
    )
    for pattern in OTHERS:
        for file in source.glob(pattern):
            shutil.copyfile(file, out / file.name)
    print(f"Now run: tolk import {out} --out MODEL")


if __name__ == "__main__":
    main()
