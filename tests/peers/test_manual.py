"""The commands of the README and the guides, and the manual's links."""

import csv
import gzip
import re
import shutil
import socket
from xml.sax.saxutils import escape

import pytest
from conftest import BUILD, ROOT, SAMPLE, blocks, lack, sample_lines, shell

PAIRS = list(zip(sample_lines("test.en"), sample_lines("test.de"), strict=True))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def follow(page, folder):
    """Runs a page's commands as one script, with short time budgets and a free port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = "".join(blocks(page, "sh")).replace("5000", str(port))
    script = re.sub(r"--time \w+", "--time 8s", script)
    # One of these runs this test.
    script = re.sub(r"^scripts/.*\n", "", script, flags=re.MULTILINE)
    return shell("trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n" + script, folder, BUILD)


def write_memory(file):
    units = "".join(
        f'<tu><tuv xml:lang="en"><seg>{escape(en)}</seg></tuv>'
        f'<tuv xml:lang="de"><seg>{escape(de)}</seg></tuv></tu>'
        for en, de in PAIRS[:20]
    )
    file.write_text(f'<tmx version="1.4"><body>{units}</body></tmx>', encoding="utf-8")


def write_xliff(file, unit):
    file.write_text(
        '<xliff version="1.2"><file source-language="en" target-language="de"><body>'
        f'<trans-unit id="1">{unit}</trans-unit></body></file></xliff>',
        encoding="utf-8",
    )


def test_the_readme(tmp_path):
    (tmp_path / "build").symlink_to(BUILD)
    for name, source in {"corpus": "train", "test": "test"}.items():
        for language in ("en", "de"):
            shutil.copy(SAMPLE / f"{source}.{language}", tmp_path / f"{name}.{language}")
    output = follow("README.md", tmp_path)
    assert "\nBLEU" in output and "Dank" in output


def test_the_guide_to_a_small_language(tmp_path, mirror):
    if not shutil.which("curl"):
        lack("install curl")
    sides = [
        gzip.decompress((mirror / f"americasnlp/gn/train.{code}.gz").read_bytes())
        .decode()
        .split("\n")[:2000]
        for code in ("es", "gn")
    ]
    with (tmp_path / "corpus.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([("Spanish", "Guarani"), *zip(*sides, strict=True)])
    output = follow("docs/guides/small-language.md", tmp_path)
    assert "chrF" in output and '{"translatedText":"' in output


def test_the_guide_to_a_translation_memory(tmp_path):
    write_memory(tmp_path / "memory.tmx")
    (tmp_path / "terms.tsv").write_text("dog\tKöter\n", encoding="utf-8")
    write_xliff(tmp_path / "job.xlf", '<source>The <g id="1">dog</g> sleeps.</source>')
    write_xliff(tmp_path / "final.xlf", "<source>A cat.</source><target>Eine Katze.</target>")
    assert follow("docs/guides/translation-memory.md", tmp_path).endswith("\n0\n")
    delivered = (tmp_path / "job.de.xlf").read_text(encoding="utf-8")
    assert '<g id="1">Köter</g>' in delivered and "needs-review" in delivered


@pytest.mark.usefixtures("mirror")
def test_the_guide_to_the_paper(tmp_path, monkeypatch):
    monkeypatch.setenv("TOLK_DATA_DIR", str(tmp_path / "data"))
    assert follow("docs/guides/paper.md", tmp_path).count("\nBLEU") == 2
    assert "one-head" in (tmp_path / "heads.html").read_text(encoding="utf-8")


def test_the_files_of_the_guide_to_the_paper_have_what_it_says():
    text = (ROOT / "docs/guides/paper.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \d.*?\|(.*)\|(.*)\|$", text, re.MULTILINE)
    assert len(rows) > 10
    for files, names in rows:
        code = "".join(
            (ROOT / "src" / file).read_text(encoding="utf-8")
            for file in re.findall("`(.*?)`", files)
        )
        assert [name for name in re.findall("`(.*?)`", names) if name not in code] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, anchor)
