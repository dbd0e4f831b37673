"""Real T5 models, imported and exported, against transformers."""

import gzip
import json
import shutil
from pathlib import Path

import ctranslate2
import pytest
import torch
from conftest import SAMPLE, call, lack, refusal, sample_lines, translate
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from transformers import AutoTokenizer, T5ForConditionalGeneration

PROMPT = "translate English to German: "
LONGEST = 40


def fetch(name):
    """File by file, since a mirror of the hub may not list a model's files."""
    files = ["config.json", "generation_config.json", "model.safetensors"]
    files += ["spiece.model", "tokenizer.json", "tokenizer_config.json"]
    try:
        paths = [hf_hub_download(name, file) for file in files]
    except OSError as error:
        return lack(f"cannot download {name}: {error}")
    return Path(paths[0]).parent


@pytest.fixture(scope="module")
def original():
    return fetch("google-t5/t5-small")


@pytest.fixture(scope="module")
def imported(original, tmp_path_factory):
    model = tmp_path_factory.mktemp("t5") / "model"
    assert "de, fr, ro" in call("import", "google-t5/t5-small", "--out", model).stderr
    return model


@pytest.fixture(scope="module")
def news(mirror):
    """Pairs in ASCII on the source side, which both tokenizers normalise alike."""
    sides = [
        gzip.decompress((mirror / f"newstest/newstest2013.en-de.{side}.gz").read_bytes())
        .decode()
        .splitlines()
        for side in ("en", "de")
    ]
    return [pair for pair in zip(*sides, strict=True) if pair[0].isascii()]


def check_logits(folder, model, pairs, tmp_path):
    # Past 128 tokens the buckets end, and attention has another kernel.
    pairs = [*pairs[:8], [" ".join(side) for side in zip(*pairs[:9], strict=True)]]
    files = [tmp_path / name for name in ("sources", "targets", "logits")]
    for file, lines in zip(files, zip(*pairs, strict=True), strict=False):
        file.write_text("\n".join(lines), encoding="utf-8")
    call(model, *files, program="logits_probe")
    ours = load_file(files[2])
    tokenizer = AutoTokenizer.from_pretrained(folder)
    theirs = T5ForConditionalGeneration.from_pretrained(folder)
    order = tokenizer.convert_tokens_to_ids(json.loads((model / "vocabulary.json").read_text()))
    for i, (source, target) in enumerate(pairs):
        batch = tokenizer(PROMPT + source, text_target=target, return_tensors="pt")
        expected = theirs(**batch).logits[0, :, order].detach()
        scale = expected.abs().max().item()
        torch.testing.assert_close(ours[str(i)], expected, rtol=0, atol=1e-4 * scale)
    assert len(expected) > 128


def greedy(folder, lines, prompt=PROMPT):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = T5ForConditionalGeneration.from_pretrained(folder)
    output = []
    for first in range(0, len(lines), 50):
        texts = [prompt + line for line in lines[first : first + 50]]
        ids = model.generate(
            **tokenizer(texts, return_tensors="pt", padding=True),
            max_new_tokens=LONGEST,
            suppress_tokens=[tokenizer.unk_token_id],  # as tolk does if it guesses no capitals
        )
        output += tokenizer.batch_decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
    return [" ".join(line.split()) for line in output]


def own_greedy(model, lines, *flags):
    limit = f"decoding.max_output_tokens={LONGEST}"
    plain = "decoding.guess_capitals=false"
    return translate(model, lines, "--beam=1", "--no-split", limit, plain, *flags)


def test_logits_and_greedy_output(original, imported, news, tmp_path):
    check_logits(original, imported, news, tmp_path)
    lines = sorted((source for source, _ in news[:200]), key=len)
    pairs = zip(own_greedy(imported, lines), greedy(original, lines), strict=True)
    assert sum(ours == theirs for ours, theirs in pairs) >= 199


def test_the_later_layout_comes_in_and_goes_back(news, tmp_path):
    flan = fetch("google/flan-t5-small")
    call("import", flan, "--out", tmp_path / "model")
    check_logits(flan, tmp_path / "model", news, tmp_path)
    call("export", tmp_path / "model", "--out", tmp_path / "hf")
    check_logits(tmp_path / "hf", tmp_path / "model", news, tmp_path)


def test_to_chooses_the_language(original, imported):
    lines = ["Thank you very much."]
    assert translate(imported, lines, "--int8") == ["Vielen Dank."]
    assert own_greedy(imported, lines, "--to", "fr") == greedy(
        original, lines, "translate English to French: "
    )
    assert "de, fr, ro" in refusal("translate", imported, "--to", "es")
    assert "with --to" in refusal("serve", imported, "--port=0", "--langs=en,fr")
    result = json.loads(translate(imported, ["The dog sleeps."], "--json")[0])
    assert {source for source, _ in result["alignment"]} <= {0, 1, 2}


