"""`tolk score` gives sacreBLEU's numbers."""

import gzip
import json
import os
import random
import unicodedata

import pytest
from sacrebleu import BLEU, CHRF, TER

SYSTEMS = ["baseline", "fbk", "online-b", "promt"]

# Pieces that sit on the edge of some tokenizer's rule, or of Python's ideas of space and case.
WORDS = (
    "the The cat CAT sat a 's n't 1 23 4.5 6,7 8-9 ... .. &amp; &quot; &lt; &gt; &amp;lt; "
    "<skipped> <unk> ΟΔΟΣ Σ İ ẞ ß ǅ é e\u0301 m² ½ ٣ Ⅷ 中文 好 ねこ カナ 한글 😀 𠀀"
)
PIECES = [
    *WORDS.split(),
    *"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~..,,--",
    *"„“’–…€©。，（）・\u2000\u2001\u2a6d\u2a6e\u9fbb\u9fbc\u00ad\u200b\u200c\x00",
    *"\t\r\x0b\x0c\x1c\x1f\x85\xa0\u2028\u202f\u3000",
]

VARIANTS = {
    **{
        f"-tok {name}{' -lc' * lower}": BLEU(tokenize=name, lowercase=lower, effective_order=True)
        for name in ["13a", "intl", "zh", "char", "none"]
        for lower in [False, True]
    },
    "-tok 13a -s none": BLEU(smooth_method="none", effective_order=True),
    "-tok 13a -s floor": BLEU(smooth_method="floor", effective_order=True),
    "-tok 13a -s add-k": BLEU(smooth_method="add-k", effective_order=True),
    "-tok 13a -s add-k -sv 0.3": BLEU(
        smooth_method="add-k", smooth_value=0.3, effective_order=True
    ),
    "-m chrf": CHRF(),
    "-m chrf -cw 2 --chrf-lowercase": CHRF(word_order=2, lowercase=True),
    "-m chrf -cc 3 --chrf-beta 1 --chrf-whitespace": CHRF(char_order=3, beta=1, whitespace=True),
    "-m chrf --chrf-eps-smoothing": CHRF(eps_smoothing=True),
    "-m ter": TER(),
    "-m ter --ter-normalized": TER(normalized=True),
    "-m ter --ter-case-sensitive --ter-no-punct": TER(case_sensitive=True, no_punct=True),
    "-m ter --ter-normalized --ter-asian-support": TER(normalized=True, asian_support=True),
    "-m ter --ter-normalized --ter-no-punct --ter-asian-support": TER(
        normalized=True, no_punct=True, asian_support=True
    ),
}


def read(path):
    return gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")


def write(path, lines):
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def close_to(expected):
    return pytest.approx(expected, abs=1e-6)


