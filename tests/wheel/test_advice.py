"""An exception's advice, followed to the letter, gives the right result."""

import os
import subprocess

import pytest
import tolk
import torch
from conftest import FILES, PROGRAM, SMALL, lines

BRIEF = SMALL | {"training.max_steps": 2, "training.valid_sentences": 1}
SOURCES, TARGETS = lines("train.en"), lines("train.de")
PAIRS = list(zip(SOURCES, TARGETS, strict=True))
RECORDS = [{"de": target, "en": source} for source, target in PAIRS]


def train(out, **arguments):
    return (
        tolk.train(**arguments, out=out, options=BRIEF) / "model/model.safetensors"
    ).read_bytes()


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return train(tmp_path_factory.mktemp("brief") / "run", **FILES)


@pytest.mark.parametrize(
    ("faulty", "advice", "mended"),
    [
        ({"src": SOURCES, "tgt": TARGETS}, "corpus=zip", {"corpus": iter(PAIRS)}),
        (FILES | {"corpus": PAIRS}, "and not both", {"corpus": PAIRS}),
        ({"corpus": RECORDS}, "two of them in langs", {"corpus": RECORDS, "langs": ("en", "de")}),
    ],
)
def test_on_a_corpus(weights, tmp_path, faulty, advice, mended):
    with pytest.raises((TypeError, ValueError), match=advice):
        train(tmp_path / "run", **faulty)
    assert train(tmp_path / "run", **mended) == weights


def test_on_a_second_run_at_once(weights, tmp_path):
    refused = []

    def progress(event):
        with pytest.raises(RuntimeError, match="wait, or use another"):
            train(tmp_path / "second", **FILES)
        refused.append(event)

    train(tmp_path / "first", **FILES, progress=progress)
    assert refused and train(tmp_path / "second", **FILES) == weights


def test_on_the_default_dtype(weights, tmp_path):
    torch.set_default_dtype(torch.float64)
    try:
        with pytest.raises(ValueError, match=r"set_default_dtype\(torch.float32\)"):
            train(tmp_path / "run", **FILES)
    finally:
        torch.set_default_dtype(torch.float32)
    assert train(tmp_path / "run", **FILES) == weights


def test_on_a_launcher(tmp_path):
    command = [PROGRAM, "train", "sample", "training.max_steps=1", "--out", tmp_path / "run"]
    as_rank = os.environ | {"PMI_RANK": "0", "PMI_SIZE": "2"}
    assert b"without mpirun" in subprocess.run(command, env=as_rank, capture_output=True).stderr
    assert b"Finished" in subprocess.run(command, capture_output=True).stderr


def test_on_texts(run):
    translator = tolk.Translator(run)
    text = SOURCES[0]
    expected = translator.translate(text)
    with pytest.raises(ValueError, match="give one for each"):
        translator.translate([text], prefix=["", ""])
    assert translator.translate([text], prefix=[""]) == [expected]

    paragraph = text + " " * 600_000
    with pytest.raises(ValueError, match="split it into paragraphs"):
        translator.translate(paragraph * 2)
    assert [one.strip() for one in translator.translate([paragraph] * 2)] == [expected] * 2

    saved = "The café.".encode("cp1252")
    with pytest.raises(ValueError, match="decode it with its encoding"):
        translator.translate(saved.decode(errors="surrogateescape"))
    assert translator.translate(saved.decode("cp1252"))


def test_on_a_score():
    with pytest.raises(ValueError, match="give hypotheses, and a list of references"):
        tolk.score(TARGETS, [])
    assert tolk.score(TARGETS, [TARGETS])["bleu"] == pytest.approx(100)
