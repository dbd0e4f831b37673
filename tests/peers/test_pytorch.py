"""With the same weights, PyTorch's Transformer and optimizers must do what tolk's do."""

import json
import random

import pytest
import torch
from safetensors.torch import load_file
from torch.nn.functional import cross_entropy
from torch_transformer import TorchTransformer

VOCABULARY, STEPS, WARMUP = 53, 20, 100

pytestmark = pytest.mark.filterwarnings("ignore:enable_nested_tensor")


def random_batches():
    draw = random.Random(1)

    def sentence():
        return [draw.randrange(3, 3 + draw.choice([5, 50])) for _ in range(draw.randint(1, 21))]

    return [[[sentence(), sentence()] for _ in range(7)] for _ in range(STEPS)]


def assert_close(actual, expected):
    # The floor is for the keys' biases, whose true gradient is zero.
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-5 * expected.abs().max().item())


@pytest.fixture(params=["kernels", "plain"])
def probe(request, run, tmp_path):
    """Trains tolk; returns its results, and a PyTorch model with its starting weights."""

    def train(norm, **training):
        options = dict(encoder_layers=2, decoder_layers=3, d_model=36, d_ff=50, heads=3, norm=norm)
        config = {
            "tokenizer": {"vocab_size": VOCABULARY},
            "model": {**options, "dropout": 0},
            "training": {"warmup_steps": WARMUP, **training},
        }
        files = [tmp_path / name for name in ("config.yaml", "batches.json", "results")]
        files[0].write_text(json.dumps(config))
        files[1].write_text(json.dumps(random_batches()))
        run("probe", *files, request.param)
        results = load_file(files[2])

        model = TorchTransformer(options, VOCABULARY)
        names = model.tolk_names()
        assert len(names) == len(list(model.parameters()))
        assert sum(map(len, names.values())) == sum(key.startswith("start.") for key in results)
        for parameter, parts in names.items():
            parameter.data = torch.cat([results[f"start.{part}"] for part in parts])
        return results, model

    return train


@pytest.mark.parametrize("norm", ["post", "pre"])
def test_logits_loss_and_gradients(probe, norm):
    results, model = probe(norm)
    logits, labels = model(random_batches()[0])
    loss = cross_entropy(logits, labels, label_smoothing=0.1)
    loss.backward()
    assert_close(results["logits"], logits)
    assert_close(results["losses"][0], loss)
    for parameter, parts in model.tolk_names().items():
        assert_close(torch.cat([results[f"gradient.{part}"] for part in parts]), parameter.grad)


@pytest.mark.parametrize("norm", ["post", "pre"])
@pytest.mark.parametrize(("clip_norm", "micro_batch_tokens"), [(0, 0), (1.0, 30)])
def test_twenty_adam_steps(probe, norm, clip_norm, micro_batch_tokens):
    results, model = probe(norm, clip_norm=clip_norm, micro_batch_tokens=micro_batch_tokens)
    adam = torch.optim.Adam(model.parameters(), betas=(0.9, 0.98), eps=1e-9)
    losses = []
    for step, batch in enumerate(random_batches(), 1):
        adam.param_groups[0]["lr"] = model.width**-0.5 * min(step**-0.5, step * WARMUP**-1.5)
        adam.zero_grad()
        loss = cross_entropy(*model(batch), label_smoothing=0.1)
        loss.backward()
        if clip_norm:
            torch.nn.utils.clip_grad_norm_(model.parameters(), clip_norm)
        adam.step()
        losses.append(loss.detach())
    assert losses[-1] < losses[0] - 0.5, "too little was learnt for the comparison to mean much"
    assert_close(results["losses"], torch.stack(losses))