def edited(rng, pieces, choices):
    """A few replacements, deletions and moves away from `pieces`."""
    pieces = list(pieces)
    for _ in range(rng.randrange(2 + len(pieces) // 4)):
        start = rng.randrange(len(pieces) + 1)
        span = slice(start, start + rng.randrange(4))
        taken, pieces[span] = pieces[span], rng.choices(choices, k=rng.randrange(2))
        if rng.random() < 0.5:
            target = rng.randrange(len(pieces) + 1)
            pieces[target:target] = taken
    return pieces


@pytest.fixture
def compare_lines(run, tmp_path):
    """Compares the score of each case, which is a hypothesis followed by its references."""

    def compare(flags, metric, cases):
        ours, *theirs = (
            write(tmp_path / str(i), c) for i, c in enumerate(zip(*cases, strict=True))
        )
        output = run("tolk", "score", *theirs, "-i", ours, "-sl", "-b", "-w", 8, *flags.split())
        for case, score in zip(cases, output.split(), strict=True):
            hypothesis, *references = (line.rstrip() for line in case)  # as sacreBLEU's reader does
            assert float(score) == close_to(metric.sentence_score(hypothesis, references).score), (
                case
            )

    return compare


@pytest.mark.parametrize("flags", VARIANTS)
def test_random_segments(compare_lines, flags):
    rng = random.Random(flags)
    for references in (1, 3):
        cases = []
        for _ in range(200):
            pieces = [p + " " * rng.randrange(2) for p in rng.choices(PIECES, k=rng.randrange(14))]
            cases.append(["".join(edited(rng, pieces, PIECES)) for _ in range(references + 1)])
        compare_lines(flags, VARIANTS[flags], cases)


@pytest.mark.parametrize(
    "flags",
    ["-tok zh -lc", "-tok intl -lc", "-m ter --ter-normalized --ter-no-punct --ter-asian-support"],
)
def test_every_character(compare_lines, flags):
    """Each one of the first two planes that Python knows, where a split or a sigma would show."""
    recategorised = "\u0295\U0001171e"  # between Python's version of Unicode and utf8proc's
    characters = (c for c in map(chr, range(ord(" "), 0x20000)) if c not in recategorised)
    known = [c for c in characters if unicodedata.category(c) not in ("Cn", "Cs", "Co")]
    lines = [" ".join(f"A{c}Σ" for c in known[i : i + 20]) for i in range(0, len(known), 20)]
    # Against one word, TER counts the tokens.
    cases = [(line, "x" if "-m ter" in flags else f"x {line.lower()}") for line in lines]
    compare_lines(flags, VARIANTS[flags], cases)


def test_ter_at_the_limits_of_its_search(compare_lines):
    """Few distinct words use up the shifts that may be tried; unequal lengths leave the band."""
    rng = random.Random(1)
    shapes = [(30, 30, 3), (20, 24, 4), (70, 70, 60), (90, 20, 30), (20, 90, 30), (2, 130, 50)]
    cases = [
        [" ".join(str(rng.randrange(words)) for _ in range(size)) for size in sizes]
        for *sizes, words in shapes
    ]
    numbers = [str(i) for i in range(56)]
    cases += [[" ".join(numbers[i:] + numbers[:i]), " ".join(numbers)] for i in (3, 28)]
    compare_lines("-m ter", TER(), cases)


@pytest.fixture(scope="module")
def wmt17(mirror):
    return lambda name: mirror / "wmt17-en-de" / f"{name}.de.gz"


@pytest.mark.parametrize("metric", [BLEU, CHRF, TER])
def test_wmt17_systems(run, tmp_path, wmt17, metric):
    step = 8 if metric is TER and not os.environ.get("TOLK_FULL_TER") else 1  # sacreBLEU's is slow
    reference = read(wmt17("reference"))[::step]
    peer = metric(references=[reference])
    for system in SYSTEMS:
        lines = read(wmt17(system))[::step]
        files = write(tmp_path / "reference", reference), "-i", write(tmp_path / system, lines)
        score = run("tolk", "score", *files, "-m", metric.__name__.lower(), "-b", "-w", 8)
        assert float(score) == close_to(peer.corpus_score(lines, None).score)


@pytest.mark.parametrize("language", [["-l", "en-zh"], []])
def test_chinese(run, tmp_path, mirror, language):
    path = mirror / "newstest" / "newstest2017.en-zh.zh.gz"
    reference, rng = read(path), random.Random(1)
    lines = ["".join(edited(rng, line, line)) for line in reference]
    files = path, "-i", write(tmp_path / "system", lines)
    bleu, chrf = json.loads(run("tolk", "score", *files, *language, "-w", 8, "-m", "bleu", "chrf"))
    assert bleu["tok"] == "zh"
    assert bleu["score"] == close_to(BLEU(tokenize="zh").corpus_score(lines, [reference]).score)
    assert chrf["score"] == close_to(CHRF().corpus_score(lines, [reference]).score)


# By Moses (bootstrap) and multeval (randomisation), as recorded in sacreBLEU's tests.
@pytest.mark.parametrize(
    ("test", "trials", "published"),
    [("bs", 2000, [0.013, 0.381, 0.0]), ("ar", 10000, [0.022, 0.941, 0.0001])],
)
def test_p_values(run, wmt17, test, trials, published):
    flags = "-tok", "none", f"--paired-{test}", f"--paired-{test}-n", trials
    rows = json.loads(run("tolk", "score", wmt17("reference"), *flags, "-i", *map(wmt17, SYSTEMS)))
    for row, p in zip(rows[1:], published, strict=True):
        error = (2 * p * (1 - p) / trials) ** 0.5  # of the difference of two estimates
        assert row["BLEU"]["p_value"] == pytest.approx(p, abs=3 * error + 2 / trials)


def test_confidence_interval(run, wmt17):
    files = wmt17("reference"), "-i", wmt17("fbk")
    ours = json.loads(run("tolk", "score", *files, "--confidence", "-w", 4))
    theirs = BLEU().corpus_score(read(files[2]), [read(files[0])], n_bootstrap=1000)
    assert ours["confidence_mean"] == pytest.approx(theirs._mean, abs=0.05)
    assert ours["confidence_var"] == pytest.approx(theirs._ci, rel=0.15)
