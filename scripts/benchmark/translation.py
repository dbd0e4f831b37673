"""tolk beside CTranslate2, with the same weights, sentences, beam and cores."""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

from .process import ROOT, TOLK, Command, output_of, pin_to_cores

BACKENDS = [{"CT2_USE_MKL": on[0], "CT2_PACKED_GEMM": on[1]} for on in ("00", "10", "11")]
T5 = "google-t5/t5-small"
TUNING_BYTES = 64_000
Settings = dict[str, Any]


@dataclass(frozen=True)
class Case:
    model: Path
    converted: Path
    input: Path
    beam: int
    int8: bool
    singly: bool  # one sentence at a time
    length: int  # of every output, or 0 for the model's own
    prompt: str


@dataclass(frozen=True)
class Result:
    seconds: float
    loading: float
    output: list[str]
    steps: int


def run_tolk(case: Case, program: Path = TOLK) -> Result:
    command = [
        str(program),
        "translate",
        str(case.model),
        "--stats",
        "--no-split",
        f"--beam={case.beam}",
    ]
    command += ["--int8"] if case.int8 else []
    command += [
        f"decoding.{limit}_output_tokens={case.length}" for limit in ("min", "max") if case.length
    ]
    command += [] if case.singly else ["-i", str(case.input)]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8"
    ) as process:
        assert process.stdin and process.stdout
        times = []
        lines = case.input.read_text(encoding="utf-8").splitlines(keepends=True)
        for line in [lines[0], *lines] if case.singly else []:
            process.stdin.write(line)
            process.stdin.flush()
            process.stdout.readline()
            times.append(time.perf_counter())
        output, messages = process.communicate()
    if process.returncode != 0:
        sys.exit(messages)
    stats = json.loads(messages)
    seconds = times[-1] - times[0] if case.singly else stats["seconds"]
    return Result(seconds, stats["loading_seconds"], output.splitlines(), stats["decoder_steps"])


def run_peer(
    case: Case, settings: Settings, counts_steps: bool = False, limit: float | None = None
) -> Result:
    """A run that passes `limit` seconds is given up, and has taken infinitely long."""
    job = {
        "model": str(case.converted),
        "input": str(case.input),
        "type": "int8" if case.int8 else "float32",
        "beam": case.beam,
        "singly": case.singly,
        "length": case.length,
        "prompt": case.prompt,
        "counts_steps": counts_steps,
        "limit": limit,
        **settings["threads"],
        "batch": settings["batch"],
    }
    module = "benchmark.inside.translate_ctranslate2"
    command = Command([sys.executable, "-P", "-m", module, json.dumps(job)], settings["backend"])
    return Result(**json.loads(output_of(command)))


