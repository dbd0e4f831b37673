"""Documents through `tolk translate`, as other parsers read them."""

import gzip
import json
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import html5lib
import polib
import pytest
import sacrebleu
import srt
from conftest import call, refusal, sample_lines, translate

LINES = sample_lines("test.en")
PAGES = ["handbook-apt.en-US.html", "handbook-apt.de-DE.html"]
XLIFFS = ["Typo3Draft.xlf", "JMP-11-Test01.xlf", "MQ-12-Test01.xlf", "everything-core.xlf"]
XLIFFS += ["withReorderedCodes.xlf", "trados-intro.sdlxliff"]
SUBTITLES = ["utf-8.srt", "bom-utf-16-le.srt", "capability_tester.srt"]
QUICKLY = ["--beam=1", "decoding.max_extra_tokens=4"]


def decoded(file):
    content = file.read_bytes()
    text = content.decode("utf-16" if content.startswith(b"\xff\xfe") else "utf-8-sig")
    return text.replace("\r\n", "\n")


@pytest.fixture
def three_ways(trained, mirror, tmp_path):
    """A real file's text: as it is, with translation switched off, and translated."""

    def read(name):
        file = mirror / "documents" / name
        call("translate", trained, "-i", file, "-o", tmp_path / name, *QUICKLY)
        return decoded(file), call(file, program="document_probe").stdout, decoded(tmp_path / name)

    return read


def spaced(text):
    return re.sub(r"[ \t\n]+", " ", text or "")


def outline(element):
    children = [(outline(child), spaced(child.tail)) for child in element]
    return element.tag, element.attrib, spaced(element.text), children


@pytest.mark.parametrize("name", PAGES)
def test_a_page_keeps_its_elements(three_ways, name):
    source, same, translated = (html5lib.parse(text) for text in three_ways(name))
    assert outline(same) == outline(source)

    def elements(page):
        code = {e: "".join(e.itertext()) for e in page.iter() if e.tag.endswith(("}code", "}pre"))}
        return Counter((e.tag, e.get("href"), e.get("id"), code.get(e)) for e in page.iter())

    assert elements(translated) == elements(source) and translated.get("lang") == "de"
    assert "".join(translated.itertext()) != "".join(source.itertext())


def units_of(text):
    root = ElementTree.fromstring(text)
    for unit in [*root.findall(".//{*}trans-unit"), *root.findall(".//{*}segment")]:
        source = unit.find("{*}seg-source")
        yield unit.find("{*}source") if source is None else source, unit.find("{*}target")


@pytest.mark.parametrize("name", XLIFFS)
def test_xliff_keeps_its_translations_and_new_targets_have_their_codes(three_ways, name):
    def codes(element):
        return Counter((e.tag, *sorted(e.attrib.items())) for e in element.iterfind(".//*"))

    all_three = (units_of(text) for text in three_ways(name))
    for (source, old), (_, same), (kept, new) in zip(*all_three, strict=True):
        assert outline(kept) == outline(source)
        if old is not None and "".join(old.itertext()).strip():
            assert outline(new)[2:] == outline(old)[2:] == outline(same)[2:]
        elif new is not None and (old is None or outline(new) != outline(old)):
            assert outline(same)[2:] == outline(source)[2:] and codes(new) == codes(source)
        else:
            assert name in XLIFFS[3:], "only these have units that are not to be translated"


def check_catalogue(entries, header, folder):
    """msgfmt's checks, with the fuzzy entries included."""
    catalogue = polib.POFile()
    catalogue.metadata = header
    catalogue.extend(entries)
    catalogue.save(folder / "checked.po")
    msgfmt = shutil.which("msgfmt", path=Path(sys.executable).parent)
    command = [msgfmt, "-c", "--use-fuzzy", "-o", folder / "mo", folder / "checked.po"]
    subprocess.run(command, check=True)


@pytest.mark.parametrize("name", ["template.pot", "be-utf8.po"])
def test_a_catalogue_keeps_its_translations_and_passes_msgfmt(three_ways, name, tmp_path):
    source, same, translated = (polib.pofile(text, encoding="utf-8") for text in three_ways(name))
    added = []
    for old, copy, new in zip(source, same, translated, strict=True):
        if old.msgstr or any(old.msgstr_plural.values()) or old.obsolete:
            assert str(new) == str(old) == str(copy)
        else:
            assert copy.msgstr.replace("&", "") == old.msgid.replace("&", "")
            assert new.msgstr and new.fuzzy and new.occurrences == old.occurrences
            added.append(new)
    assert len(added) > 20
    check_catalogue(added, translated.metadata, tmp_path)


def test_formats_and_plurals_pass_msgfmt_whatever_the_model_writes(trained, tmp_path):
    forms = {
        "c-format": "\nThe dog %s sees %d cats, 5%% of % ld\tand %.1f.\n",
        "python-format": "%(who)s sees %(count)d cats.",
        "python-brace-format": "{who} sees {{the}} {0:>3} cats.",
        "qt-format": "The %2 sees %1 cats.",
        "sh-format": "The $who sees ${count} cats.",
    }
    template = polib.POFile()
    for flag, text in forms.items():
        template.append(polib.POEntry(msgid=text, flags=[flag]))
        plural = {"msgid_plural": text, "msgstr_plural": {0: "", 1: ""}, "msgctxt": "many"}
        template.append(polib.POEntry(msgid=text.replace("cats", "cat"), flags=[flag], **plural))
    template.save(tmp_path / "a.pot")
    for flags in ([], ["--temperature=3"]):
        written = polib.pofile(call("translate", trained, "-i", tmp_path / "a.pot", *flags).stdout)
        assert all(
            all(entry.msgstr_plural.values()) if entry.msgid_plural else entry.msgstr
            for entry in written
        )
        check_catalogue(written, written.metadata, tmp_path)


