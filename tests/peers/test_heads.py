"""`tolk inspect` in Chromium, `tolk heads`, `tolk prune`, and parsing."""

import json
import re
import subprocess
import sys

import pytest
from conftest import ROOT, SAMPLE, call, listening, refusal, sample_lines, translate
from playwright.sync_api import expect

TEST_SET = ["--src", SAMPLE / "valid.en", "--ref", SAMPLE / "valid.de"]
SENTENCE, OTHER = sample_lines("test.en")[:2]


def test_the_page_shows_the_models_weights_and_works_from_the_keyboard(trained, page, tmp_path):
    text = SENTENCE + " </script><img src=x>"
    call("inspect", trained, "--text", text, "-o", tmp_path / "page.html", *TEST_SET, "--no-bleu")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator("#text")).to_have_value(text)
    expect(page.locator("#translation")).to_have_text(translate(trained, [text], "--no-split")[0])
    assert page.locator("img, input[type=range]").count() == 0
    assert page.locator("#measures tbody tr").count() == 24

    # From the text to each group of choices, and on to the second token: encoder, layer 1, head 0.
    for key in [
        "Tab",
        "Tab",
        "ArrowLeft",
        "ArrowLeft",
        "Tab",
        "ArrowRight",
        "Tab",
        "ArrowRight",
        "Tab",
        "ArrowDown",
    ]:
        page.keyboard.press(key)
    expect(page.locator("#caption")).to_have_text("Encoder attention, layer 1, head 0")
    view = json.loads(page.locator("#data").text_content())["view"]
    weights = next(site for site in view["sites"] if site["name"] == "encoder.1")["weights"][0]
    assert sum(weights[1]) == pytest.approx(1, abs=0.02)
    tokens = [*view["source_tokens"], "</s>"]

    def check_strongest(row):
        expect(page.locator("#keys .strongest")).to_have_text(tokens[row.index(max(row))])
        assert float(page.locator("line.strongest").get_attribute("stroke-width")) == pytest.approx(
            1.5 + 10 * max(row)
        )

    check_strongest(weights[1])
    page.locator("#queries button").nth(3).hover()
    check_strongest(weights[3])
    assert page.locator("#map rect").count() == len(tokens) ** 2
    assert page.locator("#pictures canvas").count() == 8
    page.locator("#measures").get_by_role("button", name="decoder.0.2").click()
    expect(page.locator("#caption")).to_have_text("Masked attention, layer 0, head 2")


def test_the_live_page_translates_under_its_gates(trained, page):
    first, second = translate(trained, [SENTENCE, OTHER], "--no-split")
    with listening("inspect", trained, "--live", "--text", SENTENCE) as (address, _):
        page.goto(address)
        translation = page.locator("#translation")
        expect(translation).to_have_text(first)
        page.locator("#text").fill(OTHER)
        expect(translation).to_have_text(second)
        for slider in page.get_by_role("slider").all():
            slider.press("Home")
        expect(translation).not_to_have_text(second)
        page.get_by_text("All heads on").click()
        expect(translation).to_have_text(second)
        page.get_by_role("button", name="cross.1.2").click()
        page.get_by_text("Only this head in the model").click()
        expect(translation).not_to_have_text(second)
        expect(page.get_by_label("Gate of cross.1.1")).to_have_value("0")
        expect(page.get_by_label("Gate of cross.1.2")).to_have_value("1")
        page.locator("#text").fill("dog " * 200)
        expect(page.get_by_role("alert")).to_contain_text("too long")
        for gates in ({"cross.0": [1]}, {"cross.9": [1] * 4}, [1], "all"):
            assert (
                page.request.post(f"{address}/inspect", data={"text": "Hi", "gates": gates}).status
                == 400
            )


def test_the_page_shows_the_translation_that_mbr_chose(trained, tmp_path):
    search = ["--mbr-samples", 16, "--temperature", 1.5]
    call("inspect", trained, "--text", SENTENCE, *search, "-o", tmp_path / "page.html")
    data = re.search(r'id="data"[^>]*>(.*?)</script>', (tmp_path / "page.html").read_text())[1]
    view = json.loads(data)["view"]
    texts = ["".join(view[key]) for key in ("target_tokens", "translation")]
    letters = [re.sub(r"<0x..>|\W", "", text) for text in texts]  # samples may have raw bytes
    assert letters[0] == letters[1]


