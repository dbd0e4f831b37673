"""The advice on a run, a model or a sweep, followed to the letter, gives the right result."""

import json
import os
import resource
import shutil
import subprocess
import time

import pytest
from conftest import BUILD, ROOT, SAMPLE, call, lack, refusal, sample_lines, translate

LINES = sample_lines("valid.en")[:5]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def brief(small_config):
    return ["train", small_config, "training.max_steps=2", "training.valid_sentences=1"]


def test_on_a_folder_that_holds_another_run(small_config, tmp_path):
    corpus = "".join(map("{}\t{}\n".format, sample_lines("valid.en"), sample_lines("valid.de")))
    (tmp_path / "plain.tsv").write_text(corpus)
    command = ["train", small_config, "training.max_steps=1", "--corpus", "plain.tsv", "--out"]
    assert "new or empty folder" in refusal(*command, tmp_path)
    call(*command, "run")
    assert "Repeat its command" in refusal(*command, "run", "model.d_ff=8")
    assert "already finished" in call(*command, "run").stderr
    (tmp_path / "plain.tsv").write_text(corpus + "One more.\tNoch eins.\n")
    assert "add --init run" in refusal(*command, "run", "training.max_steps=2")
    assert "Finished" in call(*command, "other", "--init", "run").stderr
    (tmp_path / "plain.tsv").write_text(corpus)
    assert "Finished at step 2" in call(*command, "run", "training.max_steps=2").stderr


def test_on_a_damaged_checkpoint(small_config, tmp_path):
    steps = [
        "training.max_steps=4",
        "training.checkpoint_steps=2",
        "training.average_checkpoints=2",
    ]
    call("train", small_config, *steps, "--out", "run")
    longer = ["train", small_config, *steps, "training.max_steps=6", "--out"]

    def damage_newest():
        newest = max((tmp_path / "run/checkpoints").glob("step-*"))
        newest.write_bytes(newest.read_bytes()[:-4000] + b"x" * 4000)
        return newest

    newest = damage_newest()
    assert "delete it to resume from the one before" in refusal(*longer, "run")
    newest.unlink()
    assert "Finished at step 6" in call(*longer, "run").stderr
    min((tmp_path / "run/checkpoints").glob("step-*")).unlink()
    damage_newest()
    assert "with --init" in refusal(*longer, "run", "training.max_steps=8")
    assert "Finished at step 6" in call(*longer, "other", "--init", "run").stderr


def test_on_a_folder_in_use(brief, tmp_path):
    endless = [BUILD / "tolk", *brief, "training.max_steps=1000000", "--threads=1", "--out", "run"]
    with subprocess.Popen(endless, stderr=subprocess.DEVNULL) as other:
        try:
            while other.poll() is None and not (tmp_path / "run/config.yaml").exists():
                time.sleep(0.01)
            assert "wait for it, or choose another --out" in refusal(*brief, "--out", "run")
            assert "Finished" in call(*brief, "--out", "other").stderr
        finally:
            other.kill()
    assert "inished" in call(*brief, "--out", "run").stderr


def test_on_a_run_that_diverges(brief):
    command = [*brief, "training.max_steps=20", "--out"]
    failed = call(*command, "a", "training.learning_rate=1e30", status=1)
    assert "another --out, with a lower training.learning_rate" in failed.stderr
    assert "Finished" in call(*command, "b", "training.learning_rate=0.001").stderr


def test_on_a_warm_up_that_outlasts_the_run(brief):
    advice = "lower training.warmup_steps"
    assert advice in call(*brief, "--time", "10m", "--out", "a").stderr
    lower = call(*brief, "--time", "10m", "training.warmup_steps=1", "--out", "b")
    assert advice not in lower.stderr
    longer = [*brief, "training.max_steps=40", "--time"]
    assert "raise --time" in call(*longer, "0.01s", "--out", "c").stderr
    assert "warm-up" not in call(*longer, "10m", "--out", "d").stderr


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("tokenizer.model", "restore what these weights were trained with"),
        ("model.safetensors", "restore it from a copy"),
        ("shortlist.safetensors", "restore it"),
    ],
)
def test_on_a_damaged_model(trained, tmp_path, name, advice):
    file = shutil.copytree(trained / "model", tmp_path / "model") / name
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    assert advice in refusal("translate", "model", "--shortlist", stdin="A dog.")
    file.write_bytes(whole)
    assert translate("model", LINES, "--shortlist") == translate(trained, LINES, "--shortlist")


