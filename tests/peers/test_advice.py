"""A refusal's advice on a file or a flag, followed to the letter, gives the right result."""

import gzip
import json
import os
import shlex
import shutil
import tarfile
import zipfile

import pytest
from conftest import SAMPLE, call, refusal, sample_lines, translate

PAIRS = list(zip(sample_lines("valid.en"), sample_lines("valid.de"), strict=True))


def rows(head, form):
    return head + "".join(form.format(en=en, de=de) + "\n" for en, de in PAIRS)


PLAIN = rows("", "{en}\t{de}")
TMX = (
    rows(
        "<tmx><body>",
        '<tu><tuv lang="de"><seg>{de}</seg></tuv><tuv lang="en"><seg>{en}</seg></tuv></tu>',
    )
    + "</body></tmx>"
)


def write(file, content):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


def fingerprint(*flags):
    return json.loads(call("data", "check", "--json", *flags).stdout)["fingerprint"]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.tsv").write_text(PLAIN)
    for side in ("en", "de"):
        shutil.copy(SAMPLE / f"valid.{side}", side)


# A file, the flags that it is refused with, the advice, and the flags that follow it.
@pytest.mark.parametrize(
    ("name", "content", "flags", "advice", "mended"),
    [
        ("a", rows("", '"{en}";"{de}"'), "", "--format csv", "--format csv"),
        ("a.csv", rows("", "{en}|{de}"), "--format tsv", "delimiter", "data.train.delimiter=|"),
        ("a.tsv", rows("", "1\t{en}\t{de}"), "", "--columns 1,2", "--columns 2,3"),
        (
            "a.tsv",
            rows("en\tde\n", "1\t{en}\t{de}"),
            "--langs en,de",
            "--columns 2,3",
            "--columns 2,3",
        ),
        ("a.tsv", rows("b\ta\n", "{de}\t{en}"), "--columns x,y", "name two", "--columns a,b"),
        ("a.tsv", rows("de\ten\n", "{de}\t{en}"), "", "--langs", "--langs en,de"),
        ("a.tsv", rows("de\ten\n", "{de}\t{en}"), "", "--columns A,B", "--columns en,de"),
        (
            "a.tsv",
            rows("en\tde-AT\tde-CH\n", "{en}\tx\t{de}"),
            "--langs en,de",
            "--columns A,B",
            "--columns en,de-CH",
        ),
        (
            "a.tsv",
            rows("English\tTranslation\tSource\n", "{en}\t{de}\twiki"),
            "--langs en,de",
            "--columns A,B",
            "--columns English,Translation",
        ),
        (
            "a.tsv",
            rows('"de"\t"en"\n', '"{de}"\t"{en}"'),
            "--langs en,de --quotes text",
            "--quotes cells",
            "--langs en,de --quotes cells",
        ),
        ("a.jsonl", rows("", '{{"b": "{de}", "a": "{en}"}}'), "", "--columns A,B", "--columns a,b"),
        ("a.jsonl", rows("", '{{"de": "{de}", "en": "{en}"}}'), "", "--langs", "--langs en,de"),
        ("a.tsv", rows("", "{en}|{de}"), "", "--format csv", "--format csv data.train.delimiter=|"),
        (
            "a.tsv",
            rows("No\tEnglish\tBokmål\n", "1\t{en}\t{de}"),
            "--langs en,no",
            "--columns A,B",
            "--columns English,Bokmål",
        ),
        (
            "a.jsonl",
            rows("", '{{"id": "1", "en": "{en}", "b": "{de}"}}'),
            "--langs en,id",
            "--columns A,B",
            "--columns en,b",
        ),
        (
            "a.tmx",
            '<?xml version="1.0" encoding="ansi"?>' + TMX,
            "--langs en,de",
            "--encoding",
            "--langs en,de --encoding utf-8",
        ),
        ("a.tmx", TMX, "", "--langs", "--langs en,de"),
        ("a.tsv", PLAIN, "--langs english", "--langs en,de", "--langs en,de"),
        ("a.tsv", PLAIN.encode("cp1252"), "", "--encoding windows-1252", "--encoding windows-1252"),
        (
            "a.tsv",
            PLAIN.encode("cp1252"),
            "--encoding ansi",
            "windows-1252",
            "--encoding windows-1252",
        ),
        *(
            ("a.tsv", PLAIN.encode(wide), "", f"--encoding {wide}", f"--encoding {wide}")
            for wide in ("utf-16le", "utf-16be", "utf-32le")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_on_a_corpus(tmp_path, name, content, flags, advice, mended):
    write(tmp_path / name, content)
    assert advice in refusal("data", "check", "--corpus", name, *flags.split())
    assert fingerprint("--corpus", name, *mended.split()) == fingerprint("--corpus", "plain.tsv")


PACKED = gzip.compress(PLAIN.encode())


# A file, the advice, and the same file after that.
@pytest.mark.parametrize(
    ("name", "content", "advice", "mended"),
    [
        ("a.tmx", TMX[:-20], "export the file again", TMX),
        ("a.tsv", "x" * (1 << 20) + PLAIN, "one sentence on each line", PLAIN),
        ("a.tsv", PACKED[:-20], "get a whole copy", PACKED),
        ("a.tsv", PACKED[:-8] + bytes(8), "get a whole copy", PACKED),
        ("a.tsv", "version https://git-lfs.github.com/spec/v1", "get the file itself", PLAIN),
        (
            "a.json",
            json.dumps([{"en": en, "de": de} for en, de in PAIRS], indent="\t"),
            "one object on each line",
            rows("", '{{"en": "{en}", "de": "{de}"}}'),
        ),
        ("a.tsv", "{\\rtf1 A dog.}", "as plain text", PLAIN),
        ("a.csv", "PAR1\x15", "save it as CSV", rows("", '"{en}","{de}"')),
        ("a.tmx", "SQLite format 3\0", "export it as TMX", TMX),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_on_a_file_that_must_be_made_again(tmp_path, name, content, advice, mended):
    flags = ["--corpus", name, "--langs", "en,de"]
    write(tmp_path / name, content)
    assert advice in refusal("data", "check", *flags)
    write(tmp_path / name, mended)
    assert fingerprint(*flags) == fingerprint("--corpus", "plain.tsv")


def test_on_a_quote_in_a_cell(tmp_path):
    write(tmp_path / "a.csv", 'Yes.,Ja.\n"No, I said.,Nein.\n')
    assert 'in a cell as ""' in refusal("data", "check", "--corpus", "a.csv")
    write(tmp_path / "a.csv", 'Yes.,Ja.\n"""No, I said.",Nein.\n')
    write(tmp_path / "a.tsv", 'Yes.\tJa.\n"No, I said.\tNein.\n')
    assert fingerprint("--corpus", "a.csv") == fingerprint("--corpus", "a.tsv", "--quotes", "text")


@pytest.mark.parametrize("name", ["a.tar", "a.zip"])
@pytest.mark.filterwarnings("ignore:Python 3.14 will")
def test_on_an_archive_that_must_be_unpacked(name):
    with tarfile.open("a.tar", "w") as tar, zipfile.ZipFile("a.zip", "w") as archive:
        for side, member in (("en", "a.en"), ("de", "a.de"), ("de", "b.de")):
            tar.add(side, member)
            archive.write(side, member)
    assert "unpack it" in refusal("data", "check", "--corpus", name, "--langs", "en,de")
    shutil.unpack_archive(name)
    assert fingerprint("--src", "a.en", "--tgt", "a.de") == fingerprint("--corpus", "plain.tsv")


@pytest.mark.parametrize(
    ("content", "advice", "mended"),
    [
        ("data: {hold_out: 0}", "set data.train", "data: {train.file: plain.tsv}"),
        (
            "data.train.file: a\ndata.train.file: plain.tsv",
            "keep one",
            "data.train.file: plain.tsv",
        ),
        ("data.train: [plain.tsv]", "data.corpora.NAME", "data.corpora.a.file: plain.tsv"),
    ],
)
def test_on_a_configuration(tmp_path, content, advice, mended):
    write(tmp_path / "a.yaml", content)
    assert advice in refusal("data", "check", "a.yaml")
    write(tmp_path / "a.yaml", mended)
    assert fingerprint("a.yaml", "data.hold_out=20") == fingerprint("--corpus", "plain.tsv")


def test_on_a_data_sets_languages(mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("TOLK_DATA_DIR", str(tmp_path))
    keys = ["data.dataset=multi30k", "data.src_lang=en"]
    assert "set data.src_lang and data.tgt_lang" in refusal(
        "data", "check", *keys, "data.tgt_lang=sv"
    )
    assert fingerprint(*keys, "data.tgt_lang=de") == fingerprint("multi30k-en-de")


def test_on_a_cache_that_cannot_be_written(tmp_path, monkeypatch):
    monkeypatch.setenv("TOLK_DATA_DIR", str(tmp_path / "plain.tsv"))
    write(tmp_path / "a.tsv", PLAIN * (1 + (8 << 20) // len(PLAIN)))
    check = ["data", "check", "--corpus", "a.tsv"]
    assert "data.cache can name a folder" in call(*check).stderr
    assert "cannot write" not in call(*check, "data.cache=cache").stderr
    assert any((tmp_path / "cache").iterdir())


def test_on_a_zip_with_a_password(tmp_path):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("plain.tsv", "a.tsv")
    marked = bytearray((tmp_path / "a.zip").read_bytes())
    # zipfile cannot encrypt, so only the flag is set, in the member's two headers.
    marked[6] |= 1
    marked[marked.rindex(b"PK\1\2") + 8] |= 1
    write(tmp_path / "marked.zip", bytes(marked))
    assert "has a password; unpack it" in refusal("data", "check", "--corpus", "marked.zip")
    shutil.unpack_archive("a.zip")
    assert fingerprint("--corpus", "a.tsv") == fingerprint("--corpus", "plain.tsv")


def test_on_a_zip(tmp_path):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("en", "a.en")
        archive.write("de", "a.de")
    expected = fingerprint("--corpus", "plain.tsv")
    assert "give a corpus to --corpus" in refusal("score", "a.zip", "-i", "de")
    assert "--langs, or unpack it" in refusal("data", "check", "--corpus", "a.zip")
    assert fingerprint("--corpus", "a.zip", "--langs", "en,de") == expected
    shutil.unpack_archive("a.zip")
    assert fingerprint("--src", "a.en", "--tgt", "a.de") == expected


@pytest.mark.parametrize(
    ("terms", "advice", "name", "mended"),
    [
        ("1\tdog\tLehrer", "'source' and 'target'", "a.tsv", "id\tsource\ttarget\n1\tdog\tLehrer"),
        ("it\tfr\ndog\tLehrer", "'source' and 'target'", "a.tsv", "source\ttarget\ndog\tLehrer"),
        ("dog,Lehrer", "name a CSV file .csv", "a.csv", "dog,Lehrer"),
        ("dog Lehrer", "put a tab between", "a.tsv", "dog\tLehrer"),
        ("dog\tLehrer\ndog\tHund", "keep one", "a.tsv", "dog\tLehrer"),
        ("dog\tLehrer\nen\tde", "begin the file with a heading", "a.tsv", "en\tde\ndog\tLehrer"),
        ("dog\tLehrer\ncat\t", "remove the row", "a.tsv", "dog\tLehrer"),
    ],
)
def test_on_a_glossary(trained, tmp_path, terms, advice, name, mended):
    (tmp_path / "a.tsv").write_text(terms)
    assert advice in refusal("translate", trained, "--glossary", "a.tsv")
    (tmp_path / name).write_text(mended)
    assert "Lehrer" in translate(trained, ["The dog sleeps."], "--glossary", name)[0]


@pytest.mark.parametrize(
    ("flags", "advice", "mended"),
    [
        ("--time 10", "10m", "--time 10m"),
        ("model=32", "set a key in it", "model.d_model=32"),
        ("model.heads=3", "model.d_k", "model.heads=3 model.d_k=8"),
        (
            "model.positions=rotary model.d_k=7",
            "even model.d_k",
            "model.positions=rotary model.d_k=8",
        ),
        (
            "tokenizer.joint=false model.tied_embeddings=all",
            "=target",
            "tokenizer.joint=false model.tied_embeddings=target",
        ),
        ("data.cache=en/cache", "another data.cache", "data.cache=cache"),
        ("--device gpu", "cpu, cuda", "--device cpu"),
        ("--device cuda:99", "docs/gpu.md", "--device cpu"),
        ("model.haeds=2", "did you mean 'model.heads'", "model.heads=2"),
        ("model.d_model=1000000", "make it smaller", "model.d_model=32"),
    ],
)
def test_on_training(small_config, flags, advice, mended):
    command = ["train", small_config, "--out", "run", "training.max_steps=1"]
    assert advice in refusal(*command, *flags.split())
    assert "Finished at step 1" in call(*command, *mended.split()).stderr


def test_on_a_vocabulary_that_is_too_small(small_config):
    command = ["train", small_config, "--out", "run", "training.max_steps=1"]
    least = refusal(*command, "tokenizer.vocab_size=9").split("at least ")[1].split()[0]
    assert "Finished" in call(*command, f"tokenizer.vocab_size={least}").stderr


@pytest.mark.parametrize(
    ("faulty", "advice", "mended", "result"),
    [
        ("translate run -i en --precision fp16", "--int8", "translate run -i en --int8", "Hund"),
        (
            "translate run -i en --to fr",
            "leave out --to for its one language, de",
            "translate run -i en",
            "Hund",
        ),
        (
            "evaluate run --src en --ref de -o de",
            "choose another",
            "evaluate run --src en --ref de -o out",
            "BLEU",
        ),
        (
            "export run --bits 7 --out out",
            "--format int8",
            "export run --bits 7 --out out --format int8",
            "Wrote",
        ),
        (
            "export run --format int8 --out run",
            "new or empty",
            "export run --format int8 --out out",
            "Wrote",
        ),
        ("inspect run", "--text and -o", "inspect run --text 'A dog.' -o /dev/stdout", "<html"),
        (
            "prune run --src en --ref de --out out",
            "--share",
            "prune run --src en --ref de --out out --share 0.1",
            "BLEU",
        ),
        (
            "inspect run --text '" + "dog " * 200 + "' -o out",
            "give a sentence of at most",
            "inspect run --text dog -o /dev/stdout",
            "<html",
        ),
        (
            "prune run/model --src en --ref de --share 0.1 --fine-tune 1 --out out",
            "tolk train --init",
            "train --init run/model --src en --tgt de training.max_steps=1 --out out",
            "Finished",
        ),
        (
            "report run/model -o out",
            "give --src and --ref",
            "report run/model --src en --ref de -o /dev/stdout",
            "BLEU",
        ),
        ("report run/model -o out", "name one", "report run -o /dev/stdout", "BLEU"),
        ("score de -i de en de", "each system once", "score de -i de en", "100.0"),
        ("score de -i de en --confidence", "--paired-bs", "score de -i de en --paired-bs", "100.0"),
        ("score de -i de -tok intel", "use one of", "score de -i de -tok intl", "100.0"),
        ("score -i de", "name a reference", "score de -i de", "100.0"),
    ],
)
def test_on_other_commands(trained, faulty, advice, mended, result):
    os.symlink(trained, "run")
    assert advice in refusal(*shlex.split(faulty))
    outcome = call(*shlex.split(mended))
    assert result in outcome.stdout + outcome.stderr


def test_on_the_length_cap(trained):
    line = sample_lines("valid.en")[0]
    cap = ["decoding.max_length_ratio=0", "decoding.max_extra_tokens=2"]
    advice = call("translate", trained, *cap, stdin=line).stderr.split("; ")[1].split()[0]
    assert translate(trained, [line], *cap, advice) == translate(trained, [line])


def test_on_a_score(tmp_path, monkeypatch):
    write(tmp_path / "zh", "我的猫喜欢睡觉\n")
    score = ["score", "zh", "-i", "zh", "-l", "en-zh", "-b"]
    assert "try -tok zh" in call(*score, "-tok", "13a").stderr
    assert call(*score, "-tok", "zh").stdout == "100.0\n"
    monkeypatch.setenv("SACREBLEU_SEED", "soon")
    assert "a whole number or to none" in refusal(*score, "--confidence")
    for seed in ("7", "none"):
        monkeypatch.setenv("SACREBLEU_SEED", seed)
        assert "100.0" in call(*score, "--confidence").stdout


def test_on_an_unknown_preset():
    presets, sweeps = refusal("train", "nope", "--out", "run").split("; ")[1:]
    assert "quickstart" in presets and "table3" in sweeps
    assert "table3" not in presets and "-v1" not in presets + sweeps


@pytest.mark.parametrize("flags", [[], ["--src"]])
def test_on_a_table_without_its_flag(tmp_path, flags):
    (tmp_path / "a.tsv").write_text(PLAIN)
    assert "--corpus" in refusal("data", "check", *flags, "a.tsv")
    assert "Kept" in call("data", "check", "--corpus", "a.tsv").stdout


def test_unconfirmed_translations_are_named(tmp_path):
    entries = [f'msgid "{en}"\nmsgstr "{de}"\n' for en, de in PAIRS]
    (tmp_path / "a.po").write_text("#, fuzzy\n" + "\n".join(entries))
    assert "1 with no confirmed translation" in call("data", "check", "--corpus", "a.po").stdout
