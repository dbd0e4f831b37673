import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sacrebleu
import tolk
from conftest import command, lines

TEXT = lines("test.en")[:30]


def by_command(run, *flags):
    return command("translate", run, *flags, stdin="\n".join(TEXT) + "\n").splitlines()


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"beam": 1, "int8": True}, ["--beam", 1, "--int8"]),
        ({"temperature": 2.0, "seed": 5}, ["--temperature", 2, "--seed", 5]),
    ],
)
def test_it_gives_the_commands_text(run, options, flags):
    assert tolk.Translator(run, **options).translate(iter(TEXT)) == by_command(run, *flags)


def test_a_str_gives_a_str_and_line_breaks_stay(translator):
    first, second = translator.translate(TEXT[:2])
    assert translator.translate(TEXT[0]) == first
    assert translator.translate(f"{TEXT[0]}\n\n{TEXT[1]}\n") == f"{first}\n\n{second}\n"
    assert translator.translate(f"{TEXT[0]}\r\n{TEXT[1]}") == f"{first}\r\n{second}"
    assert translator.translate([]) == []
    assert (translator.source_language, translator.target_language) == ("en", "de")


def test_scores_lists_and_alignments_are_the_commands(run, translator):
    found = translator.search(TEXT, n_best=3, alignment=True)
    for results, line in zip(found, by_command(run, "--json", "--n-best", 3), strict=True):
        assert [(r.text, pytest.approx(r.score, abs=1e-4), r.alignment) for r in results] == [
            (one["translation"], one["score"], list(map(tuple, one["alignment"])))
            for one in json.loads(line)["n_best"]
        ]
    assert translator.search(TEXT[0]) == [
        tolk.Translation(found[0][0].text, pytest.approx(found[0][0].score, abs=1e-4), [])
    ]


def test_a_glossary_and_a_prefix_belong_to_one_call(translator, tmp_path):
    line = "The dog sleeps."
    (tmp_path / "terms.tsv").write_text("dog\tKöter\n", encoding="utf-8")
    with_term = translator.translate(line, glossary={"dog": "Köter"})
    assert "Köter" in with_term
    assert translator.translate(line, glossary=tmp_path / "terms.tsv") == with_term
    assert "Köter" not in translator.translate(line)
    starts = translator.translate([line, line], prefix=["Heute", "Ein"])
    assert starts[0].startswith("Heute") and starts[1].startswith("Ein")


def test_markup_comes_back_and_warnings_are_told(run, translator):
    fragment = f'<a href="/">{TEXT[0]}</a> &amp; <b>%s</b>'
    expected = command("translate", run, "--markup", stdin=fragment + "\n").removesuffix("\n")
    assert translator.translate(fragment, markup=True) == expected
    assert '<a\n href="/">' in translator.translate(fragment.replace(" ", "\n ", 1), markup=True)
    assert "numbers" in translator.search("The dog sees 9876543 cats.")[0].warnings


def test_threads_share_a_translator(translator):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(translator.translate, TEXT)) == translator.translate(TEXT)


def test_ctrl_c_ends_a_long_call(run):
    """The signal comes from another thread, which runs only if the GIL is free."""
    slow = tolk.Translator(run, beam=50, min_output_tokens=100, max_output_tokens=100)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        slow.translate(TEXT * 3000)  # an hour's work
    assert slow.translate(TEXT[0])


def test_wrong_calls_are_exceptions_with_the_cause(run, translator, tmp_path):
    for call, error, message in [
        (lambda: tolk.Translator(tmp_path / "none"), ValueError, "none"),
        (lambda: tolk.Translator(run, baem=2), ValueError, "decoding.beam"),
        (lambda: tolk.Translator(run, beam=0), ValueError, "at least 1|from 1"),
        (lambda: tolk.Translator(run, precision="fp16"), ValueError, "for a GPU"),
        (lambda: translator.translate(["a", None]), TypeError, r"text\[1\]"),
        (lambda: translator.translate(b"a"), TypeError, "bytes"),
        (lambda: translator.translate("a\udc80"), ValueError, "surrogate"),
        (lambda: translator.translate("a " * 600_000), ValueError, "longer than"),
        (lambda: translator.translate(["a"], prefix=["b", "c"]), ValueError, "prefixes"),
        (lambda: translator.translate("a", glossary={"a": " "}), ValueError, "empty"),
        (lambda: translator.search("a", n_best=0), ValueError, "n_best"),
        (lambda: tolk.score(["a"], ["a"]), TypeError, r"references\[0\] must be a list"),
        (lambda: tolk.score(["a", "b"], [["a"], ["b"]]), ValueError, "2 hypotheses"),
        (lambda: tolk.score([], [[]]), ValueError, "nothing"),
        (lambda: tolk.score(["a"], [["a"]], metrics="meteor"), ValueError, "meteor"),
        (lambda: tolk.score(["a"], [["a"]], tokenize="moses"), ValueError, "13a"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_scores_are_sacrebleus():
    found = [
        line.upper() if i % 7 == 0 else line[i % 9 :] for i, line in enumerate(lines("test.de"))
    ]
    references = [lines("test.de"), lines("test.de")[::-1]]
    scores = tolk.score(found, references, metrics=["bleu", "chrf", "ter"])
    for name in ("bleu", "chrf", "ter"):
        expected = getattr(sacrebleu, f"corpus_{name}")(found, references).score
        assert scores[name] == pytest.approx(expected, abs=1e-9)
    assert scores["signature"].startswith("nrefs:2|case:mixed")
    other = tolk.score(found, references, tokenize="char", lowercase=True, chrf_word_order=2)
    bleu = sacrebleu.BLEU(lowercase=True, tokenize="char")
    chrf = sacrebleu.CHRF(lowercase=True, word_order=2)
    assert other["bleu"] == pytest.approx(bleu.corpus_score(found, references).score)
    assert other["chrf"] == pytest.approx(chrf.corpus_score(found, references).score)