def test_on_a_model_without_a_shortlist(trained, tmp_path):
    (shutil.copytree(trained / "model", tmp_path / "model") / "shortlist.safetensors").unlink()
    advice = refusal("translate", "model", "decoding.shortlist=true").split()[-1]
    assert translate("model", LINES, advice) == translate(trained, LINES)


def test_on_a_search_that_runs_out_of_memory(small_config, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))

    # With such wide heads and a beam of 1,000, each step adds over 100 MB to the KV cache.
    run = tmp_path / "run"
    wide = ["model.heads=2", "model.d_k=2048", "model.d_v=2048", "training.valid_sentences=1"]
    call("train", small_config, *wide, "training.max_steps=1", "--out", run)
    long = ["decoding.min_output_tokens=20", "decoding.max_output_tokens=20", "--threads=1"]
    options = {"stdin": "\n".join(LINES), "preexec_fn": limit}
    failed = call("translate", run, *long, "--beam=1000", status=1, **options)
    assert "lower --batch-size or --beam" in failed.stderr
    found = call("translate", run, *long, "--beam=2", **options).stdout
    assert found.splitlines() == translate(run, LINES, *long, "--beam=2")


def write_sweep(folder, config, keys="", top=""):
    (folder / "sweep.yaml").write_text(
        f"base:\n  extends: '{config}'\n  training.max_steps: 1\n{keys}"
        f"variants: {{narrow: {{model.d_ff: 8}}}}\n{top}"
    )


SWEEP = ["experiment", "sweep.yaml", "--out", "out"]
TEST_SET = f"test: {{src: '{SAMPLE}/test.en', ref: '{SAMPLE}/test.de'}}\n"
NO_VALIDATION = "  data.valid: {src: '', tgt: ''}\n"


@pytest.mark.parametrize(
    ("keys", "top", "advice"),
    [
        (NO_VALIDATION + "  data.hold_out: 0\n", "", "give it test.src and test.ref"),
        (
            NO_VALIDATION + "  data.hold_out: 9\n  data.reader_version: 1\n  seeds: [1, 2]\n",
            "",
            "sweep test.src and",
        ),
        ("", TEST_SET * 2, "keep one"),
    ],
    ids=["no test set", "other held-out pairs", "a key twice"],
)
def test_on_a_sweep(small_config, tmp_path, keys, top, advice):
    write_sweep(tmp_path, small_config, keys, top)
    assert advice in refusal(*SWEEP)
    write_sweep(tmp_path, small_config, keys, TEST_SET)
    call(*SWEEP, "--jobs=2")
    assert (tmp_path / "out/test.ref").read_text().splitlines() == sample_lines("test.de")


def test_on_a_sweeps_damaged_results(small_config, tmp_path):
    write_sweep(tmp_path, small_config)
    call(*SWEEP, "--jobs=2")
    results = tmp_path / "out/results.json"
    whole = json.loads(results.read_text())
    results.write_text("{")
    assert "repeat the `tolk experiment` command" in refusal("report", "out", "-o", "page")
    call(*SWEEP)
    assert json.loads(results.read_text()) == whole
    call("report", "out", "-o", "page")
    call(*SWEEP, "model.dropout=0.4", status=1)
    assert json.loads(results.read_text()) == whole


def test_on_a_sweep_whose_runs_have_trained_for_longer(small_config, tmp_path):
    write_sweep(tmp_path, small_config)
    call(*SWEEP, "--jobs=2", "training.max_steps=3")
    assert "has trained for 3 steps" in call(*SWEEP, status=1).stderr
    call(*SWEEP, "--jobs=2", "training.max_steps=3")
    for run in tmp_path.glob("out/runs/*/run"):
        shutil.rmtree(run)
    call(*SWEEP, "--jobs=2")


