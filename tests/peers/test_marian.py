"""`tolk import` and `tolk export` against transformers' MarianMT."""

import functools
import gzip
import http.server
import io
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import sentencepiece
import torch
from conftest import ROOT, SAMPLE, call, listening, refusal, sample_lines, translate
from huggingface_hub import try_to_load_from_cache
from libretranslatepy import LibreTranslateAPI
from safetensors.torch import load_file
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    MarianConfig,
    MarianMTModel,
    MarianTokenizer,
)

LONGEST = 24


def build_marian(folder, steps=0, **changes):
    """Laid out as OPUS-MT's are. It is random, or trained for some steps on the sample."""
    folder.mkdir()
    pieces = {">>de<<", ">>fr<<", ">>cmn_Hans<<", ">>pob<<", ">>por<<"}
    for side, file in {"source": "train.en", "target": "train.de"}.items():
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sample_lines(file)),
            model_writer=model,
            vocab_size=200,
            minloglevel=2,
        )
        (folder / f"{side}.spm").write_bytes(model.getvalue())
        spm = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        pieces |= {spm.id_to_piece(i) for i in range(3, len(spm))}
    ids = {piece: i for i, piece in enumerate(["</s>", "<unk>", *sorted(pieces), "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    files = [str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")]
    tokenizer = MarianTokenizer(*files, source_lang="en", target_lang="de")
    tokenizer.save_pretrained(folder)

    pad = ids["<pad>"]
    options = {
        "vocab_size": len(ids), "pad_token_id": pad, "decoder_start_token_id": pad, "d_model": 48,
        "encoder_layers": 2, "decoder_layers": 3, "encoder_ffn_dim": 80, "decoder_ffn_dim": 80,
        "encoder_attention_heads": 4, "decoder_attention_heads": 4, "max_position_embeddings": 256,
        "activation_function": "swish", "scale_embedding": True, "init_std": 0.1, "dropout": 0.0,
    }  # fmt: skip
    torch.manual_seed(1)
    model = MarianMTModel(MarianConfig(**options | changes))
    optimizer = torch.optim.Adam(model.parameters())
    pairs = list(zip(sample_lines("train.en"), sample_lines("train.de"), strict=True))
    for step in range(steps):
        sources, targets = zip(*pairs[step % 250 * 16 :][:16], strict=True)
        batch = tokenizer(
            list(sources), text_target=list(targets), return_tensors="pt", padding=True
        )
        batch["labels"][batch["labels"] == pad] = -100
        optimizer.param_groups[0]["lr"] = 0.004 * min(1, (step + 1) / 50)
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    with torch.no_grad():
        model.get_decoder().embed_tokens.weight[pad] = 0
        for name, weight in [*model.named_parameters(), ("bias", model.final_logits_bias)]:
            if name.endswith("bias") or "layer_norm" in name:
                weight += 0.1 * torch.randn_like(weight)
        model.final_logits_bias[0, pad] = 8  # only the ban keeps <pad> out
    model.generation_config.bad_words_ids = [[pad]]
    model.save_pretrained(folder)
    return folder


def load(kind, folder):
    return kind.from_pretrained(folder, trust_remote_code=(folder / "rotary_pegasus.py").exists())


def greedy(folder, lines, **options):
    tokenizer = load(AutoTokenizer, folder)
    model = load(AutoModelForSeq2SeqLM, folder)
    output = []
    for first in range(0, len(lines), 200):
        batch = tokenizer(lines[first : first + 200], return_tensors="pt", padding=True)
        ids = model.generate(**batch, num_beams=1, max_length=LONGEST + 2, **options)
        output += tokenizer.batch_decode(ids, skip_special_tokens=True)
    return [" ".join(line.split()) for line in output]


def own_greedy(model, lines):
    return translate(
        model, lines, "--beam=1", "--no-split", f"decoding.max_output_tokens={LONGEST}"
    )


def check_logits(folder, model, tmp_path):
    sources, targets = sample_lines("test.en")[:20], sample_lines("test.de")[:20]
    for name, lines in {"sources": sources, "targets": targets}.items():
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    call(
        model,
        tmp_path / "sources",
        tmp_path / "targets",
        tmp_path / "logits",
        program="logits_probe",
    )
    ours = load_file(tmp_path / "logits")
    tokenizer = MarianTokenizer.from_pretrained(folder)
    theirs = load(AutoModelForSeq2SeqLM, folder)
    order = slice(None)
    if (model / "vocabulary.json").exists():
        ids = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
        order = [ids[piece] for piece in json.loads((model / "vocabulary.json").read_text())]
    for i, (source, target) in enumerate(zip(sources, targets, strict=True)):
        expected = theirs(**tokenizer(source, text_target=target, return_tensors="pt")).logits[
            0, :, order
        ]
        torch.testing.assert_close(ours[str(i)], expected, rtol=0, atol=1e-4)


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    return build_marian(tmp_path_factory.mktemp("hub") / "marian", steps=300)


@pytest.fixture(scope="module")
def imported(marian):
    call("import", marian, "--out", marian.parent / "imported")
    return marian.parent / "imported"


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"activation_function": "relu", "scale_embedding": False},
        {"share_encoder_decoder_embeddings": False},
        {"tie_word_embeddings": False, "share_encoder_decoder_embeddings": False},
    ],
)
def test_imported_logits(tmp_path, changes):
    folder = build_marian(tmp_path / "marian", **changes)
    call("import", folder, "--out", tmp_path / "model")
    check_logits(folder, tmp_path / "model", tmp_path)


