import json
import os
import signal
import threading
import time

import pytest
import tolk
import torch
from conftest import FILES, SAMPLE, SMALL, command, lines

SHORT = SMALL | {"training.max_steps": 40, "training.log_steps": 5, "training.valid_sentences": 2}


def weights(run):
    return (run / "model/model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return tolk.train(**FILES, out=tmp_path_factory.mktemp("short") / "run", options=SHORT)


def test_it_learns(translator):
    assert tolk.score(translator.translate(lines("test.en")), [lines("test.de")])["bleu"] > 50


def test_it_gives_the_commands_weights(tmp_path):
    tolk.train("sample", out=tmp_path / "a", options={"training": {"max_steps": 9}}, threads=1)
    command("train", "sample", "training.max_steps=9", "--out", tmp_path / "b", "--threads", 1)
    assert weights(tmp_path / "a") == weights(tmp_path / "b")


@pytest.mark.parametrize(
    "row",
    [
        lambda source, target: (source.replace(" ", "\n", 1), target),
        lambda source, target: {"id": 1, "de": target, "en": source},
        lambda source, target: {"translation": {"de": target, "en": source}},
    ],
)
def test_pairs_are_a_corpus_like_any_other(tmp_path, short, row):
    pairs = map(row, lines("train.en"), lines("train.de"))
    run = tolk.train(corpus=pairs, langs="en,de", out=tmp_path / "run", options=SHORT)
    assert weights(run) == weights(short)


def test_missing_cells_are_dropped_and_a_run_on_pairs_goes_on(tmp_path):
    pairs = [
        *zip(lines("train.en"), lines("train.de"), strict=True),
        ("a", None),
        (float("nan"), "b"),
    ]
    call = {"corpus": pairs, "valid": pairs[:3], "out": tmp_path / "run"}
    tolk.train(**call, options=SHORT | {"training.max_steps": 2})
    tolk.train(**call, options=SHORT | {"training.max_steps": 4})
    log = (tmp_path / "run/train.log").read_text()
    assert "Dropped: 2 " in log and "after step 2" in log
    assert log.count("Learning") == 1  # and nothing of other runs


def test_progress_is_the_runs_metrics(tmp_path):
    seen = []
    run = tolk.train(**FILES, out=tmp_path / "run", options=SHORT, progress=seen.append)
    logged = list(map(json.loads, (run / "metrics.jsonl").read_text().splitlines()))
    assert [(p.step, p.loss, p.valid_bleu) for p in seen] == [
        (line["step"], line.get("loss"), line.get("valid_bleu")) for line in logged
    ]
    assert seen[-1].valid_bleu is not None and seen[0].max_steps == 40


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_ctrl_c_or_a_failing_callback_saves_and_raises(tmp_path, short, error):
    def progress(now):
        if now.step == 10 and error is KeyboardInterrupt:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.5)
        elif now.step == 10:
            raise error

    handler = signal.getsignal(signal.SIGINT)
    call = {**FILES, "out": tmp_path / "run", "options": SHORT}
    with pytest.raises(error):
        tolk.train(**call, progress=progress)
    assert (tmp_path / "run/checkpoints/step-00000010.safetensors").exists()
    assert weights(tolk.train(**call)) == weights(short)
    assert signal.getsignal(signal.SIGINT) is handler
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_the_time_counts_from_the_call_and_other_threads_run(tmp_path):
    ticks = []
    done = threading.Event()

    def tick():
        while not done.wait(0.01):
            ticks.append(1)

    threading.Thread(target=tick).start()
    seen = []
    try:
        tolk.train(**FILES, out=tmp_path / "run", time=5, progress=seen.append)
    finally:
        done.set()
    assert seen[-1].step > 1
    assert len(ticks) > 50


def test_pytorchs_settings_are_left_alone_and_do_not_matter(tmp_path, short):
    before = torch.get_num_threads()
    torch.set_num_threads(5)
    state = torch.get_rng_state()
    try:
        with torch.no_grad(), torch.autocast("cpu"):
            run = tolk.train(**FILES, out=tmp_path / "run", options=SHORT)
            tolk.Translator(run, threads=1).translate("The dog sleeps.")
        assert torch.get_num_threads() == 5
    finally:
        torch.set_num_threads(before)
    assert torch.equal(torch.get_rng_state(), state)
    assert weights(run) == weights(short)


def test_a_second_run_at_once_is_refused(tmp_path):
    def progress(_):
        tolk.train(**FILES, out=tmp_path / "second")

    with pytest.raises(RuntimeError, match="training already"):
        tolk.train(**FILES, out=tmp_path / "run", options=SHORT, progress=progress)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"src": SAMPLE / "train.en", "tgt": SAMPLE / "test.de"}, ValueError, "lines but"),
        ({"src": "none.en", "tgt": "none.de"}, ValueError, "none.en"),
        (FILES | {"options": {"model.haeds": 2}}, ValueError, "model.heads"),
        (FILES | {"time": "soon"}, ValueError, "not a duration"),
        (FILES | {"langs": "en"}, ValueError, "two language codes"),
        (FILES | {"corpus": [("a", "b")]}, ValueError, "not both"),
        ({"src": ["a"], "tgt": ["b"]}, TypeError, r"corpus=zip"),
        ({"corpus": ["ab", "cd"]}, ValueError, r"corpus\[0\] is not a pair"),
        ({"corpus": [("a", 1)]}, TypeError, "must be a str"),
        ({"corpus": [{"en": "a", "de": "b"}]}, ValueError, "langs"),
    ],
)
def test_a_wrong_call_is_an_exception_with_the_cause(tmp_path, arguments, error, message):
    with pytest.raises(error, match=message):
        tolk.train(**arguments, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_to_names_the_target_language_of_a_corpus_without_one(tmp_path):
    pairs = zip(lines("valid.en"), lines("valid.de"), strict=True)
    run = tolk.train(corpus=pairs, to="de", out=tmp_path / "run", options=SHORT)
    assert tolk.Translator(run).target_language == "de"
