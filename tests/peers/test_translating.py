"""What translators ask of `tolk translate` and `tolk rescore`."""

import json
import re

import pytest
from conftest import SAMPLE, call, refusal, sample_lines, translate
from sacrebleu import sentence_chrf

LINES = [line for line in sample_lines("test.en") if not re.search(r"[.?!] ", line)][:40]


def objects(model, lines, *flags):
    return [json.loads(line) for line in translate(model, lines, "--json", *flags)]


def test_sentences_are_split_unless_that_is_turned_off(trained, tmp_path):
    paragraph = " ".join(LINES[:3])
    apart = " ".join(translate(trained, LINES[:3]))
    [whole] = translate(trained, [paragraph], "--no-split")
    assert translate(trained, [paragraph]) == [apart] != [whole]
    (tmp_path / "text").write_text(paragraph)
    evaluated = call(
        "evaluate", trained, "--src", tmp_path / "text", "--ref", tmp_path / "text", "-o", "-"
    )
    assert evaluated.stdout.splitlines()[0] == whole


def test_a_huge_line_costs_what_its_parts_do(trained):
    def steps(lines):
        result = call("translate", trained, "--stats", "--beam=1", stdin="\n".join(lines))
        assert len(result.stdout.splitlines()) == len(lines)
        return json.loads(result.stderr)["decoder_steps"], result.stdout.split()

    many = LINES * (1 + 20_000 // len(" ".join(LINES).split()))
    assert steps([LINES[0], " ".join(many), LINES[1]]) == steps([LINES[0], *many, LINES[1]])
    assert 0 < steps([LINES[0], "dog " * 20_000, LINES[1]])[0] < 25_000
    assert "input:2" in refusal("translate", trained, stdin="Fine.\n" + "dog " * 300_000)


def test_n_best_lists_have_the_scores_that_rescore_gives(trained, tmp_path):
    results = objects(trained, LINES, "--n-best=4")
    assert [result["translation"] for result in results] == translate(trained, LINES)
    for result in results:
        scores = [one["score"] for one in result["n_best"]]
        assert len(scores) == 4 and scores == sorted(scores, reverse=True)
    first = results[0]["n_best"][0]
    assert (
        translate(trained, LINES[:1], "--n-best=4")[0]
        == f"0 ||| {first['translation']} ||| {first['score']:.4f}"
    )

    (tmp_path / "source").write_text("\n".join([*LINES, "dog " * 2000]))
    (tmp_path / "target").write_text(
        "\n".join([*(result["translation"] for result in results), "Hund"]), encoding="utf-8"
    )
    rescored = call(
        "rescore", trained, "--src", tmp_path / "source", "--tgt", tmp_path / "target", "--json"
    )
    *scores, too_long = (json.loads(line)["score"] for line in rescored.stdout.splitlines())
    assert too_long is None and "for 1 pair" in rescored.stderr
    # But where the search cut a word otherwise than the tokenizer does.
    assert (
        sum(
            score == pytest.approx(result["score"], abs=1e-4)
            for score, result in zip(scores, results, strict=True)
        )
        >= 38
    )
    assert "200" in refusal(
        "rescore", trained, "--src", tmp_path / "source", "--tgt", SAMPLE / "test.de"
    )


def test_alignments_link_words_that_go_together_in_the_corpus(trained):
    def words(line):
        return [word.strip(".,?!") for word in line.split()]

    def lines_with(word, name):
        return {i for i, line in enumerate(corpus[name]) if word in line}

    corpus = {
        name: [set(words(line)) for line in sample_lines(name)] for name in ("train.en", "train.de")
    }
    linked = []
    paragraphs = [" ".join(LINES[i : i + 2]) for i in range(0, len(LINES), 2)]
    for result in objects(trained, paragraphs):
        source, target = words(result["source"]), words(result["translation"])
        assert [j for _, j in result["alignment"]] == list(range(len(target)))
        for i, j in result["alignment"]:
            own = lines_with(target[j], "train.de")
            # A noun, and the source word that most often comes with it.
            dice = [
                len(own & (other := lines_with(word, "train.en"))) / (1 + len(own) + len(other))
                for word in source
            ]
            if target[j].istitle() and max(dice) > 0.4:
                linked.append(dice[i] == max(dice))
    assert len(linked) > 20 and sum(linked) > 0.7 * len(linked)


def test_sampling_follows_its_seed_and_not_the_batch(trained):
    sampled = translate(trained, LINES, "--temperature=1.5", "--seed=7")
    assert sampled == translate(
        trained, LINES, "--temperature=1.5", "--seed=7", "--batch-size=3", "--threads=1"
    )
    assert sampled != translate(trained, LINES, "--temperature=1.5", "--seed=8")


def test_prefixes(trained, tmp_path):
    assert all(
        line.startswith("Zum Glück") for line in translate(trained, LINES, "--prefix", "Zum Glück")
    )
    file = tmp_path / "prefixes"
    file.write_text("Oh,\n\n")
    forced, free = translate(trained, LINES[:2], "--prefixes", file)
    assert forced.startswith("Oh,") and [free] == translate(trained, LINES[1:2])
    assert "has 2 lines" in refusal("translate", trained, "--prefixes", file, stdin="a\nb\nc\n")
    assert "can write" in refusal("translate", trained, "--prefix", "Hund " * 2000, stdin="a\n")


@pytest.mark.parametrize(
    "flags", [["--beam=1"], ["--n-best=2"], ["--temperature=1", "--no-repeat-ngram=2", "--int8"]]
)
def test_glossary_terms_appear_when_their_sources_do(trained, tmp_path, flags):
    terms = {"the": "Xylophon", "not": "ganz und gar nicht", "he": "Herr Müller", "a": "北京"}
    (tmp_path / "terms.tsv").write_text(
        "".join(f"{a}\t{b}\n" for a, b in terms.items()), encoding="utf-8"
    )
    required = 0
    for result in objects(trained, LINES, "--glossary", tmp_path / "terms.tsv", *flags):
        for source, target in terms.items():
            is_wanted = bool(re.search(rf"\b{source}\b", result["source"], re.IGNORECASE))
            required += is_wanted
            assert all(
                (target in one["translation"]) == is_wanted
                for one in result.get("n_best", [result])
            )
    assert required > 20


def test_ensembles(trained, small_config, tmp_path):
    call(
        "train",
        small_config,
        "training.seed=2",
        "training.max_steps=100",
        "model.encoder_layers=1",
        "--out",
        tmp_path / "other",
        "--threads=1",
    )
    alone, doubled, mixed = (
        [result["score"] for result in objects(trained, LINES, *flags)]
        for flags in ([], ["--ensemble", trained], ["--ensemble", tmp_path / "other"])
    )
    assert doubled == pytest.approx(alone, abs=1e-4) and mixed != pytest.approx(alone, abs=0.1)
    assert "other subwords" in refusal(
        "translate", trained, "--ensemble", SAMPLE / "../../tests/stored/format-1/run"
    )


def test_minimum_bayes_risk_ranks_samples_by_sacrebleus_chrf(trained):
    flags = ["--mbr-samples=6", "--temperature=1.5"]
    results = objects(trained, LINES, "--n-best=6", *flags)
    lists = [[one["translation"] for one in result["n_best"]] for result in results]
    whole = [samples for samples in lists if len(set(samples)) == 6]
    assert len(whole) > len(LINES) / 2
    for samples in whole:
        utility = [sum(sentence_chrf(one, [other]).score for other in samples) for one in samples]
        assert utility == pytest.approx(sorted(utility, reverse=True))
    assert translate(trained, LINES, *flags) == [samples[0] for samples in lists]
    assert objects(trained, LINES, "--n-best=9", *flags) == results


def test_minimum_bayes_risk_gives_a_sentence_one_translation_wherever_it_stands(trained):
    first, again, twice = translate(
        trained, [LINES[0], LINES[0], f"{LINES[0]} {LINES[0]}"], "--mbr-samples=4"
    )
    assert again == first and twice == f"{first} {first}"
    [result] = objects(trained, LINES[:1], "--mbr-samples=8", "--temperature=0.01", "--n-best=8")
    assert len({one["translation"] for one in result["n_best"]}) == len(result["n_best"]) < 8
