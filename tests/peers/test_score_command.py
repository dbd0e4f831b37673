"""`tolk score` takes sacreBLEU's flags and prints its output, and reads files more kindly."""

import gzip
import json
import re
import subprocess
import sys

import pytest
from conftest import BUILD

FILES = {
    "ref": "Der Bär schläft im Wald.\nWir essen heute früh.\n\nEs regnet, sagt sie.  \n",
    "ref2": "Ein Bär schläft im Wald.\nHeute essen wir früh.\nJa.\nSie sagt, es regnet.\n",
    "one": "Der Bär schläft im Park. \nwir essen früh heute.\nNein.\n\n",
    "two": "Der Bär ruht im Wald.\nWir essen heute.\nJa.\nEs regnet, sagt er.\n",
}


def paste(*names):
    rows = zip(*(FILES[name].splitlines() for name in names), strict=True)
    return "".join("\t".join(row) + "\n" for row in rows)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    for name, text in {**FILES, "refs": paste("ref", "ref2")}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)


def call(command, arguments, stdin):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    result = subprocess.run([*command, *arguments.split()], input=data, capture_output=True)
    output = re.sub(r'(version"?: ?"?|\|v:)[\w.-]+', r"\1", result.stdout.decode())
    return result.returncode, output, result.stderr.decode()


def tolk(arguments, stdin=""):
    return call([BUILD.resolve() / "tolk", "score"], arguments, stdin)


def outputs_of_both(arguments, stdin=""):
    results = tolk(arguments, stdin), call([sys.executable, "-m", "sacrebleu"], arguments, stdin)
    assert [status for status, _, _ in results] == [0, 0], results
    return [output for _, output, _ in results]


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ("ref", FILES["one"]),
        ("ref ref2 -i one -m ter chrf bleu -w 4 -cw 2 -sh", ""),
        ("ref -i one -m bleu chrf ter -f text -lc -tok intl -s floor -sv 0.2 -l en-de", ""),
        ("ref -i one -m bleu chrf ter -f text --short --width=3 -q -nc -e utf-8", ""),
        ("ref -i one -m bleu chrf -b", ""),
        ("refs -nr 2 -i two -m bleu ter -b -f text", ""),
        ("ref -i one -sl", ""),
        ("ref -i one two -m chrf bleu", ""),
        ("ref -w 2", paste("one", "two")),
    ],
)
def test_output_is_sacrebleus(arguments, stdin):
    ours, theirs = outputs_of_both(arguments, stdin)
    assert ours == theirs


@pytest.mark.parametrize(
    "arguments",
    ["ref -i two -ci -cin 50", "ref -i one two one -par -parn 50 -j 1 -m ter bleu"],
)
def test_resampled_output_differs_only_in_its_numbers(arguments):
    ours, theirs = (re.sub(r"\d+\.\d+", "0.0", text) for text in outputs_of_both(arguments))
    assert ours == theirs


def test_the_seed_decides_the_resamples(monkeypatch):
    arguments = "ref -i one two --paired-bs"
    first = tolk(arguments)
    assert list(json.loads(first[1])[1]["BLEU"]) == ["score", "p_value", "mean", "ci"]
    assert tolk(arguments) == first
    monkeypatch.setenv("SACREBLEU_SEED", "7")
    assert tolk(arguments)[1] != first[1]
    assert "|bs:1000|seed:7|" in tolk(f"{arguments} -f text")[1]


def test_tables(tmp_path):
    (tmp_path / "a_b").write_text(FILES["ref"], encoding="utf-8")
    assert "System  TER\na_b     0.0\n" in tolk("ref -i a_b one -m ter -f text")[1]
    assert "\\midrule\na\\_b & 0.0 \\\\\n" in tolk("ref -i a_b one -m ter -f latex")[1]


@pytest.mark.parametrize(
    ("flags", "stdin"),
    [
        ("", "\ufeff" + FILES["two"].replace("\n", "\r\n")),
        ("", FILES["two"] + "\n \n"),
        ("", FILES["two"].replace("Wir ", "Wir\t")),
        ("", FILES["two"].encode("utf-16")),
        ("", gzip.compress(FILES["two"].encode(), mtime=0)),
        ("--encoding latin-1", FILES["two"].encode("latin-1")),
    ],
    ids=["bom-crlf", "blank-end", "stray-tab", "utf-16", "gzip", "latin-1"],
)
def test_untidy_input_scores_as_the_clean_file(flags, stdin):
    assert tolk(f"ref -w 4 {flags}", stdin)[:2] == (0, tolk("ref -w 4 -i two")[1])


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("ref", "a\nb\n", "has 4 lines but .* has 2"),
        ("ref", FILES["two"].encode("latin-1"), ":1: .*--encoding"),
        ("ref -i missing", "", "missing"),
        ("ref -i one one", "", "twice"),
        ("ref -nr 2 -i one", "", "ref:1: expected 2"),
        ("-t wmt14", "", "needs a language pair"),
        ("-t wmt99 -l en-de", "", "not a test set"),
        ("-i one", "", "name a reference"),
        ("ref -i one --detail", "", "--detail is not supported"),
        ("ref -i one -tok ja-mecab", "", "ja-mecab is not supported"),
        ("ref -i one --nonsense", "", "--nonsense"),
        ("ref -i one -l de", "", "en-de"),
        ("ref -i one -sl -m bleu chrf", "", "one metric"),
        ("ref -i one --paired-bs", "", "two systems"),
        ("ref -i one two --confidence", "", "one system"),
    ],
)
def test_refusals(arguments, stdin, message):
    status, output, errors = tolk(arguments, stdin)
    assert (status, output) == (2, "")
    assert re.search(message, errors)


@pytest.mark.parametrize(
    "text", [FILES["two"].replace(".", " ."), FILES["two"].replace("e", "e@@ ")]
)
def test_preprocessed_text_gets_one_warning_and_its_score(text):
    status, output, errors = tolk("ref -m bleu chrf", text)
    assert (status, errors.count("warning:")) == (0, 1)
    assert tolk("ref -m bleu chrf --force", text) == (0, output, "")


@pytest.mark.parametrize(
    ("name", "pair", "files"),
    [
        ("wmt14", "en-de", "newstest/newstest2014.en-de"),
        ("wmt14/full", "de-en", "newstest/newstest2014.en-de"),
        ("wmt17", "en-zh", "newstest/newstest2017.en-zh"),
        ("multi30k/2016", "en-fr", "multi30k/test_2016_flickr"),
    ],
)
def test_a_named_test_set_is_its_files(mirror, tmp_path, monkeypatch, name, pair, files):
    monkeypatch.setenv("TOLK_DATA_DIR", str(tmp_path / "data"))
    source, reference = (mirror / f"{files}.{code}.gz" for code in pair.split("-"))
    text = gzip.decompress(source.read_bytes()).decode()
    assert tolk(f"-t {name} -l {pair} --echo src", "")[1] == text
    assert (
        tolk(f"-t {name} -l {pair} -w 4", text)[:2] == tolk(f"{reference} -l {pair} -w 4", text)[:2]
    )
    assert any(
        line.startswith(f"{name} ") and pair in line for line in tolk("--list", "")[1].splitlines()
    )


def test_japanese_is_never_a_silent_zero(tmp_path):
    (tmp_path / "ja").write_text("私は猫が好きです。\n", encoding="utf-8")
    result = json.loads(tolk("ja", "私は猫が好きだ。\n")[1])
    assert result["tok"] == "char" and result["score"] > 50
    assert "-tok char" in tolk("ja -tok 13a", "私は猫が好きだ。\n")[2]