def test_on_a_sweep_whose_references_have_markup(small_config, tmp_path):
    for side in ("en", "de"):
        (tmp_path / side).write_text("".join(f"<b>{line}</b>\n" for line in LINES))
    write_sweep(tmp_path, small_config, "", "test: {src: en, ref: de}\n")
    assert "tolk report" in call(*SWEEP, "--jobs=2").stderr
    assert "without their tags" in call("report", "out", "-o", "/dev/stdout").stdout


def launch(*arguments, status=0, **options):
    """By the mpirun that the messages name. Each part of the arguments starts with its -n."""
    if not (mpirun := ROOT / ".deps/tolk/bin/mpirun").exists():
        lack("scripts/build installs MPI")
    return call(*arguments, program=mpirun, status=status, **options).stderr


def test_on_ranks_that_cannot_have_the_same_data(brief, tmp_path):
    rank = ["-n", 1, BUILD / "tolk", *brief, "--threads=1", "--out", "run"]
    assert "give a file" in launch(*rank, "--src", "-", ":", *rank, "--src", "-", status=2)
    # One path that leads each rank to a file of its own, as on two hosts.
    rank += ["--src", "/proc/self/cwd/en", "--tgt", "/proc/self/cwd/de"]
    both = [*rank, ":", "-wdir", tmp_path / "other", *rank]

    def fill(folder, part):
        folder.mkdir(exist_ok=True)
        for side in ("en", "de"):
            shutil.copy(SAMPLE / f"{part}.{side}", folder / side)

    fill(tmp_path, "train")
    fill(tmp_path / "other", "test")
    assert "Give every host the same files" in launch(*both, status=2)
    fill(tmp_path / "other", "train")
    assert "Finished" in launch(*both)


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"OMPI_COMM_WORLD_SIZE": "2", "PMIX_RANK": "0"}, "use .deps/tolk/bin/mpirun"),
        # mpirun stands in for srun --mpi=pmi2, as both give each task its rank by PMI.
        ({"SLURM_STEP_NUM_TASKS": "2"}, "use srun --mpi=pmi2"),
        ({"SLURM_STEP_NUM_TASKS": "2", "PMIX_RANK": "0"}, "use srun --mpi=pmi2"),
    ],
)
def test_on_another_launcher(brief, variables, advice):
    command = [*brief, "--threads=1", "--out", "run"]
    assert advice in refusal(*command, env=os.environ | variables)
    step = os.environ | {"SLURM_STEP_NUM_TASKS": "2"}
    assert "2 ranks" in launch("-n", 2, BUILD / "tolk", *command, env=step)


def test_an_empty_folder_is_filled_and_not_replaced(trained, tmp_path):
    inode = tmp_path.stat().st_ino
    call("average", trained, trained, "--out", ".")
    assert tmp_path.stat().st_ino == inode and not list(tmp_path.glob("unfinished*"))
    assert translate(".", LINES) == translate(trained, LINES)


def test_info_forgets_what_only_an_earlier_end_validated(brief, tmp_path):
    train = [*brief, "--out", "run", "training.valid_steps=4"]
    call(*train, "training.max_steps=6")
    call(*train, "training.max_steps=9", "training.valid_steps=7")
    metrics = tmp_path / "run/metrics.jsonl"
    lines = [json.loads(line) for line in metrics.read_text().splitlines()]
    for step, counts in ((6, False), (4, True)):
        flattered = [line | {"valid_bleu": 77} if line["step"] == step else line for line in lines]
        metrics.write_text("".join(json.dumps(line) + "\n" for line in flattered))
        assert ("77.00" in call("info", "run").stdout) == counts


def test_an_empty_text_leaves_standard_input_alone(trained):
    assert call("translate", trained, "--text", "", stdin="A dog.\n").stdout == "\n"


def test_on_a_share_of_less_than_one_head(trained, tmp_path):
    (tmp_path / "text").write_text("".join(f"{line}\n" for line in LINES))
    prune = ["prune", trained, "--src", "text", "--ref", "text", "--share"]
    none = call(*prune, "0", "--out", "a")
    assert "at least 0.042" in none.stderr and "heads 24 -> 24" in none.stdout
    assert "heads 24 -> 23" in call(*prune, "0.042", "--out", "b").stdout
