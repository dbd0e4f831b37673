"""The paper's model from PyTorch's own layers, on padded batches, holding tolk's weights."""

import math

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

START, END, PADDING = 1, 2, -1


def padded(rows):
    return pad_sequence([torch.tensor(row) for row in rows], True, PADDING)


class TorchTransformer(nn.Module):
    def __init__(self, options, vocabulary):
        super().__init__()
        self.width = options["d_model"]
        self.pre_norm = options["norm"] == "pre"
        self.embedding = nn.Embedding(vocabulary, self.width)
        self.core = nn.Transformer(
            self.width,
            options["heads"],
            options["encoder_layers"],
            options["decoder_layers"],
            options["d_ff"],
            dropout=0,
            batch_first=True,
            norm_first=self.pre_norm,
        )
        if not self.pre_norm:  # the paper has no norm after the last layer's own
            self.core.encoder.norm = self.core.decoder.norm = None

    def embed(self, tokens):
        table = [
            [
                (math.cos if i % 2 else math.sin)(position / 10000 ** ((i - i % 2) / self.width))
                for i in range(self.width)
            ]
            for position in range(tokens.size(1))
        ]
        return self.embedding(tokens.clamp(min=0)) * math.sqrt(self.width) + torch.tensor(table)

    def forward(self, pairs):
        """The logits and the labels of the real target tokens, sentence after sentence."""
        source = padded([source + [END] for source, _ in pairs])
        shifted = padded([[START, *target] for _, target in pairs])
        labels = padded([target + [END] for _, target in pairs])
        states = self.core(
            self.embed(source),
            self.embed(shifted),
            tgt_mask=torch.ones(shifted.size(1), shifted.size(1)).triu(1).bool(),
            src_key_padding_mask=source == PADDING,
            memory_key_padding_mask=source == PADDING,
        )
        real = labels != PADDING
        return states[real] @ self.embedding.weight.T, labels[real]

    def tolk_names(self):
        """For each parameter here, the names of the tolk tensors that it stacks."""
        names = {self.embedding.weight: ["output"]}
        for side in ("encoder", "decoder"):
            stack = getattr(self.core, side)
            norms, norm_names = [], [f"{side}.after_embedding"] if self.pre_norm else []
            for i, layer in enumerate(stack.layers):
                at = f"{side}.{i}"
                attentions = {"self_attention": (layer.self_attn, ["query_key_value"])}
                if side == "decoder":
                    attentions["cross_attention"] = (layer.multihead_attn, ["query", "key_value"])
                for kind in ("weight", "bias"):
                    for name, (attention, parts) in attentions.items():
                        stacked = [f"{at}.{name}.{part}.{kind}" for part in parts]
                        names[getattr(attention, f"in_proj_{kind}")] = stacked
                        names[getattr(attention.out_proj, kind)] = [f"{at}.{name}.output.{kind}"]
                    names[getattr(layer.linear1, kind)] = [f"{at}.feed_forward.inner.{kind}"]
                    names[getattr(layer.linear2, kind)] = [f"{at}.feed_forward.outer.{kind}"]
                for n, sublayer in enumerate([*attentions, "feed_forward"], 1):
                    norms.append(getattr(layer, f"norm{n}"))
                    norm_names.append(f"{at}.after_{sublayer}")
            norms += [stack.norm] if self.pre_norm else []
            for norm, name in zip(norms, norm_names, strict=True):
                names[norm.weight], names[norm.bias] = [f"{name}.gain"], [f"{name}.bias"]
        return names