def test_imported_greedy_output(marian, imported, mirror):
    lines = (
        gzip.decompress((mirror / "multi30k/test_2016_flickr.en.gz").read_bytes())
        .decode()
        .splitlines()
    )
    # What the vocabulary lacks, tolk carries over and transformers loses.
    spm = sentencepiece.SentencePieceProcessor(str(marian / "source.spm"))
    lines = ["".join(c for c in line if spm.unk_id() not in spm.encode(c)) for line in lines]
    lines = [["", ">>de<< ", ">>fr<< "][i % 3] + line.strip() for i, line in enumerate(lines)]
    # For such text tolk never writes <unk>, or nothing at all.
    expected = greedy(marian, lines, min_new_tokens=1, suppress_tokens=[1])
    assert len(lines) == 1000 and len(set(expected)) > 900
    assert sum(a == b for a, b in zip(own_greedy(imported, lines), expected, strict=True)) >= 995


def test_language_marks(imported):
    flags = ["--beam=1", "decoding.max_output_tokens=9"]
    both, first, second = translate(
        imported,
        [">>fr<< We eat. They read.", ">>fr<< We eat.", ">>fr<< They read."],
        *flags,
    )
    assert both == f"{first} {second}"
    assert translate(imported, [">>fr<< ", ">>fr<< ***"]) == ["", "***"]
    scores = translate(imported, [">>fr<< We eat.", ">>de<< We eat."], "--json")
    assert json.loads(scores[0])["score"] != json.loads(scores[1])["score"]
    assert call("tokenize", imported, stdin=">>the dog<<").stdout.count("▁") >= 2
    assert ">>fr<<" in refusal("translate", imported, stdin=">>xx<< We eat.\n")
    with listening("serve", imported, *flags) as (address, _):
        assert LibreTranslateAPI(address).languages()[0]["targets"] == [
            "de",
            "fr",
            "pt",
            "pt-BR",
            "zh-Hans",
        ]
        for code, tag in (("pt-BR", ">>pob<<"), ("pt-PT", ">>por<<"), ("zh-CN", ">>cmn_Hans<<")):
            served = LibreTranslateAPI(address).translate("We eat.", "auto", code)
            assert [served] == translate(imported, [f"{tag} We eat."], *flags)
        assert LibreTranslateAPI(address).translate("We eat.", "en", "zh")
        assert LibreTranslateAPI(address).translate("We eat.", "en", "fr") == first


def test_an_imported_model_fine_tunes_and_goes_back(imported, small_config, tmp_path):
    call(
        "train",
        small_config,
        "--init",
        imported,
        "--out",
        tmp_path / "run",
        "--threads=1",
        "tokenizer.sampling=0.5",
    )
    test_set = ["--src", SAMPLE / "test.en", "--ref", SAMPLE / "test.de", "--json"]
    assert json.loads(call("evaluate", tmp_path / "run", *test_set).stdout)["chrf"] > 30
    call("export", tmp_path / "run", "--format", "hf", "--out", tmp_path / "hf")
    lines = sample_lines("test.en")
    # The corpus was German, so tolk trained with that tag, and adds it by itself.
    tagged = [f">>de<< {line}" for line in lines]
    assert greedy(tmp_path / "hf", tagged) == own_greedy(tmp_path / "run", lines)


