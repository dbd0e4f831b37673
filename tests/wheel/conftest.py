"""These tests run in a virtual environment that has the wheel and what PyPI brings with it.

scripts/test --wheel makes that, and starts them from a copy, away from the checkout.
"""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
import tolk

PACKAGE = Path(tolk.__file__).parent
SAMPLE = PACKAGE / "share/tolk/data/sample"
PROGRAM = Path(sys.executable).with_name("tolk")
SMALL = {
    "tokenizer.vocab_size": 1200,
    "model": {"encoder_layers": 2, "decoder_layers": 2, "d_model": 64, "d_ff": 96, "heads": 4},
    "training": {"batch_tokens": 512, "max_steps": 600, "valid_sentences": 20, "warmup_steps": 30},
}
FILES = {"src": SAMPLE / "train.en", "tgt": SAMPLE / "train.de"}


def lines(name):
    return (SAMPLE / name).read_text(encoding="utf-8").splitlines()


def command(*arguments, stdin="", status=0):
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == status, result.stderr
    return result.stdout if status == 0 else result.stderr


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_raises():
    """A shell starts a background job with SIGINT ignored, and Python then leaves it so."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    return tolk.train(**FILES, out=tmp_path_factory.mktemp("trained") / "run", options=SMALL)


@pytest.fixture(scope="session")
def translator(run):
    return tolk.Translator(run)
