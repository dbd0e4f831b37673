"""A refusal's advice, followed to the letter, gives the right result."""

import json
import os
import shlex
import shutil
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
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert advice in refusal("data", "check", "--corpus", name, *flags.split())
    assert fingerprint("--corpus", name, *mended.split()) == fingerprint("--corpus", "plain.tsv")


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


def test_on_a_folder_that_holds_another_run(small_config, tmp_path):
    command = ["train", small_config, "training.max_steps=1", "--corpus", "plain.tsv", "--out"]
    assert "new or empty folder" in refusal(*command, tmp_path)
    call(*command, "run")
    assert "Repeat its command" in refusal(*command, "run", "model.d_ff=8")
    assert "already finished" in call(*command, "run").stderr
    (tmp_path / "plain.tsv").write_text(PLAIN + "One more.\tNoch eins.\n")
    assert "add --init run" in refusal(*command, "run", "training.max_steps=2")
    assert "Finished" in call(*command, "other", "--init", "run").stderr
    (tmp_path / "plain.tsv").write_text(PLAIN)
    assert "Finished at step 2" in call(*command, "run", "training.max_steps=2").stderr


@pytest.mark.parametrize(
    ("faulty", "advice", "mended", "result"),
    [
        ("translate run -i en --precision fp16", "--int8", "translate run -i en --int8", "Hund"),
        ("translate run -i en --to fr", "leave out --to", "translate run -i en", "Hund"),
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