@pytest.mark.parametrize("positions", ["sinusoidal", "rotary"])
def test_a_pre_norm_model_goes_out_as_pegasus(small_config, tmp_path, positions):
    keys = ["model.encoder_layers=2", "model.decoder_layers=2", "training.max_steps=200"]
    keys += [f"model.positions={positions}", "model.activation=swish"]
    call("train", small_config, *keys, "--out", tmp_path / "run", "--threads=1")
    call("export", tmp_path / "run", "--out", tmp_path / "hf")
    assert any((tmp_path / "hf").glob("*.py")) == (positions == "rotary")
    check_logits(tmp_path / "hf", tmp_path / "run/model", tmp_path)
    lines = sample_lines("test.en")
    expected = own_greedy(tmp_path / "run", lines)
    assert len(set(expected)) > 50
    assert greedy(tmp_path / "hf", lines) == expected


@pytest.fixture(scope="module")
def malagasy(mirror, tmp_path_factory):
    """OPUS-MT's real tokenizer, on small random weights."""
    folder = tmp_path_factory.mktemp("malagasy")
    for file in (mirror / "opus-mt-en-mg").iterdir():
        shutil.copyfile(file, folder / file.name)
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.3}
    torch.manual_seed(1)
    MarianMTModel(MarianConfig.from_pretrained(folder, **sizes)).save_pretrained(folder)
    return folder


def test_quotes_that_a_model_lacks_are_read_as_ascii(malagasy, tmp_path):
    assert MarianTokenizer.from_pretrained(malagasy).encode("It’s “fine”").count(1) >= 2
    call("import", malagasy, "--out", tmp_path / "model")
    lines = ["It’s “fine”", 'It\'s "fine"', "Its fine", "It is 北京 or ☃."]
    curly, straight, bare, other = translate(tmp_path / "model", lines, "--json", "--beam=1")
    assert json.loads(curly)["score"] == json.loads(straight)["score"] != json.loads(bare)["score"]
    assert "北京" in other and "☃" in other


def test_a_vocabulary_of_another_model_is_refused(marian, malagasy, tmp_path):
    copy = shutil.copytree(marian, tmp_path / "copy")
    shutil.copyfile(malagasy / "source.spm", copy / "source.spm")
    assert "pieces are in the vocabulary" in refusal("import", copy, "--out", tmp_path / "model")


@pytest.mark.parametrize("keys", [[], ["tokenizer.joint=false"], ["model.tied_embeddings=none"]])
def test_export(small_config, tmp_path, keys):
    call(
        "train",
        small_config,
        "model.norm=post",
        "training.max_steps=200",
        *keys,
        "--out",
        tmp_path / "run",
        "--threads=1",
    )
    call("export", tmp_path / "run", "--format", "hf", "--out", tmp_path / "hf")
    check_logits(tmp_path / "hf", tmp_path / "run/model", tmp_path)
    lines = [*sample_lines("test.en"), "A Straße in 北京."]
    expected = own_greedy(tmp_path / "run", lines)
    assert len(set(expected)) > 50
    assert greedy(tmp_path / "hf", lines) == expected
    call("import", tmp_path / "hf", "--out", tmp_path / "again")
    assert own_greedy(tmp_path / "again", lines) == expected


def test_what_a_format_cannot_hold_is_refused_by_name(
    small_config, marian, tmp_path, tmp_path_factory
):
    run = tmp_path_factory.mktemp("learned")
    call("train", small_config, "model.positions=learned", "training.max_steps=1", "--out", run)
    assert "model.positions=learned" in refusal("export", run, "--out", tmp_path / "out")
    config = json.loads((marian / "config.json").read_text())
    copy = shutil.copytree(marian, tmp_path / "copy")
    for key, value in {
        "model_type": "bart",
        "decoder_ffn_dim": 7,
        "activation_function": "gelu",
        "vocab_size": 9,
    }.items():
        (copy / "config.json").write_text(json.dumps(config | {key: value}))
        assert str(value) in refusal("import", copy, "--out", tmp_path / "out")
    assert "exists already" in refusal("import", marian, "--out", copy)
    assert os.listdir(tmp_path) == ["copy"]


@pytest.fixture
def pickled(marian, tmp_path):
    old = shutil.copytree(marian, tmp_path / "old", ignore=shutil.ignore_patterns("*.safetensors"))
    return old / "pytorch_model.bin"


def weights_of(model):
    return (model / "model.safetensors").read_bytes()


