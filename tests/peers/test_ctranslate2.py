"""scripts/export_ctranslate2.py, and models in int8."""

import json
import subprocess
import sys

import ctranslate2
import pytest
from conftest import ROOT, SAMPLE, call, sample_lines, translate
from sentencepiece import SentencePieceProcessor


def export(model, folder):
    command = [sys.executable, ROOT / "scripts/export_ctranslate2.py", model, folder]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "keys",
    [
        "model.norm=pre",
        "model.norm=post model.activation=swish model.output_bias=true tokenizer.joint=false",
        "model.positions=rotary model.tied_embeddings=none",
        "model.positions=learned",
    ],
)
def test_the_same_greedy_output(small_config, tmp_path, keys):
    call(
        "train",
        small_config,
        *keys.split(),
        "training.max_steps=200",
        "--out",
        tmp_path / "run",
        "--threads=1",
    )
    assert export(tmp_path / "run", tmp_path / "peer").returncode == 0
    source, target = (
        SentencePieceProcessor(str(tmp_path / f"peer/{side}.spm")) for side in ("source", "target")
    )
    lines = sample_lines("test.en")
    results = ctranslate2.Translator(str(tmp_path / "peer")).translate_batch(
        source.encode(lines, out_type=str), beam_size=1, max_decoding_length=30
    )
    expected = [target.decode(result.hypotheses[0]) for result in results]
    assert len(set(expected)) > 50
    assert (
        translate(
            tmp_path / "run", lines, "--beam=1", "--no-split", "decoding.max_output_tokens=30"
        )
        == expected
    )


def test_other_attention_is_refused_by_name(tmp_path):
    result = export(ROOT / "tests/stored/format-3/run", tmp_path / "peer")
    assert result.returncode == 2 and "model.decoder_attention=delta" in result.stderr
    assert not (tmp_path / "peer").exists()


def test_alibi_is_refused(small_config, tmp_path):
    keys = ["model.positions=alibi", "training.max_steps=1", "training.valid_sentences=1"]
    call("train", small_config, *keys, "--out", tmp_path / "run")
    result = export(tmp_path / "run", tmp_path / "peer")
    assert result.returncode == 2 and "model.positions=alibi" in result.stderr


def test_a_model_in_int8(trained, tmp_path):
    stored = tmp_path / "int8"
    call("export", trained, "--format", "int8", "--out", stored)
    sizes = [
        (folder / "model.safetensors").stat().st_size for folder in (stored, trained / "model")
    ]
    assert sizes[0] < 0.3 * sizes[1]  # so narrow a model has many scales and biases
    below_headline = [call("info", model).stdout.split("\n\n")[1] for model in (stored, trained)]
    assert below_headline[0] == below_headline[1]
    lines = sample_lines("test.en")
    rounded = translate(stored, lines, "--json")
    assert (
        rounded
        == translate(trained, lines, "--json", "--int8")
        != translate(trained, lines, "--json")
    )
    test_set = ["--src", SAMPLE / "train.en", "--ref", SAMPLE / "train.de", "--json"]
    scores = [
        json.loads(call("evaluate", model, *test_set).stdout)["bleu"] for model in (trained, stored)
    ]
    assert scores[1] > scores[0] - 0.3
    assert export(stored, tmp_path / "peer").returncode == 0