@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles_keep_their_times_and_formatting(three_ways, name):
    source, same, translated = three_ways(name)
    assert same == source != translated
    before, after = list(srt.parse(source)), list(srt.parse(translated))
    assert [(c.index, c.start, c.end, bool(c.content.strip())) for c in after] == [
        (c.index, c.start, c.end, bool(c.content.strip())) for c in before
    ]
    tags = re.compile(r"</?(?:[biu]|font[^<>]*)>|\{\\[^{}]*\}")
    assert Counter(tags.findall(translated)) == Counter(tags.findall(source))


def test_other_formats_are_refused_by_name(trained, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<w/>")
    assert "DOCX" in refusal("translate", trained, "-i", tmp_path / "a.docx")
    for name, cause in (("a.md", "Markdown"), ("a.srt", "not SRT")):
        (tmp_path / name).write_text(LINES[0])
        command = ["translate", trained, "-i", tmp_path / name]
        assert cause in (message := refusal(*command)) and "--format text" in message
        assert call(*command, "--format", "text").stdout == translate(trained, LINES[:1])[0] + "\n"
    (tmp_path / "a.html").write_text(f"<p>{LINES[0]}")
    assert "--format text" in refusal("translate", trained, "-i", tmp_path / "a.html", "--n-best=2")
    assert (
        "|||"
        in call(
            "translate", trained, "-i", tmp_path / "a.html", "--n-best=2", "--format=text"
        ).stdout
    )


def test_a_document_may_be_piped_packed_or_replaced(trained, tmp_path):
    page, expected = f"<p>{LINES[0]}</p>\n", f"<p>{translate(trained, LINES[:1])[0]}</p>\n"
    assert call("translate", trained, "--format=html", stdin=page).stdout == expected
    assert "--format html" in call("translate", trained, stdin="<html>\n" + page).stderr
    (tmp_path / "a.HTML.gz").write_bytes(gzip.compress(page.encode()))
    assert call("translate", trained, "-i", tmp_path / "a.HTML.gz").stdout == expected
    (file := tmp_path / "a.htm").write_text(page)
    refusal("translate", trained, "-i", file, "-o", file, "--json")
    call("translate", trained, "-i", file, "-o", file)
    assert file.read_text() == expected


def test_plain_text_keeps_its_placeholders_and_capitals(trained):
    forms = ["%s", "%1", "{name}", "$(ARG1)", "https://example.org/a?b=c", "a@example.org", "😀"]
    lines = [re.sub(r" (?=\S+$)", f" {form} ", LINES[i]) for i, form in enumerate(forms)]
    assert all(
        out.count(form) == 1 for out, form in zip(translate(trained, lines), forms, strict=True)
    )
    assert forms[4] not in translate(trained, lines, "--no-protect")[4]
    ordinary = [line.upper() for line in translate(trained, LINES)]
    shouted = translate(trained, [line.upper() for line in LINES])
    assert sum(a == b for a, b in zip(shouted, ordinary, strict=True)) > 0.9 * len(LINES)


def test_what_to_distrust_is_marked_and_counted(trained, tmp_path):
    text = f"{LINES[0]}\nThe dog sees 9876543 cats.\n"
    result = call("translate", trained, "--json", stdin=text)
    assert [json.loads(line)["warnings"] for line in result.stdout.splitlines()] == [
        [],
        ["numbers"],
    ]
    assert "1 of 2 lines: 1 for changed numbers" in result.stderr
    units = "".join(f"<trans-unit><source>{one}</source></trans-unit>" for one in text.splitlines())
    xliff = f'<xliff version="1.2"><file source-language="en"><body>{units}</body></file></xliff>'
    root = ElementTree.fromstring(call("translate", trained, "--format=xliff", stdin=xliff).stdout)
    assert [len(unit.findall("note")) for unit in root.iter("trans-unit")] == [0, 1]


def test_scores_leave_out_the_tags(trained, tmp_path):
    for side in ("en", "de"):
        lines = [
            re.sub(r"(\w+)(\W*)$", r'<a href="a b">\1</a>\2', one)
            for one in sample_lines(f"test.{side}")
        ]
        (tmp_path / side).write_text("\n".join(lines), encoding="utf-8")
    files = ["--src", tmp_path / "en", "--ref", tmp_path / "de"]
    assert "--markup" in call("evaluate", trained, *files).stderr
    result = call("evaluate", trained, *files, "--markup", "--json", "-o", tmp_path / "out")
    scores, references = json.loads(result.stdout), [sample_lines("test.de")]
    plain = re.sub("<[^>]*>", "", (tmp_path / "out").read_text(encoding="utf-8")).splitlines()
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(plain, references).score)
    assert scores["copy_bleu"] == pytest.approx(sacrebleu.corpus_bleu(LINES, references).score)
    assert scores["tag_accuracy"] == 100 and scores["term_accuracy"] is None
    score = ["score", tmp_path / "de", "-i", tmp_path / "out", "-b", "-w", 6]
    assert "--markup" in call(*score).stderr
    assert float(call(*score, "--markup").stdout) == pytest.approx(scores["bleu"])
    call("report", trained, *files, "-o", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{tmp_path / 'en'}, without their tags" in report and "all their tags" in report
    assert f"{scores['bleu']:.2f}" in report and f"BLEU {scores['copy_bleu']:.2f}" in report
