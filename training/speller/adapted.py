"""Whisper in torch, frozen but for small changes to its encoder. It computes in bfloat16."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from sayback.speech.local.models import WHISPER, fetch

WIDTH, HEADS, LAYERS = 512, 8, 6
RANK = 32
ENDING_FRAMES = 8
Weights = dict[str, Tensor]


class _LowRank(torch.autograd.Function):
    """A linear layer with `up @ down` added to its weight. The gradient of the whole weight is never formed."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor, up: Tensor, down: Tensor) -> Tensor:
        up, down = up.bfloat16(), down.bfloat16()
        merged = torch.addmm(weight, up, down)
        context.save_for_backward(x, merged, up, down)
        return F.linear(x, merged, bias.bfloat16())

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        x, merged, up, down = context.saved_tensors
        rows, flat = x.flatten(0, -2), slope.flatten(0, -2)
        to_input = slope @ merged if context.needs_input_grad[0] else None
        return (
            to_input,
            None,
            flat.sum(0).float(),
            (flat.T @ (rows @ down.T)).float(),
            ((flat @ up).T @ rows).float(),
        )


class Linear(nn.Module):
    """The named layers as one."""

    def __init__(self, weights: Weights, names: Sequence[str], *, adapts: bool) -> None:
        super().__init__()
        parts = [weights[f"{name}.weight"] for name in names]
        self.names, self.shape, self.adapts = names, parts[0].shape, adapts
        self.weight = torch.cat(parts).transpose(1, -1).flatten(1).bfloat16()
        bias = torch.cat([weights.get(f"{name}.bias", torch.zeros(len(parts[0]))) for name in names])
        self.bias = nn.Parameter(bias) if adapts else bias.bfloat16()
        if adapts:
            outputs, inputs = self.weight.shape
            self.up = nn.Parameter(torch.zeros(outputs, RANK))
            self.down = nn.Parameter(torch.randn(RANK, inputs) * 0.5 / inputs**0.5)

    def forward(self, x: Tensor) -> Tensor:
        if self.adapts:
            return _LowRank.apply(x, self.weight, self.bias, self.up, self.down)
        return F.linear(x, self.weight, self.bias)

    def changes(self) -> Weights:
        down = self.down.view(RANK, *reversed(self.shape[1:])).transpose(1, -1)
        found = {}
        for name, up, bias in zip(
            self.names, self.up.split(self.shape[0]), self.bias.split(self.shape[0]), strict=True
        ):
            found |= {f"{name}.up": up, f"{name}.down": down, f"{name}.bias": bias}
        return found


class Norm(nn.Module):
    def __init__(self, weights: Weights, name: str, *, adapts: bool) -> None:
        super().__init__()
        self.name = name
        self.weight, self.bias = (
            nn.Parameter(weights[f"{name}.{part}"]) if adapts else weights[f"{name}.{part}"]
            for part in ("weight", "bias")
        )

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, (WIDTH,), self.weight.bfloat16(), self.bias.bfloat16())

    def changes(self) -> Weights:
        return {f"{self.name}.weight": self.weight, f"{self.name}.bias": self.bias}


def _attend(*inputs: Tensor, causal: bool = False) -> Tensor:
    """On a CPU, plain products train faster than torch's fused attention."""
    query, key, value = (each.unflatten(2, (HEADS, -1)).transpose(1, 2).contiguous() for each in inputs)
    scores = (query / (WIDTH / HEADS) ** 0.5) @ key.mT
    if causal:
        scores = scores + torch.full(scores.shape[2:], -torch.inf, dtype=scores.dtype).triu(1)
    return (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)


