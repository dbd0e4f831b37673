"""Every command that takes --device, on a GPU against the CPU. Without one, it is simulated."""

import json
import shutil
import subprocess
import urllib.request

import pytest
import torch
import yaml
from conftest import BUILD, ROOT, SAMPLE, call, lack, listening, refusal, sample_lines, translate
from safetensors.torch import load_file

IS_REAL = torch.cuda.is_available()
CUDA = ("--device", "cuda")
EXACT = (*CUDA, "--precision", "fp32")
TEST_SET = ("--src", SAMPLE / "test.en", "--ref", SAMPLE / "test.de")


def bleu(model, *flags):
    return json.loads(call("evaluate", model, *TEST_SET, "--json", *flags).stdout)["bleu"]


def losses(run):
    lines = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [line["loss"] for line in lines if "loss" in line]


@pytest.fixture(autouse=True)
def gpu(monkeypatch, trained):
    if IS_REAL:
        return
    if not (simulator := BUILD / "tests/libcuda.so.1").exists():
        lack("there is no GPU, and this LibTorch cannot simulate one")
    monkeypatch.setenv("LD_PRELOAD", str(simulator))


@pytest.mark.parametrize(
    "keys",
    [
        "training.precision=fp32",
        "model.positions=rotary model.word_dropout=0.1 training.moving_average=0.9",
        "training.r_drop=1 training.clip_norm=1 training.micro_batch_tokens=300",
        "training.optimizer=adam training.learning_rate=0.005 training.average_checkpoints=2",
        "model.positions=learned model.activation=swish model.output_bias=true",
        "training.softmax_share=0.3",
        "model.encoder_attention=window,routed model.decoder_attention=latent,local_global",
        "model.encoder_attention=latent model.decoder_attention=delta,routed",
    ],
)
def test_a_gpu_learns_the_sample_and_its_model_runs_on_a_cpu(small_config, tmp_path, keys):
    """The simulated GPU is too slow to learn it all, and is held to the CPU's first steps."""
    arguments = ["train", small_config, *keys.split(), "--threads", 1]
    arguments += [] if IS_REAL else ["training.max_steps=30", "training.valid_sentences=2"]
    assert "slower form" not in call(*arguments, "--out", tmp_path / "run", *CUDA).stderr
    if not IS_REAL:
        call(*arguments, "--out", tmp_path / "on_cpu")
        assert losses(tmp_path / "run") == pytest.approx(losses(tmp_path / "on_cpu"), rel=0.02)
        return
    on_cpu = bleu(tmp_path / "run", "--threads", 1)
    assert on_cpu > 40
    assert bleu(tmp_path / "run", *CUDA) == pytest.approx(on_cpu, abs=0.5)


@pytest.mark.parametrize("precision", ["fp16", "bf16"])
def test_16_bits_score_as_the_cpu_does(trained, precision):
    assert bleu(trained, *CUDA, "--precision", precision) == pytest.approx(bleu(trained), abs=0.5)


@pytest.mark.skipif(IS_REAL, reason="only the simulated GPU can be made old and small")
def test_an_old_gpu_trains_in_fp32_and_a_small_one_in_short_passes(
    small_config, tmp_path, monkeypatch
):
    monkeypatch.setenv("SIMULATED_GPU_GENERATION", "7")
    monkeypatch.setenv("SIMULATED_GPU_MIB", "40")
    keys = ["training.max_steps=2", "training.batch_tokens=8000", "training.valid_sentences=1"]
    messages = call("train", small_config, *keys, "--out", tmp_path / "run", *CUDA).stderr
    stored = yaml.safe_load((tmp_path / "run/config.yaml").read_text())["training"]
    assert stored["precision"] == "fp32"
    assert 0 < stored["micro_batch_tokens"] < 8000
    assert "Ampere GPUs or newer" in messages  # of validation, in fp16


def test_a_gpu_stops_at_the_step_that_diverged(small_config, tmp_path):
    keys = ["training.learning_rate=1e30", "training.log_steps=40", "training.precision=fp32"]
    on_both = [
        call("train", small_config, *keys, "--out", tmp_path / device, "--device", device, status=1)
        for device in ("cuda", "cpu")
    ]
    assert "not finite" in on_both[0].stderr
    assert on_both[0].stderr.splitlines()[-1] == on_both[1].stderr.splitlines()[-1]


