"""Sweeps, event files and reports."""

import csv
import json
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
import sacrebleu
from conftest import BUILD, SAMPLE, call, refusal, sample_lines
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

HOSTILE = '<img src=x onerror="document.title=1"></dd><script>alert(1)</script> &amp;'
SWEEP = """
base:
  extends: "{config}"
  seeds: [1, 2]
  model: {{encoder_layers: 1, decoder_layers: 1}}
  training.max_steps: 200
test: {{src: test.en, ref: test.de}}
length_buckets: [5, 8]
variants:
  broken: {{model.heads: 7}}
  brief-0.1: {{training.max_steps: 20}}
"""


@pytest.fixture(scope="module")
def sweep(tmp_path_factory, small_config):
    """One that was stopped on the way, and then finished."""
    folder = tmp_path_factory.mktemp("sweep")
    for language in ("en", "de"):
        (folder / f"test.{language}").write_text(
            "\n".join([HOSTILE, *sample_lines(f"test.{language}")]), encoding="utf-8"
        )
    (folder / "sweep.yaml").write_text(SWEEP.format(config=small_config))
    command = ["experiment", folder / "sweep.yaml", "--out", folder / "out", "--threads=1"]
    with subprocess.Popen([BUILD / "tolk", *command], stderr=subprocess.PIPE, text=True) as process:
        metrics = folder / "out/runs/base/seed-2/metrics.jsonl"
        while process.poll() is None and not (metrics.exists() and metrics.stat().st_size):
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert "interrupted" in process.communicate()[1]
    finished = (folder / "out/runs/base/seed-1.out").stat().st_mtime_ns
    assert "1 of the 3 variants failed" in call(*command, "--jobs=2", status=1).stderr
    assert (folder / "out/runs/base/seed-1.out").stat().st_mtime_ns == finished
    assert "Resuming" in (folder / "out/runs/base/seed-2/train.log").read_text()
    return folder / "out"


def test_the_table_has_sacrebleus_scores_in_three_forms(sweep):
    base, broken, brief = json.loads((sweep / "results.json").read_text())["variants"]
    sources, references = (
        (sweep / f"test.{side}").read_text(encoding="utf-8").splitlines() for side in ("src", "ref")
    )
    outputs = [
        (sweep / f"{run['folder']}.out").read_text(encoding="utf-8").splitlines()
        for run in base["runs"]
    ]
    assert outputs[0] != outputs[1]

    def mean(metric, lines):
        return (
            sum(
                metric([output[i] for i in lines], [[references[i] for i in lines]]).score
                for output in outputs
            )
            / 2
        )

    assert base["bleu"] == pytest.approx(mean(sacrebleu.corpus_bleu, range(201)))
    assert base["chrf"] == pytest.approx(mean(sacrebleu.corpus_chrf, range(201)))
    middling = [i for i, line in enumerate(sources) if 5 < len(line.split()) <= 8]
    assert base["bleu_by_length"][1] == pytest.approx(mean(sacrebleu.corpus_bleu, middling))
    assert 0.5 < base["bleu_interval"] < 10 and base["p_value"] is None and brief["p_value"] < 0.01
    assert 1 < base["perplexity"] < brief["perplexity"] and base["train_seconds"] > 0
    assert (
        base["parameters"]
        == json.loads(call("info", sweep / "runs/base/seed-1", "--json").stdout)["parameters"]
    )
    assert "model.heads (7)" in broken["error"]

    rows = list(csv.DictReader((sweep / "results.csv").read_text(encoding="utf-8").splitlines()))
    assert [row["Variant"] for row in rows] == ["base", "broken", "brief-0.1"]
    assert rows[0]["BLEU"] == f"{base['bleu']:.2f}" and rows[0]["BLEU"] in (
        sweep / "results.md"
    ).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variants: {a: {}}", "needs a base"),
        ("base: sample\nvariants: {a: {model.haeds: 1}}", "sweep.yaml:2: .*model.heads"),
        ("base: sample\nvariants: {../a: {}}", "its own name"),
        ("base: sample\nvariants: {a: {}, a: {}}", "its own name"),
        ("base: sample\nvariants: [a]", "is a map"),
        ("base: sample\nseeds: [1, 1]", "different whole numbers"),
        ("base: sample\nseed: 1", "unknown key 'seed'"),
        ("base: parsing\nvariants: {a: {data.max_tokens: 9}}", "hold out other pairs"),
        ("base: {data.hold_out: 5, data.reader_version: 1}\nseeds: [1, 2]", "hold out other pairs"),
        ("base: smaple", "the presets are .*sample"),
    ],
)
def test_a_wrong_sweep_is_refused_before_any_work(tmp_path, text, message):
    (tmp_path / "sweep.yaml").write_text(text)
    corpus = [f"data.train.src={SAMPLE}/test.en", f"data.train.tgt={SAMPLE}/test.de"]
    errors = refusal("experiment", tmp_path / "sweep.yaml", *corpus, "--out", tmp_path / "out")
    assert re.search(message, errors)
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "sweep.yaml").write_text("base: sample")
    (tmp_path / "runs/base").mkdir(parents=True)
    assert "not a sweep's" in refusal("experiment", tmp_path / "sweep.yaml", "--out", tmp_path)


