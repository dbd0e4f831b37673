#!/usr/bin/env python3
"""Writes a tolk model as a CTranslate2 model, with source.spm and target.spm beside it.

Needs ctranslate2, numpy, pyyaml, safetensors and sentencepiece.
"""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
import yaml
from ctranslate2 import specs
from numpy.typing import NDArray
from safetensors.numpy import load_file

NEWEST_FORMAT = 4
Weights = dict[str, NDArray[np.float32]]
Options = dict[str, Any]


def misfits(model: Options) -> list[str]:
    """The options that this script cannot put into CTranslate2's Transformer."""
    width = model["d_model"] / model["heads"]
    found = [key for key in ("d_k", "d_v") if model[key] not in (0, width)]
    for key in ("encoder_attention", "decoder_attention"):
        if set(model.get(key, "standard").replace(",", " ").split()) != {"standard"}:
            found.append(key)
    if model.get("pruned_heads"):
        found.append("pruned_heads")
    if not model.get("scale_scores", True):
        found.append("scale_scores")
    if model["positions"] in ("relative", "alibi"):
        found.append("positions")
    of_t5 = {
        "norm_kind": "rms",
        "gated_feed_forward": True,
        "biases": False,
        "activation": "gelu_tanh",
        "tied_embeddings": "inputs",
    }
    found += [key for key, value in of_t5.items() if model.get(key) == value]
    if float(model.get("norm_epsilon", 1e-5)) != 1e-5:
        found.append("norm_epsilon")
    return [f"model.{key}={model[key]}" for key in found]


def read_weights(folder: Path) -> Weights:
    stored = load_file(folder / "model.safetensors")
    return {
        name: value * stored[f"{name}.scale"][:, None] if value.dtype == np.int8 else value
        for name, value in stored.items()
    }


def tokenizer_file(folder: Path, name: str, side: str) -> Path:
    own = folder / f"source_{name}"
    return own if side == "source" and own.exists() else folder / name


def read_pieces(folder: Path, side: str) -> list[str]:
    if (listed := tokenizer_file(folder, "vocabulary.json", side)).exists():
        return list(json.loads(listed.read_text(encoding="utf-8")))
    tokenizer = sentencepiece.SentencePieceProcessor(
        model_proto=tokenizer_file(folder, "tokenizer.model", side).read_bytes()
    )
    return [tokenizer.id_to_piece(i) for i in range(len(tokenizer))]


def position_table(model: Options, weights: Weights, stack: str) -> NDArray[np.float32]:
    if model["positions"] == "learned":
        return weights[f"{stack}.positions"]
    columns = np.arange(model["d_model"])
    angles = np.outer(
        np.arange(model["max_positions"]), 10000 ** (-(columns // 2 * 2) / len(columns))
    )
    table = np.where(columns % 2 == 0, np.sin(angles), np.cos(angles)).astype(np.float32)
    return table if model["positions"] == "sinusoidal" else np.zeros_like(table)


def fill_stack(spec: Any, model: Options, weights: Weights, stack: str) -> None:
    if hasattr(spec, "position_encodings"):
        spec.position_encodings.encodings = position_table(model, weights, stack)
    places = []  # of each sub-layer's norm
    norms = [f"{stack}.after_embedding"] if model["norm"] == "pre" else []
    for i, layer in enumerate(spec.layer):
        sublayers = [("self_attention", layer.self_attention, ["query_key_value", "output"])]
        if stack == "decoder":
            sublayers.append(("cross_attention", layer.attention, ["query", "key_value", "output"]))
        sublayers.append(("feed_forward", layer.ffn, ["inner", "outer"]))
        for name, sublayer, parts in sublayers:
            linears = (
                sublayer.linear
                if name != "feed_forward"
                else [sublayer.linear_0, sublayer.linear_1]
            )
            for part, linear in zip(parts, linears, strict=True):
                linear.weight = weights[f"{stack}.{i}.{name}.{part}.weight"]
                linear.bias = weights[f"{stack}.{i}.{name}.{part}.bias"]
            places.append(sublayer.layer_norm)
            norms.append(f"{stack}.{i}.after_{name}")
    # tolk names a norm by what it follows, so with pre-norm each belongs to the next sub-layer.
    if model["norm"] == "pre":
        places.append(spec.layer_norm)
    for place, norm in zip(places, norms, strict=True):
        place.gamma, place.beta = weights[f"{norm}.gain"], weights[f"{norm}.bias"]


def build_spec(folder: Path, model: Options) -> Any:
    weights = read_weights(folder)
    shape = {
        "num_heads": model["heads"],
        "pre_norm": model["norm"] == "pre",
        "activation": specs.Activation[model.get("activation", "relu").upper()],
    }
    if model["positions"] == "rotary":
        shape |= {"rotary_dim": model["d_model"] // model["heads"], "rotary_interleave": False}
    encoder = specs.TransformerEncoderSpec(model["encoder_layers"], **shape)
    decoder = specs.TransformerDecoderSpec(model["decoder_layers"], **shape)
    fill_stack(encoder, model, weights, "encoder")
    fill_stack(decoder, model, weights, "decoder")
    output = weights["output"]
    encoder.embeddings[0].weight = weights.get("encoder.embedding", output)
    decoder.embeddings.weight = weights.get("decoder.embedding", output)
    decoder.projection.weight = output
    decoder.projection.bias = weights.get("output_bias", np.zeros(len(output), np.float32)).copy()
    decoder.projection.bias[:2] = -1e4  # tolk never writes UNK or BOS

    spec = specs.TransformerSpec(encoder, decoder)
    pieces = read_pieces(folder, "target")
    spec.register_source_vocabulary(read_pieces(folder, "source"))
    spec.register_target_vocabulary(pieces)
    spec.config.unk_token, spec.config.bos_token, spec.config.eos_token = pieces[:3]
    spec.config.decoder_start_token = pieces[1]
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = 1e-5
    return spec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="MODEL", type=Path, help="a model or run folder")
    parser.add_argument("out", metavar="DIR", type=Path, help="a new folder")
    arguments = parser.parse_args()
    folder: Path = arguments.model
    out: Path = arguments.out
    if (folder / "model" / "config.yaml").exists():
        folder /= "model"
    if not (folder / "model.safetensors").exists():
        parser.error(f"{folder} is neither a model nor a run folder")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        parser.error(f"{out} exists already; choose a new or empty folder")
    config = yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8"))
    if config["format_version"] > NEWEST_FORMAT:
        parser.error(f"{folder} has a newer format_version than this script reads")
    if found := misfits(config["model"]):
        parser.error(f"CTranslate2 cannot hold {', '.join(found)}")

    spec = build_spec(folder, config["model"])
    spec.validate()
    spec.optimize()
    out.mkdir(parents=True, exist_ok=True)
    spec.save(str(out))
    for side in ("source", "target"):
        shutil.copyfile(tokenizer_file(folder, "tokenizer.model", side), out / f"{side}.spm")


if __name__ == "__main__":
    main()
