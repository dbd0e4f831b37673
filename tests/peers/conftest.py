"""What the tests against Python peers share."""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("TOLK_BUILD", ROOT / "build"))
SAMPLE = ROOT / "data/sample"

# Learns the sample in a few seconds.
SMALL = """
data:
  train: {{src: "{sample}/train.en", tgt: "{sample}/train.de"}}
  valid: {{src: "{sample}/valid.en", tgt: "{sample}/valid.de"}}
tokenizer: {{vocab_size: 1200}}
model: {{encoder_layers: 2, decoder_layers: 2, d_model: 64, d_ff: 96, heads: 4, norm: pre}}
training: {{optimizer: muon, schedule: linear, learning_rate: 0.01, warmup_steps: 30,
           batch_tokens: 512, max_steps: 600, valid_sentences: 40, checkpoint_steps: 200}}
decoding: {{max_extra_tokens: 15}}
"""


def lack(what):
    """Skips the test, or fails it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def call(*arguments, stdin="", status=0, program="tolk", **options):
    """Runs one of the built programs, which must end with this status."""
    command = [BUILD / program, *map(str, arguments)]
    result = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", check=False, **options
    )
    assert result.returncode == status, result.stderr
    return result


def refusal(*arguments, **options):
    return call(*arguments, status=2, **options).stderr


def translate(model, lines, *flags):
    return call("translate", model, *flags, stdin="\n".join(lines) + "\n").stdout.split("\n")[:-1]


def sample_lines(name):
    return (SAMPLE / name).read_text(encoding="utf-8").splitlines()


def shell(command, folder, programs):
    variables = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}
    result = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command],
        cwd=folder,
        env=variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def blocks(file, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```",
        (ROOT / file).read_text(encoding="utf-8"),
        re.MULTILINE | re.DOTALL,
    )


@contextlib.contextmanager
def listening(*arguments):
    """A server of tolk's on a free port of this machine: its address, and its process."""
    command = [BUILD / "tolk", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Listening on http://127.0.0.1:"), line
            yield line.split()[-1], process
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def run():
    """Runs one of the built programs and returns its standard output."""

    def run_program(program, *arguments, stdin=b""):
        return call(*arguments, stdin=stdin.decode(), program=program).stdout

    return run_program


@pytest.fixture(scope="session")
def mirror():
    """The folder of public data."""
    folder = os.environ.get("TOLK_DATA_MIRROR")
    if not folder or not Path(folder).is_dir():
        lack("set TOLK_DATA_MIRROR to the folder of public data")
    return Path(folder)


@pytest.fixture(scope="session")
def small_config(tmp_path_factory):
    file = tmp_path_factory.mktemp("config") / "small.yaml"
    file.write_text(SMALL.format(sample=SAMPLE), encoding="utf-8")
    return file


@pytest.fixture(scope="session")
def trained(tmp_path_factory, small_config):
    """A run that has learnt the sample corpus."""
    folder = tmp_path_factory.mktemp("trained") / "run"
    call("train", small_config, "--out", folder, "--threads", 1)
    return folder


@pytest.fixture
def page():
    """A tab of Chromium. A script's error, or a request to another machine, fails the test."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        lack("install Chromium")
    faults = []

    def guard(route):
        if route.request.url.startswith(("file:", "http://127.0.0.1:")):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=chromium).new_page()
        tab.route("**", guard)
        tab.on("pageerror", faults.append)
        yield tab
    assert not faults