def test_characters_that_it_lacks_are_carried_over(imported):
    lines = ["Use {name} here.", "It takes ~5 minutes.", "If a < b, we stop.", "We go to 北京."]
    for flags in (["--beam=1"], ["--beam=4"], ["decoding.temperature=2"]):
        for line, output in zip(lines, translate(imported, lines, *flags), strict=True):
            lacking = [[c for c in text if c in "{}~<北京"] for text in (line, output)]
            assert lacking[0] == lacking[1]
    results = [json.loads(line) for line in translate(imported, lines, "--json")]
    for result, part in zip(results, ("{name}", " ~5", "a < b", " 北京"), strict=True):
        assert part in result["translation"].lower()
        assert len(result["alignment"]) == len(result["translation"].split())


def test_numbers_that_its_normalisation_would_change_are_carried_over(imported):
    expected = {
        "Add 1½ cups of sugar.": " 1½ ",
        "The pipe is ¾ inch wide.": " ¾ ",
        "The tank holds 10³ litres.": " 10³ ",
        "The room has 12 m² and a window.": " m²",
    }
    for line, part in zip(translate(imported, expected), expected.values(), strict=True):
        assert part in line


def test_capitals_that_it_lacks_are_guessed(imported):
    expected = {
        "Austria welcomed Mr. Erdoğan.": ["Österreich", "Erdoğan"],
        "Doctors in Egypt met Mr. Wałęsa.": ["Ärzte in Ägypten", "Wałęsa"],
        "Open the file {0} now.": ["Öffnen", "{0}"],
        "Open the door 😀": ["Öffnen", " 😀"],
        "The oil price fell.": ["Ölpreis"],
        "Austria exports oil to {country}.": ["Österreich", "Öl", "{"],
        "{count} files were deleted by {user}.": ["} gelöscht"],
        "Click <b>Open</b>.": ["<b>Öffnen</b>"],
        "Select <i>Austria</i> from the list.": ["<i>Österreich</i>"],
    }
    for line, parts in zip(translate(imported, expected, "--json"), expected.values(), strict=True):
        result = json.loads(line)
        assert all(part in result["translation"] for part in parts), result
        assert len(result["alignment"]) == len(result["translation"].split())


def test_the_head_tools(imported, tmp_path):
    for side in ("en", "de"):
        (tmp_path / side).write_text("\n".join(sample_lines(f"test.{side}")[:6]), encoding="utf-8")
    test_set = ["--src", tmp_path / "en", "--ref", tmp_path / "de"]
    assert "cross.5.7" in call("heads", imported, *test_set, "--json").stdout
    tables = [call("heads", imported, *test_set, "--no-bleu", "--to", to) for to in ("de", "fr")]
    assert tables[0].stdout != tables[1].stdout
    call("prune", imported, *test_set, "--share", "0.1", "--out", tmp_path / "pruned")
    assert "Dank" in translate(tmp_path / "pruned", ["Thank you very much."])[0]
    call("inspect", imported, "--text", "Thank you.", "-o", tmp_path / "page.html")
    assert "Thank" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_an_adapted_model_goes_to_transformers_and_ctranslate2(imported, news, tmp_path):
    run = tmp_path / "run"
    corpus = ["--src", SAMPLE / "valid.en", "--tgt", SAMPLE / "valid.de"]
    short = ["training.max_steps=4", "training.batch_tokens=256", "training.valid_sentences=4"]
    call("train", "--init", imported, *corpus, *short, "--out", run)
    call("export", run, "--out", tmp_path / "hf")
    check_logits(tmp_path / "hf", run / "model", news, tmp_path)

    ctranslate2.converters.TransformersConverter(str(tmp_path / "hf")).convert(tmp_path / "ct2")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "hf")
    lines = sample_lines("test.en")[:10]
    results = ctranslate2.Translator(str(tmp_path / "ct2")).translate_batch(
        [tokenizer.convert_ids_to_tokens(tokenizer.encode(PROMPT + line)) for line in lines],
        beam_size=1,
    )
    theirs = [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]
    assert own_greedy(run, lines) == theirs


def test_its_parts_learn_from_scratch(small_config, tmp_path):
    parts = "positions=relative norm_kind=rms biases=false gated_feed_forward=true"
    options = [f"model.{part}" for part in (*parts.split(), "activation=gelu_tanh")]
    call("train", small_config, *options, "--out", tmp_path / "run", "--threads", 1)
    assert json.loads(call("info", tmp_path / "run", "--json").stdout)["valid_bleu"] > 80
    assert "subwords" in refusal("export", tmp_path / "run", "--out", tmp_path / "hf")


def test_a_model_without_its_sentencepiece_file(original, tmp_path):
    folder = tmp_path / "tuned"
    shutil.copytree(original, folder, ignore=shutil.ignore_patterns("spiece.model"))
    assert "copy it there" in refusal("import", folder, "--out", tmp_path / "model")
    shutil.copy(Path(original, "spiece.model"), folder)
    call("import", folder, "--out", tmp_path / "model")