@pytest.mark.parametrize(("zipped", "protocol"), [(False, 2), (True, 2), (True, 4)])
def test_a_pickled_model_is_read_whole_or_refused(marian, imported, pickled, zipped, protocol):
    state = MarianMTModel.from_pretrained(marian).state_dict()
    name = "model.encoder.layers.0.fc1.weight"
    state[name] = torch.nn.Parameter(state[name].t().contiguous().t())
    state["position_ids"] = torch.arange(3)
    torch.save(state, pickled, _use_new_zipfile_serialization=zipped, pickle_protocol=protocol)
    call("import", pickled.parent, "--out", pickled.parent / "model")
    assert weights_of(pickled.parent / "model") == weights_of(imported)
    pickled.write_bytes(pickled.read_bytes()[:-100])
    assert "pytorch_model.bin" in refusal("import", pickled.parent, "--out", pickled.parent / "cut")


def test_a_pickle_runs_no_code(pickled, tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    torch.save({"weight": Maker()}, pickled)
    assert "run other code" in refusal("import", pickled.parent, "--out", tmp_path / "model")
    assert os.listdir(tmp_path) == ["old"]


def test_the_script_converts_a_pickled_model(marian, imported, pickled, tmp_path):
    torch.save(MarianMTModel.from_pretrained(marian).state_dict(), pickled)
    script = ROOT / "scripts/convert_pytorch_bin.py"
    subprocess.run([sys.executable, script, pickled.parent, tmp_path / "new"], check=True)
    call("import", tmp_path / "new", "--out", tmp_path / "model")
    assert weights_of(tmp_path / "model") == weights_of(imported)


def test_import_by_name(marian, imported, tmp_path):
    shutil.copytree(marian, tmp_path / "hub/owner/name/resolve/main")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        variables = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        assert "no such public model" in refusal(
            "import", "owner/other", "--out", tmp_path / "model", env=variables
        )
        call("import", "owner/name", "--out", tmp_path / "model", env=variables)
        hub.shutdown()
    files = [
        {file.name: file.read_bytes() for file in folder.iterdir()}
        for folder in (tmp_path / "model", imported)
    ]
    assert files[0] == files[1]


def test_the_hubs_revisions_token_and_cache(marian, imported, tmp_path):
    commit, token, seen = "c" * 40, "hf_made_up", []

    class Hub(http.server.SimpleHTTPRequestHandler):
        """Sends a file's reader on to localhost, which counts as another host."""

        def send_head(self):
            name = self.path.split("/")[-1]
            is_hub = self.headers["Host"].startswith("127.")
            seen.append((is_hub, self.path, self.headers["Authorization"]))
            if not is_hub:
                return super().send_head()
            is_known = self.path.split("/")[-2] in ("refs%2Fpr%2F1", commit)
            is_allowed = self.headers["Authorization"] == f"Bearer {token}"
            self.send_response(302 if is_known and is_allowed else 401)
            if self.command == "HEAD":
                self.send_header("X-Repo-Commit", commit)
            self.send_header("Location", f"http://localhost:{self.server.server_port}/{name}")
            return self.end_headers()

    handler = functools.partial(Hub, directory=marian)
    command = ["import", "owner/name", "--revision", "refs/pr/1", "--out"]
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        variables = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": tmp_path}
        offline = variables | {"HF_HUB_OFFLINE": "1"}
        assert "unset HF_HUB_OFFLINE" in refusal(*command, tmp_path / "a", env=offline)
        assert "HF_TOKEN" in refusal(*command, tmp_path / "a", env=variables)
        variables["HF_TOKEN"] = token
        for out in "ab":
            assert token not in call(*command, tmp_path / out, env=variables).stderr
        hub.shutdown()
    call(*command, tmp_path / "c", env=variables | {"HF_HUB_OFFLINE": "1"})
    assert "instead" in call(*command, tmp_path / "d", env=variables).stderr  # the hub is gone
    assert weights_of(tmp_path / "c") == weights_of(tmp_path / "d") == weights_of(imported)
    no_cache = variables | {"HF_HOME": tmp_path / "empty"}
    assert "cannot download" in call(*command, tmp_path / "e", env=no_cache, status=1).stderr
    elsewhere = [(path, sent) for is_hub, path, sent in seen if not is_hub]
    assert elsewhere.count(("/model.safetensors", None)) == 1
    assert {sent for _, sent in elsewhere} == {None}
    cached = try_to_load_from_cache("owner/name", "vocab.json", tmp_path / "hub", "refs/pr/1")
    assert Path(cached).read_bytes() == (marian / "vocab.json").read_bytes()