def test_tensorboard_reads_what_the_metrics_say_even_after_a_kill(small_config, tmp_path):
    command = [
        "train",
        small_config,
        "training.max_steps=250",
        "training.checkpoint_steps=100",
        "--out",
        tmp_path,
        "--threads=1",
    ]
    metrics = tmp_path / "metrics.jsonl"
    with subprocess.Popen([BUILD / "tolk", *command]) as process:
        while process.poll() is None and not (
            metrics.exists() and '"step":130' in metrics.read_text()
        ):
            time.sleep(0.005)
        process.kill()
    call(*command)
    assert len(list((tmp_path / "tensorboard").iterdir())) == 2
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    lines = [json.loads(line) for line in metrics.read_text().splitlines()]
    for tag, field in {
        "train/loss": "loss",
        "train/learning_rate": "learning_rate",
        "valid/bleu": "valid_bleu",
    }.items():
        expected = [(line["step"], pytest.approx(line[field])) for line in lines if field in line]
        assert [(event.step, event.value) for event in events.Scalars(tag)] == expected != []


def test_a_sweeps_report(sweep, page, tmp_path):
    call("report", sweep, "-o", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("figcaption").all_inner_texts() == [
        "Training loss",
        "Learning rate",
        "Validation loss",
        "Validation BLEU",
        "BLEU by sentence length",
    ]
    assert page.locator("figure").first.locator("polyline").count() == 3
    assert page.locator("figure polyline").first.bounding_box()["width"] > 200
    base = json.loads((sweep / "results.json").read_text())["variants"][0]
    assert f"{base['bleu']:.2f}" in page.locator("tbody tr").first.inner_text()
    assert (
        page.locator(".source").first.inner_text()
        == HOSTILE
        == page.locator(".reference").first.inner_text()
    )
    assert page.locator("img, script").count() == 0


def test_a_runs_report_is_on_its_validation_set(trained, page, tmp_path):
    call("report", trained, "-o", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator(".reference").first.inner_text() == sample_lines("valid.de")[0]
    assert (
        page.locator(".output").first.inner_text()
        == call(
            "translate", trained, "--no-split", stdin=sample_lines("valid.en")[0]
        ).stdout.strip()
    )


def test_a_killed_sweep_leaves_no_trainer_and_later_runs_take_its_precision(small_config, tmp_path):
    (tmp_path / "sweep.yaml").write_text(
        f'base: {{extends: "{small_config}", training.log_steps: 1}}\n'
        "variants: {other: {training.seed: 2}}\n"
    )
    command = ["experiment", tmp_path / "sweep.yaml", "--out", tmp_path / "out", "--threads=1"]
    first = tmp_path / "out/runs/base/run"

    def wait_for(text, file):
        deadline = time.monotonic() + 60
        while not (file.exists() and text in file.read_text()):
            assert time.monotonic() < deadline
            time.sleep(0.01)

    not_automatic = "fp32" if "_bf16" in Path("/proc/cpuinfo").read_text() else "bf16"
    precision = f"training.precision={not_automatic}"
    with subprocess.Popen([BUILD / "tolk", *command, precision]) as process:
        wait_for("loss", first / "metrics.jsonl")
        process.kill()
    wait_for("interrupted", first.with_suffix(".log"))
    call(*command, "training.max_steps=100")
    assert f"in {not_automatic} on cpu" in (tmp_path / "out/runs/other/run/train.log").read_text()


def test_a_report_keeps_validation_sets_apart(trained, small_config, tmp_path):
    other = [
        f"data.valid.{key}={small_config.parent / side}"
        for key, side in (("src", "a.en"), ("tgt", "a.de"))
    ]
    for side in ("en", "de"):
        (small_config.parent / f"a.{side}").write_text("\n".join(sample_lines(f"test.{side}")[:9]))
    call("train", small_config, *other, "training.max_steps=2", "--out", tmp_path / "other")
    for runs, sets in (([trained, trained], 1), ([trained, tmp_path / "other"], 2)):
        call("report", *runs, "-o", tmp_path / "report.html")
        report = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert report.count("Validated on") == report.count(">Validation BLEU<") == sets
