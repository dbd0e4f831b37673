"""Pegasus with rotary positions (RoPE) in place of added ones, which transformers lacks.

tolk exports this file beside such a model. Load the folder with `trust_remote_code=True`.
"""

from contextvars import ContextVar

import torch
from transformers import PegasusConfig, PegasusForConditionalGeneration

# [length, d_model] of the stack that is running: the sines, and then the cosines.
SINUSOIDS: ContextVar[torch.Tensor] = ContextVar("sinusoids")


def set_aside(_table: torch.nn.Module, _inputs: object, sinusoids: torch.Tensor) -> torch.Tensor:
    SINUSOIDS.set(sinusoids)
    return torch.zeros_like(sinusoids)


class Rotation:
    def __init__(self, heads: int) -> None:
        self.heads = heads

    def __call__(self, _layer: torch.nn.Module, _inputs: object, x: torch.Tensor) -> torch.Tensor:
        # A head's frequencies are among those of the whole width.
        sin, cos = SINUSOIDS.get()[..., None, :: self.heads].chunk(2, -1)
        first, second = x.unflatten(-1, (self.heads, -1)).chunk(2, -1)
        return torch.cat([first * cos - second * sin, first * sin + second * cos], -1).flatten(-2)


class RotaryPegasusConfig(PegasusConfig):  # type: ignore[misc]
    model_type = "rotary_pegasus"


class RotaryPegasusForConditionalGeneration(PegasusForConditionalGeneration):  # type: ignore[misc]
    config_class = RotaryPegasusConfig
    supports_gradient_checkpointing = False  # a repeated layer would get another stack's positions

    def __init__(self, config: RotaryPegasusConfig) -> None:
        super().__init__(config)
        for stack in (self.model.encoder, self.model.decoder):
            stack.embed_positions.register_forward_hook(set_aside)
            for layer in stack.layers:
                for projection in (layer.self_attn.q_proj, layer.self_attn.k_proj):
                    projection.register_forward_hook(Rotation(layer.self_attn.num_heads))
