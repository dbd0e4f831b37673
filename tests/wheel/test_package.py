"""The wheel holds all that it needs, and gets on with the other libraries of a process."""

import json
import os
import re
import subprocess
import sys
import urllib.request
from importlib.metadata import distribution
from pathlib import Path

import pytest
import tolk
import torch
from conftest import PACKAGE, PROGRAM, SAMPLE, command, lines

HERE = Path(__file__).parent


def python(code, folder):
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_it_is_small_and_needs_only_torch():
    (wheel,) = HERE.glob("*.whl")
    assert wheel.stat().st_size <= 40 << 20
    assert "manylinux" in wheel.name
    assert distribution("tolk").requires == [f"torch=={torch.__version__.rsplit('.', 1)[0]}.*"]
    assert command("--version") == f"tolk {tolk.__version__}\n"
    assert "icu" in distribution("tolk").read_text("licenses/NOTICE")


def test_it_loads_libraries_only_from_its_environment_and_the_system(translator):
    translator.translate("The dog sleeps.")
    maps = Path("/proc/self/maps").read_text()
    loaded = set(re.findall(r"/\S+\.so[.\d]*$", maps, re.MULTILINE))
    places = (sys.prefix, sys.base_prefix, "/usr/lib", "/lib")
    assert [file for file in loaded if not file.startswith(places)] == []
    assert len([file for file in loaded if "libgomp" in file]) == 1
    for binary in [*PACKAGE.glob("bin/*"), *PACKAGE.glob("lib/*.so")]:
        paths = subprocess.check_output(["readelf", "-d", binary], text=True)
        for path in re.findall(r"(?:runpath|rpath): \[(.*)\]", paths):
            assert all(folder.startswith("$ORIGIN") for folder in path.split(":")), binary


@pytest.mark.parametrize("order", ["tolk, torch, sentencepiece", "sentencepiece, torch, tolk"])
def test_it_works_beside_torch_and_sentencepiece(tmp_path, order):
    code = f"""
import {order}
sentencepiece.SentencePieceTrainer.train(
    input={str(SAMPLE / "train.en")!r}, model_prefix="own", vocab_size=200, minloglevel=2)
tolk.train("sample", out="run", options={{"training.max_steps": 3, "training.valid_sentences": 1}})
found = tolk.Translator("run").translate(["The dog sleeps."])
assert 0 <= tolk.score(found, [["Der Hund schläft."]])["chrf"] < 100
assert sentencepiece.SentencePieceProcessor("run/model/tokenizer.model").encode("dog")
torch.nn.Linear(3, 3)(torch.ones(3)).sum().backward()
"""
    python(code, tmp_path)


def test_scoring_does_not_wait_for_torch(tmp_path):
    code = "import sys, tolk; tolk.score(['a'], [['a']]); print('torch' in sys.modules)"
    assert python(code, tmp_path) == "False\n"


def test_the_command_trains_translates_and_scores(tmp_path):
    command("train", "sample", "training.max_steps=150", "--out", tmp_path / "run")
    output = command("translate", tmp_path / "run", "-i", SAMPLE / "test.en")
    assert float(command("score", SAMPLE / "test.de", "-b", stdin=output)) > 1
    assert "neither a model" in command("translate", tmp_path / "none", status=2)


def test_the_command_serves(run, translator):
    line = lines("test.en")[0]
    body = json.dumps({"q": line, "source": "en", "target": "de"}).encode()
    arguments = [PROGRAM, "serve", run, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[-1]
            reply = json.load(urllib.request.urlopen(address + "/translate", body))
        finally:
            server.terminate()
    assert reply["translatedText"] == translator.translate(line)
    assert server.returncode == 0


def test_a_gpu_is_used_or_refused(run, translator):
    text = lines("test.en")[:20]
    if torch.cuda.is_available():
        on_gpu = tolk.Translator(run, device="cuda", precision="fp32")
        assert on_gpu.translate(text) == translator.translate(text)
        return
    with pytest.raises(ValueError, match="no such GPU"):
        tolk.Translator(run, device="cuda")
    # The command finds PyTorch's CUDA half, which is what then finds no GPU.
    arguments = [PROGRAM, "translate", run, "--device", "cuda"]
    result = subprocess.run(arguments, capture_output=True, env=os.environ | {"LD_DEBUG": "files"})
    assert result.returncode == 2
    assert bool(re.search(rb"calling init: \S*libtorch_cuda.so", result.stderr)) == bool(
        torch.version.cuda
    )


def test_the_gpu_check_passes_on_the_cpu():
    arguments = [sys.executable, HERE / "scripts/check-gpu", "--device", "cpu"]
    arguments += ["--src", SAMPLE / "train.en", "--tgt", SAMPLE / "train.de"]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("| ok |") == 9
    assert result.stdout.count("| Ratio |") == 2


@pytest.mark.parametrize("file", ["README.md", "python.md"])
def test_the_manuals_examples_run_and_have_the_right_types(tmp_path, file):
    for name, source in {"corpus": "train", "test": "test"}.items():
        for language in ("en", "de"):
            (tmp_path / f"{name}.{language}").symlink_to(SAMPLE / f"{source}.{language}")
    page = (HERE / file).read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    python(re.sub(r'time="\w+"', 'time="6s"', code), tmp_path)
    (tmp_path / "example.py").write_text(
        code + "\nwrong: int = tolk.Translator(run).translate('a')\n"
    )
    arguments = [sys.executable, "-m", "mypy", "example.py"]
    report = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "Found 1 error" in report and 'type "str"' in report, report
