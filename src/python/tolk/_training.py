"""tolk.train"""

import json
import logging
import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from pathlib import Path

from ._arguments import File, settings, thread_count
from ._corpora import Corpus, corpus_keys
from ._runtime import load_libtorch, use_pythons_certificates


@dataclass(frozen=True)
class Progress:
    """A line of the run's metrics: one of training, with a loss, or one of validation."""

    step: int
    max_steps: int
    loss: float | None = None
    learning_rate: float | None = None
    target_tokens: int | None = None
    train_seconds: float | None = None
    valid_loss: float | None = None
    valid_bleu: float | None = None
    valid_chrf: float | None = None


def train(
    config: File | None = None,
    *,
    out: File,
    src: File | None = None,
    tgt: File | None = None,
    corpus: Corpus | None = None,
    valid_src: File | None = None,
    valid_tgt: File | None = None,
    valid: Corpus | None = None,
    langs: str | tuple[str, str] | None = None,
    time: str | float | None = None,
    init: File | None = None,
    tokenizer: File | None = None,
    to: str | None = None,
    options: Mapping[str, object] | None = None,
    device: str = "cpu",
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Path:
    """Trains as `tolk train` does, or resumes the run in `out`, and returns that folder.

    Ctrl-C saves the run and raises KeyboardInterrupt. The same call then resumes it.

    Args:
        config: A YAML file or a preset's name. Without one, tolk sizes the model by itself.
        src, tgt: Files with one sentence on each line.
        corpus: In their place, a TSV, CSV, TMX or JSON Lines file, or any iterable of pairs. A pair
            may also be a dict with the keys of `langs`, or have such a dict as "translation".
        valid_src, valid_tgt, valid: The validation set, likewise.
        langs: The source and target language, as in "en,de".
        time: The budget of the whole call, as in "10m", or in seconds.
        init: A model to fine-tune.
        tokenizer: A model whose subwords are taken.
        to: The target language, if the corpus names none, or a multilingual model's default.
        options: Any keys of the configuration, as in {"model.heads": 4}.
        progress: Called on another thread. What it raises is raised here, once the run is saved.
    """
    languages = tuple(langs.split(",") if isinstance(langs, str) else langs or ())
    if langs is not None and (len(languages) != 2 or not all(languages)):
        raise ValueError(f'langs takes two language codes, as in "en,de", not {langs!r}')
    languages = tuple(map(str.strip, languages))
    budget = time if time is None or isinstance(time, str) else f"{time}s"
    with tempfile.TemporaryDirectory(prefix="tolk-") as scratch:
        data = {
            "train": corpus_keys(corpus, src, tgt, languages, Path(scratch, "corpus")),
            "valid": corpus_keys(valid, valid_src, valid_tgt, languages, Path(scratch, "valid")),
            **dict(zip(("src_lang", "tgt_lang"), languages, strict=False)),
        }
        keys = [
            *settings(options or {}),
            *settings({"data": data, "training": {"time": budget, "init": init}}),
            *settings({"tokenizer.from": tokenizer, "decoding.target_language": to}),
        ]
        _run(config, keys, os.fspath(out), _own_device(device), thread_count(threads), progress)
    return Path(out)


def _own_device(device: object) -> str:
    """Training has a thread of its own, where "cuda" would not be the caller's current GPU."""
    if str(device) != "cuda":
        return str(device)
    torch = sys.modules.get("torch")
    return (
        f"cuda:{torch.cuda.current_device()}" if torch and torch.cuda.is_initialized() else "cuda"
    )


def _run(
    config: File | None,
    keys: list[tuple[str, str]],
    out: str,
    device: str,
    threads: int,
    progress: Callable[[Progress], object] | None,
) -> None:
    """On a thread of its own, so that this one can take signals."""
    load_libtorch()
    use_pythons_certificates()
    from .lib import _engine

    failures: list[BaseException] = []

    def listen(line: str, max_steps: int) -> None:
        values = json.loads(line) | {"max_steps": max_steps}
        try:
            if progress and not failures:
                progress(Progress(**{f.name: values.get(f.name) for f in fields(Progress)}))
        except BaseException as error:
            failures.append(error)
            _engine.Training.stop()

    file = None if config is None else os.fspath(config)
    training = _engine.Training()
    with ThreadPoolExecutor(1, "tolk") as thread:
        work = thread.submit(training.run, file, keys, out, device, threads, listen)
        work.add_done_callback(lambda _: training.close())
        try:
            work.result()
        except BaseException:
            if not work.done():
                logging.getLogger("tolk").info("Stopping; the same call resumes the run")
                training.stop()
            raise
    if failures:
        raise failures[0]