def bleu_of(model):
    return json.loads(call("evaluate", model, *TEST_SET, "--json").stdout)["bleu"]


def test_heads_says_what_pruning_one_would_lose(trained, tmp_path):
    heads = {
        head["head"]: head
        for head in json.loads(call("heads", trained, *TEST_SET, "--json").stdout)
    }
    assert len(heads) == 24 and max(head["bleu_lost"] for head in heads.values()) > 1
    assert sum(heads[f"cross.1.{i}"]["importance"] ** 2 for i in range(4)) == pytest.approx(1)
    assert heads["decoder.0.0"]["next"] == 0 and heads["cross.0.0"]["next"] is None
    call("prune", trained, "--share", 0.04, *TEST_SET, "--out", tmp_path / "less")
    gone = json.loads(call("info", tmp_path / "less", "--json").stdout)["model"]["pruned_heads"]
    assert bleu_of(trained) - bleu_of(tmp_path / "less") == pytest.approx(heads[gone]["bleu_lost"])
    table = call("heads", tmp_path / "less", *TEST_SET, "--no-bleu").stdout
    assert len(table.splitlines()) == 2 + 23 and gone not in table


def test_pruning_to_a_budget_and_with_fine_tuning(trained, tmp_path):
    report = call("prune", trained, "--max-loss", 3, *TEST_SET, "--out", tmp_path / "budget").stdout
    assert int(re.search(r"heads 24 -> (\d+)", report)[1]) < 24
    assert bleu_of(tmp_path / "budget") >= bleu_of(trained) - 3
    for name, flags in {"half": [], "tuned": ["--fine-tune", 200, "--threads=1"]}.items():
        assert (
            "heads 24 -> 12"
            in call(
                "prune", trained, "--share", 0.5, *TEST_SET, *flags, "--out", tmp_path / name
            ).stdout
        )
    assert bleu_of(tmp_path / "tuned") > bleu_of(tmp_path / "half")
    assert "train --init" in refusal(
        "prune",
        tmp_path / "half",
        "--share",
        0.1,
        *TEST_SET,
        "--fine-tune",
        1,
        "--out",
        tmp_path / "no",
    )
    assert "exists already" in refusal(
        "prune", trained, "--share", 0.1, *TEST_SET, "--out", trained
    )


def test_trees_become_pairs_that_the_parsing_preset_trains_on(tmp_path):
    (tmp_path / "bank").write_text(
        "( (S (NP-SBJ-1 (PRP We)) (VP (VBP try)\n"
        " (S (NP (-NONE- *-1)) (VP (TO to) (VB eat)))) (. .)) )\n" * 30
    )
    subprocess.run(
        [sys.executable, ROOT / "scripts/trees_to_pairs.py", tmp_path / "a", tmp_path / "bank"],
        check=True,
    )
    words, trees = tmp_path / "a.words", tmp_path / "a.trees"
    assert words.read_text() == "We try to eat .\n" * 30
    assert trees.read_text() == "(S (NP XX )NP (VP XX (S (VP XX XX )VP )S )VP . )S\n" * 30
    keys = [
        "training.max_steps=120",
        "training.warmup_steps=5",
        "training.batch_tokens=100",
        "model.dropout=0",
    ]
    call(
        "train",
        "parsing",
        "--src",
        words,
        "--tgt",
        trees,
        *keys,
        "--out",
        tmp_path / "run",
        "--threads=1",
    )
    parsed = translate(tmp_path / "run", ["We try to eat ."]) * 29 + ["(S XX"]
    score = json.loads(call("score", trees, "-m", "brackets", stdin="\n".join(parsed)).stdout)
    assert score["score"] == 98.3 and score["verbose_score"].endswith("malformed = 1 of 30")
    test_set = ["--src", words, "--ref", trees]
    pruned = call("prune", tmp_path / "run", *test_set, "--share", 0.03, "--out", tmp_path / "less")
    assert "BLEU 100.00 -> 100.00" in pruned.stdout
    assert "100.00" in call("report", tmp_path / "run", *test_set, "-o", "/dev/stdout").stdout
