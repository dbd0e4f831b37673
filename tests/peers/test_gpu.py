"""Every command that takes --device, on a GPU against the CPU. No CI machine has a GPU."""

import json
import shutil
import subprocess
import sys
import urllib.request

import pytest
import torch
from conftest import BUILD, ROOT, SAMPLE, call, listening, refusal, sample_lines, translate

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
CUDA = ("--device", "cuda")
TEST_SET = ("--src", SAMPLE / "test.en", "--ref", SAMPLE / "test.de")


def bleu(model, *flags):
    return json.loads(call("evaluate", model, *TEST_SET, "--json", *flags).stdout)["bleu"]


def losses(run):
    lines = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [line["loss"] for line in lines if "loss" in line]


def test_the_gpu_check_passes_on_the_cpu():
    command = [sys.executable, ROOT / "scripts/check-gpu", "--device", "cpu"]
    command += ["--src", SAMPLE / "train.en", "--tgt", SAMPLE / "train.de"]
    result = subprocess.run([*command, "--tolk", BUILD / "tolk"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("| ok |") == 7
    assert result.stdout.count("| Ratio |") == 2


@needs_gpu
@pytest.mark.parametrize(
    "keys",
    [
        "training.precision=fp32",
        "model.positions=rotary model.word_dropout=0.1 training.moving_average=0.9",
        "training.r_drop=1 training.clip_norm=1 training.micro_batch_tokens=300",
        "training.optimizer=adam training.learning_rate=0.005 training.average_checkpoints=2",
        "model.positions=learned model.activation=swish model.output_bias=true",
        "model.encoder_attention=window,routed model.decoder_attention=latent,local_global",
        "model.encoder_attention=latent model.decoder_attention=delta,routed",
    ],
)
def test_a_gpu_learns_the_sample_and_its_model_runs_on_a_cpu(small_config, tmp_path, keys):
    call("train", small_config, *keys.split(), "--out", tmp_path / "run", *CUDA, "--threads", 1)
    on_cpu = bleu(tmp_path / "run", "--threads", 1)
    assert on_cpu > 40
    assert bleu(tmp_path / "run", *CUDA) == pytest.approx(on_cpu, abs=0.5)


@needs_gpu
def test_a_gpu_keeps_to_a_time_budget_and_learns_in_it(tmp_path):
    corpus = ("--src", SAMPLE / "train.en", "--tgt", SAMPLE / "train.de")
    call("train", *corpus, "--time", "40s", "--out", tmp_path / "run", *CUDA, timeout=48)
    assert bleu(tmp_path / "run", *CUDA) > 40


@needs_gpu
@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_run_translates_and_resumes_on_a_gpu(tmp_path, version):
    folder = shutil.copytree(ROOT / f"tests/stored/format-{version}", tmp_path / "stored")
    output = call("translate", folder / "run", "-i", folder / "valid.en", *CUDA).stdout
    assert output == (folder / "translations.de").read_text()
    before = losses(folder / "run")
    call("train", folder / "tiny.yaml", "training.max_steps=350", "--out", folder / "run", *CUDA)
    assert len(losses(folder / "run")) > len(before)
    assert losses(folder / "run")[-1] < 1.1 * before[-1]


@needs_gpu
def test_every_kind_of_search_gives_the_cpus_text(trained, tmp_path):
    (tmp_path / "terms.tsv").write_text("dog\tKöter\n", encoding="utf-8")
    lines = sample_lines("test.en")[:50]
    for flags in (
        ["--temperature", 0.8],
        ["--glossary", tmp_path / "terms.tsv", "--no-repeat-ngram", 2],
        ["--prefix", "Der"],
        ["--ensemble", trained],
    ):
        assert translate(trained, lines, *flags, *CUDA) == translate(trained, lines, *flags)
    flags = ("--json", "--n-best", 2)
    on_both = translate(trained, lines, *flags, *CUDA), translate(trained, lines, *flags)
    for found, expected in zip(*(map(json.loads, side) for side in on_both), strict=True):
        assert found["alignment"] == expected["alignment"]
        assert found["n_best"][1]["score"] == pytest.approx(expected["n_best"][1]["score"], 1e-3)


@needs_gpu
def test_a_gpu_rescores_serves_and_reads_int8_models(trained, tmp_path):
    pairs = ("rescore", trained, "--src", SAMPLE / "test.en", "--tgt", SAMPLE / "test.de")
    found, expected = (list(map(float, call(*pairs, *on).stdout.split())) for on in (CUDA, ()))
    assert found == pytest.approx(expected, abs=1e-2)

    line = sample_lines("test.en")[0]
    body = json.dumps({"q": line, "source": "en", "target": "de"}).encode()
    with listening("serve", trained, *CUDA) as (address, _):
        reply = json.load(urllib.request.urlopen(address + "/translate", body))
    assert [reply["translatedText"]] == translate(trained, [line])

    call("export", trained, "--format", "int8", "--out", tmp_path / "int8")
    assert bleu(tmp_path / "int8", *CUDA) == pytest.approx(bleu(trained), abs=2)
    assert "for the CPU" in refusal("translate", trained, "--int8", *CUDA)
    assert "no such GPU" in refusal("translate", trained, "--device", "cuda:99")


@needs_gpu
def test_a_gpu_measures_shows_and_prunes_heads(trained, tmp_path):
    command = ("heads", trained, *TEST_SET, "--no-bleu", "--json")
    found, expected = (json.loads(call(*command, *on).stdout) for on in (CUDA, ()))
    for key in ("importance", "entropy"):
        assert [h[key] for h in found] == pytest.approx([h[key] for h in expected], abs=1e-2)
    call("inspect", trained, "--text", "The dog sleeps.", "-o", tmp_path / "page.html", *CUDA)
    assert "cross.1" in (tmp_path / "page.html").read_text()
    goal = ("--share", 0.25, "--fine-tune", 20)
    report = call("prune", trained, *TEST_SET, *goal, "--out", tmp_path / "pruned", *CUDA).stdout
    assert "heads 24 -> 18" in report


@needs_gpu
def test_two_ranks_on_a_gpu_give_the_losses_of_one(small_config, tmp_path):
    if not (mpirun := shutil.which("mpirun", path=ROOT / ".deps/tolk/bin")):
        pytest.skip("there is no mpirun")
    keys = ["model.dropout=0", "training.max_steps=20", "training.precision=fp32", *CUDA]
    call("train", small_config, *keys, "--out", tmp_path / "one")
    command = [mpirun, "-n", "2", BUILD / "tolk", "train", small_config, *keys]
    subprocess.run([*command, "--out", tmp_path / "two"], check=True, timeout=120)
    assert losses(tmp_path / "two") == pytest.approx(losses(tmp_path / "one"), rel=1e-3)