@pytest.mark.skipif(not IS_REAL, reason="the simulated GPU is too slow")
def test_a_gpu_keeps_to_a_time_budget_and_learns_in_it(tmp_path):
    corpus = ("--src", SAMPLE / "train.en", "--tgt", SAMPLE / "train.de")
    call("train", *corpus, "--time", "40s", "--out", tmp_path / "run", *CUDA, timeout=48)
    assert bleu(tmp_path / "run", *CUDA) > 40


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_stored_run_translates_and_resumes_on_a_gpu(tmp_path, version):
    folder = shutil.copytree(ROOT / f"tests/stored/format-{version}", tmp_path / "stored")
    output = call("translate", folder / "run", "-i", folder / "valid.en", *EXACT).stdout
    assert output == (folder / "translations.de").read_text()
    before = losses(folder / "run")
    call("train", folder / "tiny.yaml", "training.max_steps=350", "--out", folder / "run", *CUDA)
    assert len(losses(folder / "run")) > len(before)
    assert losses(folder / "run")[-1] < 1.1 * before[-1]


def test_every_kind_of_search_gives_the_cpus_text(trained, tmp_path):
    (tmp_path / "terms.tsv").write_text("dog\tKöter\n", encoding="utf-8")
    lines = sample_lines("test.en")[:50]
    for flags in (
        ["--glossary", tmp_path / "terms.tsv", "--no-repeat-ngram", 2],
        ["--prefix", "Der"],
        ["--ensemble", trained],
    ):
        assert translate(trained, lines, *flags, *EXACT) == translate(trained, lines, *flags)
    # A draw may fall within the logits' rounding of the border between two rare subwords.
    samples = [translate(trained, lines, "--temperature", 0.8, *device) for device in (EXACT, [])]
    assert sum(one != other for one, other in zip(*samples, strict=True)) <= 1
    flags = ("--json", "--n-best", 2)
    on_both = translate(trained, lines, *flags, *EXACT), translate(trained, lines, *flags)
    for found, expected in zip(*(map(json.loads, side) for side in on_both), strict=True):
        assert found["alignment"] == expected["alignment"]
        assert found["n_best"][1]["score"] == pytest.approx(expected["n_best"][1]["score"], 1e-3)


def test_a_gpu_rescores_serves_and_reads_int8_models(trained, tmp_path):
    pairs = ("rescore", trained, "--src", SAMPLE / "test.en", "--tgt", SAMPLE / "test.de")
    found, expected = (list(map(float, call(*pairs, *on).stdout.split())) for on in (EXACT, ()))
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


def test_a_gpu_measures_shows_and_prunes_heads(trained, tmp_path):
    command = ("heads", trained, *TEST_SET, "--no-bleu", "--json")
    found, expected = (json.loads(call(*command, *on).stdout) for on in (EXACT, ()))
    for key in ("importance", "entropy"):
        assert [h[key] for h in found] == pytest.approx([h[key] for h in expected], abs=1e-2)
    call("inspect", trained, "--text", "The dog sleeps.", "-o", tmp_path / "page.html", *CUDA)
    assert "cross.1" in (tmp_path / "page.html").read_text()
    goal = ("--share", 0.25, "--fine-tune", 20)
    report = call("prune", trained, *TEST_SET, *goal, "--out", tmp_path / "pruned", *CUDA).stdout
    assert "heads 24 -> 18" in report


@pytest.mark.parametrize("device", ["cuda", "cuda:0"])
def test_two_ranks_give_the_losses_and_the_state_of_one(small_config, tmp_path, device):
    if not (mpirun := shutil.which("mpirun", path=ROOT / ".deps/tolk/bin")):
        pytest.skip("there is no mpirun")
    keys = ["model.dropout=0", "training.max_steps=20", "training.precision=fp32"]
    keys += ["training.valid_sentences=1", "--device", device]
    call("train", small_config, *keys, "--out", tmp_path / "one")
    command = [mpirun, "-n", "2", BUILD / "tolk", "train", small_config, *keys]
    messages = subprocess.check_output(
        [*command, "--out", tmp_path / "two"], stderr=subprocess.STDOUT, text=True, timeout=120
    )
    assert ("NCCL" in messages) == (
        device == "cuda" and (not IS_REAL or torch.cuda.device_count() > 1)
    )
    one, two = (
        load_file(tmp_path / f"{run}/checkpoints/step-00000020.safetensors")
        for run in ("one", "two")
    )
    for name in ("model.output", "mean.output", "mean.decoder.1.feed_forward.outer.weight"):
        assert (one[name] - two[name]).norm() < 0.02 * one[name].norm()
    assert losses(tmp_path / "two") == pytest.approx(losses(tmp_path / "one"), rel=1e-3)
