"""PyTorch's nn.Transformer, transformers' beam search and a large GEMM, each timed at its best."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from benchmark import workload

from .corpus import MAX_TOKENS, Pair, read_lines
from .setup import Setup

PAD, BOS, EOS = 0, 1, 2


def seconds_of(work: Callable[[], object], device: str) -> float:
    def now() -> float:
        if device != "cpu":
            torch.cuda.synchronize(device)
        return time.perf_counter()

    start = now()
    work()
    return now() - start


def peak_gemm_flops(setup: Setup) -> float:
    side = setup.scale.matrix_side
    matrix = torch.randn(side, side, device=setup.device, dtype=torch.bfloat16)
    return 2 * side**3 / min(seconds_of(lambda: matrix @ matrix, setup.device) for _ in range(20))


class PyTorchTrainer:
    """The paper's model under bf16 autocast, with fused Adam. Its batches wait on the device."""

    def __init__(self, setup: Setup, batches: list[list[Pair]], vocabulary: int) -> None:
        size = setup.scale.size
        self.device = setup.device
        self.model = torch.nn.Transformer(
            size.d_model,
            size.heads,
            workload.LAYERS,
            workload.LAYERS,
            size.d_ff,
            workload.DROPOUT,
            batch_first=True,
            device=self.device,
        )
        # The paper has no dropout inside a sub-layer, and no norm after a stack.
        for stack in (self.model.encoder, self.model.decoder):
            stack.norm = None
            for layer in stack.layers:
                layer.dropout = torch.nn.Identity()
                layer.self_attn.dropout = 0.0
        for layer in self.model.decoder.layers:
            layer.multihead_attn.dropout = 0.0
        table = torch.randn(vocabulary, size.d_model, device=self.device)
        self.table = torch.nn.Parameter(table * size.d_model**-0.5)
        self.positions = torch.randn(MAX_TOKENS + 1, size.d_model, device=self.device)
        self.optimizer = torch.optim.Adam([self.table, *self.model.parameters()], 1e-5, fused=True)
        self.batches = [self.pad(batch) for batch in batches]
        self.target_tokens = sum(len(target) + 1 for batch in batches for _, target in batch)

    def pad(self, batch: list[Pair]) -> list[Any]:
        sides = [[[*source, EOS] for source, _ in batch], [[BOS, *t, EOS] for _, t in batch]]
        pad = torch.nn.utils.rnn.pad_sequence
        return [pad(list(map(torch.tensor, side)), True, PAD).to(self.device) for side in sides]

    def embed(self, tokens: Any) -> Any:
        x = torch.embedding(self.table, tokens) * self.table.shape[1] ** 0.5
        return torch.dropout(x + self.positions[: tokens.shape[1]], workload.DROPOUT, True)

    def step(self, source: Any, target: Any) -> None:
        length = target.shape[1] - 1
        with torch.autocast(torch.device(self.device).type, torch.bfloat16):
            states = self.model(
                self.embed(source),
                self.embed(target[:, :-1]),
                tgt_mask=self.model.generate_square_subsequent_mask(length, self.device),
                src_key_padding_mask=source == PAD,
                memory_key_padding_mask=source == PAD,
                tgt_is_causal=True,
            )
            loss = torch.nn.functional.cross_entropy(
                states.flatten(0, 1) @ self.table.T,
                target[:, 1:].flatten(),
                ignore_index=PAD,
                label_smoothing=workload.LABEL_SMOOTHING,
            )
        loss.backward()
        self.optimizer.step()
        self.optimizer.zero_grad()

    def tokens_per_second(self) -> float:
        """With the better of its attention kernels, once it has met every shape."""

        def epoch() -> None:
            for source, target in self.batches:
                self.step(source, target)

        times = []
        for with_cudnn in (False, True):
            torch.backends.cuda.enable_cudnn_sdp(with_cudnn)
            times += [seconds_of(epoch, self.device) for _ in range(2)]
        return self.target_tokens / min(times)


class TransformersTranslator:
    """Beam search on an exported model, in bf16, from text to text, with like lengths together."""

    def __init__(self, setup: Setup, model: Path, text: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.backends.cuda.enable_cudnn_sdp(False)  # It would build a plan for every step's shape.
        self.setup = setup
        self.lines = sorted(read_lines(text), key=len)
        self.tokenizer = transformers.MarianTokenizer.from_pretrained(model)
        self.model = transformers.MarianMTModel.from_pretrained(model, dtype=torch.bfloat16)
        self.model.to(setup.device)
        self.translate(self.lines[:8])

    def translate(self, lines: list[str]) -> None:
        inputs = self.tokenizer(lines, return_tensors="pt", padding=True).to(self.setup.device)
        length = self.setup.scale.output_tokens
        output = self.model.generate(**inputs, min_new_tokens=length, max_new_tokens=length + 1)
        self.tokenizer.batch_decode(output, skip_special_tokens=True)

    def sentences_per_second(self, batch: int) -> float:
        def translate_all() -> None:
            for first in range(0, len(self.lines), batch):
                self.translate(self.lines[first : first + batch])

        return len(self.lines) / seconds_of(translate_all, self.setup.device)
