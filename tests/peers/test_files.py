"""Files that other programs packed or saved."""

import bz2
import csv
import json
import lzma
import subprocess
import tarfile
import zipfile

import pytest
from conftest import ROOT, SAMPLE, call, refusal, sample_lines

TEXT = (SAMPLE / "train.de").read_bytes()
PAIRS = list(zip(sample_lines("valid.en"), sample_lines("valid.de"), strict=True))


def zstd(data):
    command = [ROOT / ".deps/peers/bin/zstd", "--stdout"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def report(corpus, *flags):
    """What `data check` finds, but for the places where it finds it."""
    return json.loads(
        call("data", "check", "--corpus", corpus, "--json", *flags).stdout,
        object_hook=lambda fields: {k: v for k, v in fields.items() if k not in ("file", "line")},
    )


def zipped(file, members):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file


@pytest.fixture
def clean(tmp_path):
    file = tmp_path / "clean.tsv"
    file.write_text("".join(f"{en}\t{de}\n" for en, de in PAIRS), encoding="utf-8")
    return file


@pytest.mark.parametrize("pack", [lzma.compress, bz2.compress, zstd])
def test_compressed_text_is_read_whole_or_refused(tmp_path, pack):
    file = tmp_path / "packed"
    file.write_bytes(pack(TEXT[:70_001]) + pack(TEXT[70_001:]))
    assert call("score", SAMPLE / "train.de", "-i", file, "-b").stdout == "100.0\n"
    whole = pack(TEXT)
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:-2], whole[:middle] + bytes(8) + whole[middle + 8 :]):
        file.write_bytes(damaged)
        assert "get a whole copy" in refusal("score", file, "-i", file)


def test_a_zip_holds_one_table_or_two_languages(tmp_path, clean):
    expected = report(clean, "--langs", "en,de")
    sides = {
        f"Small.de-en.{code}": (SAMPLE / f"valid.{code}").read_bytes() for code in ("de", "en")
    }
    opus = zipped(tmp_path / "opus.zip", {"README": "x", "Small.de-en.xml": "<a/>", **sides})
    assert "--langs" in refusal("data", "check", "--corpus", opus)
    assert report(opus, "--langs", "en,de") == expected
    one = zipped(tmp_path / "one.zip", {"a/b.tsv": clean.read_bytes(), "__MACOSX/._b.tsv": "x"})
    assert report(one, "--langs", "en,de") == expected
    accented = zipped(
        tmp_path / "accented.zip", {"Übung" + name[-3:]: sides[name] for name in sides}
    )
    assert report(accented, "--langs", "en,de") == expected


def test_documents_and_archives_are_refused_by_name(tmp_path, clean):
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.add(clean)
    files = {
        "docx": zipped(tmp_path / "a", {"[Content_Types].xml": "", "word/document.xml": ""}),
        "xlsx": zipped(tmp_path / "b.csv", {"xl/workbook.xml": ""}),
        "tar archive": tmp_path / "a.tgz",
    }
    for name, file in files.items():
        assert name in refusal("score", file, "-i", file, "--encoding", "latin-1")


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_tab_separated_export_is_its_csv(tmp_path, quoting):
    rows = [("de", "en"), *((de, en) for en, de in PAIRS), ('Sag "a"\nund b', '"Say", a\nand b')]
    reports = []
    for name, dialect, encoding in (("a.csv", "excel", "utf-8"), ("a.txt", "excel-tab", "utf-16")):
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, dialect, quoting=quoting).writerows(rows)
        reports.append(report(tmp_path / name, "--langs", "en,de"))
    assert reports[0] == reports[1]


def test_a_real_export_is_read_as_a_spreadsheets(mirror):
    file = mirror / "menyo/dev.tsv.gz"
    assert report(file, "--langs", "yo,en") == report(
        file, "--columns", "2,1", "--format", "csv", "--langs", "yo,en"
    )


def test_advice_on_a_validation_set_names_its_own_keys(tmp_path, clean):
    (tmp_path / "valid.tsv").write_text('"Yes, you"\t"Ja, du"\n')
    flags = [f"data.valid.file={tmp_path / 'valid.tsv'}"]
    assert "data.valid.quotes=cells" in refusal("data", "check", "--corpus", clean, *flags)
    call("data", "check", "--corpus", clean, *flags, "data.valid.quotes=cells")


def test_advice_on_one_of_several_corpora_names_its_own_keys(tmp_path, clean):
    (tmp_path / "other.tsv").write_text('"Yes, you"\t"Ja, du"\n')
    flags = ["--corpus", tmp_path / "other.tsv"]
    assert "data.corpora.2.quotes=cells" in refusal("data", "check", "--corpus", clean, *flags)
    assert report(clean, *flags, "data.corpora.2.quotes=cells")["read"] == len(PAIRS) + 1


def test_a_header_of_unknown_names_draws_a_warning(tmp_path, clean):
    file = tmp_path / "named.tsv"
    file.write_text("Wixarika\tBribri\n" + clean.read_text())
    assert "--columns A,B" in call("data", "check", "--corpus", file).stderr
    assert report(file, "--columns", "Wixarika,Bribri")["read"] == len(PAIRS)
    assert "header" not in call("data", "check", "--corpus", clean).stderr


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_is_given_zero_width_spaces_if_it_learnt_them(tmp_path, small_config, version):
    (tmp_path / "train.km").write_text("\u200b".join(TEXT.decode().split(" ")))
    flags = ["--src", tmp_path / "train.km", f"data.reader_version={version}"]
    call("train", small_config, *flags, "--out", tmp_path / "run", "training.max_steps=1")
    pieces = call("tokenize", tmp_path / "run", stdin="der\u200bHu\u00adnd").stdout
    assert ("\u200b" in pieces) == (version == 1)
    assert "<0x" not in pieces


def test_a_table_that_starts_with_a_brace_is_no_json(tmp_path, clean):
    file = tmp_path / "strings.txt"
    file.write_bytes(b"{0} files\t{0} Dateien\n" + clean.read_bytes())
    assert "{0} Dateien" in call("data", "check", "--corpus", file).stdout


@pytest.mark.parametrize("first", [{"en": "1.", "id": "1."}, {"en": "One", "id": ""}])
def test_indonesian_may_start_without_words(tmp_path, first):
    records = [first, {"en": "A dog.", "id": "Seekor anjing."}]
    file = tmp_path / "a.jsonl"
    file.write_text("".join(json.dumps(record | {"domain": "law"}) + "\n" for record in records))
    assert "Kept" in call("data", "check", "--corpus", file, "--langs", "en,id").stdout