class Layer(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.decodes = name.startswith("decoder")

        def linear(*parts: str) -> Linear:
            return Linear(weights, [f"{name}.{part}" for part in parts], adapts=not self.decodes)

        def norm(part: str) -> Norm:
            return Norm(weights, f"{name}.{part}_layer_norm", adapts=not self.decodes)

        self.own_norm, self.own = norm("self_attn"), linear(*(f"self_attn.{part}_proj" for part in "qkv"))
        self.own_out = linear("self_attn.out_proj")
        self.last_norm, self.widen, self.narrow = norm("final"), linear("fc1"), linear("fc2")
        if self.decodes:
            self.cross_norm, self.query = norm("encoder_attn"), linear("encoder_attn.q_proj")
            self.sound = linear("encoder_attn.k_proj", "encoder_attn.v_proj")
            self.cross_out = linear("encoder_attn.out_proj")

    def forward(self, x: Tensor, features: Tensor | None = None) -> Tensor:
        x = x + self.own_out(_attend(*self.own(self.own_norm(x)).chunk(3, 2), causal=self.decodes))
        if self.decodes:
            x = x + self.cross_out(_attend(self.query(self.cross_norm(x)), *self.sound(features).chunk(2, 2)))
        return x + self.narrow(F.gelu(self.widen(self.last_norm(x))))


def _taps(x: Tensor, stride: int) -> Tensor:
    """Each frame beside its neighbours, so that a convolution is one matrix product."""
    padded = F.pad(x, (0, 0, 1, 1))
    return torch.cat([padded[:, tap : tap + x.shape[1] : stride] for tap in range(3)], 2)


class Adapted(nn.Module):
    def __init__(self, ending: np.ndarray) -> None:
        """`ending` is how the plain encoder ends a silent window. What the decoder is lent starts from it."""
        super().__init__()
        stored = load_file(fetch(WHISPER, "model.safetensors"))
        weights = {name.removeprefix("model."): tensor for name, tensor in stored.items()}
        self.first, self.second = (Linear(weights, [f"encoder.conv{n}"], adapts=True) for n in (1, 2))
        self.encoder, self.decoder = (
            nn.ModuleList(Layer(weights, f"{side}.layers.{index}") for index in range(LAYERS))
            for side in ("encoder", "decoder")
        )
        self.encoder_norm = Norm(weights, "encoder.layer_norm", adapts=True)
        self.decoder_norm = Norm(weights, "decoder.layer_norm", adapts=False)
        self.frames, self.places, self.tokens = (
            weights[f"{name}.weight"].bfloat16()
            for name in ("encoder.embed_positions", "decoder.embed_positions", "decoder.embed_tokens")
        )
        chosen = np.linspace(0, len(ending) - 1, ENDING_FRAMES).astype(int)
        self.ending = nn.Parameter(torch.from_numpy(ending[chosen]))

    def encode(self, mel: Tensor) -> Tensor:
        """`mel` has time first."""
        x = F.gelu(self.second(_taps(F.gelu(self.first(_taps(mel, 1))), 2)))
        x = x + self.frames[: x.shape[1]]
        for layer in self.encoder:
            x = layer(x)
        return self.encoder_norm(x)

    def surprise(self, features: Tensor, tokens: Tensor, scored: Tensor) -> Tensor:
        """The decoder's cross-entropy, summed over the tokens that are `scored`."""
        features = torch.cat([features, self.ending.bfloat16().expand(len(features), -1, -1)], 1)
        x = self.tokens[tokens[:, :-1]] + self.places[: tokens.shape[1] - 1]
        for layer in self.decoder:
            x = layer(x, features)
        x, wanted = self.decoder_norm(x[scored[:, 1:]]), tokens[:, 1:][scored[:, 1:]]
        rows = F.pad(x, (0, 0, 0, -len(x) % 32))  # few shapes, since each new one is compiled
        return F.cross_entropy(F.linear(rows, self.tokens)[: len(x)].float(), wanted, reduction="sum")

    def changes(self) -> Weights:
        """As `sayback.speech.local.convert` reads them. They are views, so writing to them changes the model."""
        found: Weights = {"ending": self.ending}
        for module in self.modules():
            if isinstance(module, Linear | Norm) and isinstance(module.bias, nn.Parameter):
                found |= module.changes()
        return found