def tune_peer(case: Case, cores: int) -> Settings:
    """Tries each setting's values in turn, with the best of the others so far."""
    lines = case.input.read_bytes().splitlines(keepends=True)
    sample = case.input.with_suffix(".sample")
    sample.write_bytes(b"".join(lines[:: 1 + sum(map(len, lines)) // TUNING_BYTES]))
    case = replace(case, input=sample)
    shared, apart, alone = ({"inter": a, "intra": b} for a, b in ((1, cores), (cores, 1), (1, 1)))
    choices: dict[str, list[Any]] = {
        "backend": BACKENDS,
        "threads": [shared, alone] if case.singly else [apart, shared],
        "batch": [1] if case.singly else [32, 16, 64, 128],
    }
    best = {key: values[0] for key, values in choices.items()}
    fastest = run_peer(case, best).seconds
    for key, values in choices.items():
        for value in values[1:]:
            seconds = run_peer(case, best | {key: value}, limit=fastest).seconds
            if seconds < fastest:
                best, fastest = best | {key: value}, seconds
    return best


def bleu(output: list[str], references: Path) -> str:
    command = [str(TOLK), "score", str(references), "-b", "-w", "2"]
    return subprocess.check_output(
        command, input="\n".join(output) + "\n", encoding="utf-8"
    ).strip()


def describe(settings: Settings) -> str:
    backend = "+".join(name for name, value in settings["backend"].items() if value == "1")
    threads = settings["threads"]
    return f"{backend or 'oneDNN'}, {settings['batch']}, {threads['inter']}×{threads['intra']}"


def compare(case: Case, references: Path, arguments: argparse.Namespace) -> list[str]:
    is_scored = not case.singly and not case.length
    rounds = range(arguments.rounds)
    if arguments.baseline:
        pairs = [(run_tolk(case), run_tolk(case, arguments.baseline.absolute())) for _ in rounds]
        described = ""
    else:
        settings = tune_peer(case, arguments.threads)
        pairs = [(run_tolk(case), run_peer(case, settings, is_scored and i == 0)) for i in rounds]
        described = describe(settings)
    ratios = [peer.seconds / own.seconds for own, peer in pairs]
    count = len(case.input.read_bytes().splitlines())
    seconds = [median(result.seconds for result in side) for side in zip(*pairs, strict=True)]
    return [
        "single" if case.singly else "file",
        "int8" if case.int8 else "fp32",
        str(case.beam),
        " / ".join(
            f"{1000 * s / count:.1f} ms" if case.singly else f"{count / s:.0f}/s" for s in seconds
        ),
        f"{median(ratios):.2f}x ({min(ratios):.2f}-{max(ratios):.2f})",
        " / ".join(bleu(result.output, references) for result in pairs[0] if is_scored),
        " / ".join(f"{result.steps / count:.1f}" for result in pairs[0] if is_scored),
        " / ".join(f"{result.loading:.2f}" for result in pairs[-1]),
        described,
    ]


def untrained_base(folder: Path, program: Path) -> Path:
    """The paper's base with 32,000 subwords, after one step."""
    keys = "data.dataset=multi30k data.src_lang=en data.tgt_lang=de tokenizer.vocab_size=32000"
    keys += " training.max_steps=1 training.batch_tokens=64 training.valid_sentences=1"
    (folder / "defaults.yaml").touch()
    arguments = [folder / "defaults.yaml", "--out", folder / "base", *keys.split()]
    output_of(Command([program, "train", *arguments]))
    return folder / "base"


def convert_t5(peer: Path) -> None:
    """From the hub, with CTranslate2's own converter."""
    converter = Path(sys.executable).with_name("ct2-transformers-converter")
    copy = ["--copy_files", "spiece.model"]
    output_of(Command([converter, "--model", T5, "--output_dir", peer, *copy]))
    for side in ("source", "target"):
        (peer / f"{side}.spm").symlink_to("spiece.model")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmark-translation", description=__doc__)
    parser.add_argument(
        "model",
        help="an English-German model, on Multi30k's test2016; 't5-small', on newstest2014; "
        "or 'base', for an untrained one of that size",
    )
    parser.add_argument("--sentences", type=int, help="in the file; by default the whole test set")
    parser.add_argument("--singles", type=int, default=100, help="sentences, one at a time")
    parser.add_argument("--types", nargs="+", choices=["fp32", "int8"], default=["fp32", "int8"])
    parser.add_argument("--beams", nargs="+", type=int, default=[1, 4])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="PROGRAM",
        help="another build of tolk, in place of CTranslate2",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    pin_to_cores(arguments.threads)
    is_t5 = arguments.model == "t5-small" and not Path(arguments.model).exists()
    dataset, stem = (
        ("newstest2014-en-de", "newstest2014.en-de") if is_t5 else ("multi30k", "test_2016_flickr")
    )
    data = Path(output_of(Command([TOLK, "data", "fetch", dataset])))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        is_untrained = arguments.model == "base"
        # An older build may not read this one's models.
        trainer = (arguments.baseline or TOLK).absolute()
        model = untrained_base(folder, trainer) if is_untrained else Path(arguments.model)
        peer = "baseline" if arguments.baseline else "CTranslate2"
        if is_t5:
            model = folder / "t5"
            output_of(Command([trainer, "import", T5, "--out", model]))
        if is_t5 and not arguments.baseline:
            convert_t5(folder / "peer")
        elif not arguments.baseline:
            script = ROOT / "scripts/export_ctranslate2.py"
            output_of(Command([sys.executable, script, model, folder / "peer"]))
        print(
            f"| Input | Type | Beam | tolk / {peer} | Ratio (range) |",
            "BLEU | Steps | Loading, s | Its best settings |",
        )
        print("| --- " * 9 + "|")
        ways = (False, True) if arguments.singles else (False,)
        for singly, kind, beam in product(ways, arguments.types, arguments.beams):
            for language in ("en", "de"):
                text = gzip.decompress((data / f"{stem}.{language}.gz").read_bytes())
                count = arguments.singles if singly else arguments.sentences
                (folder / language).write_bytes(b"".join(text.splitlines(keepends=True)[:count]))
            length = 16 if is_untrained else 0
            prompt = "translate English to German: " if is_t5 else ""
            case = Case(
                model, folder / "peer", folder / "en", beam, kind == "int8", singly, length, prompt
            )
            print("|", " | ".join(compare(case, folder / "de", arguments)), "|", flush=True)


if __name__ == "__main__":
    main()
