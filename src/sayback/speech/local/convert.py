"""Turns Whisper's published weights, and Sayback's changes to them, into ONNX models, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from sayback.fields.numbers import NAMES
from sayback.speech.local.graphs import Graph
from sayback.words import plain

Weights = dict[str, Any]


def convert_whisper(weights: Path, config: Path, tokenizer: Path, adapter: Path | None, folder: Path) -> None:
    sizes = json.loads(config.read_text(encoding="utf-8"))
    tensors = {name.removeprefix("model."): tensor for name, tensor in load_file(weights).items()}
    if adapter:
        _adapt(tensors, {name: tensor.astype(np.float32) for name, tensor in load_file(adapter).items()})
        np.save(folder / "ending.npy", tensors["ending"])
    tokens = Tokenizer.from_file(str(tokenizer)).compile()
    written = _english(tokens, sizes)
    heads, layers = sizes["decoder_attention_heads"], range(sizes["decoder_layers"])
    _encoder(Graph(tensors, heads), tensors, range(sizes["encoder_layers"]), folder / "encoder.onnx")
    _memory(Graph(tensors, heads), layers, folder / "memory.onnx")
    _decoder(
        Graph(tensors, heads),
        tensors["decoder.embed_tokens.weight"][written],
        layers,
        folder / "decoder.onnx",
    )
    np.save(folder / "written.npy", written)
    np.save(folder / "senses.npy", _senses([tokens.decode([int(token)]) for token in written[:-1]]))
    np.save(folder / "tokens.npy", tensors["decoder.embed_tokens.weight"].astype(np.float16))
    np.save(folder / "places.npy", tensors["decoder.embed_positions.weight"])
    shutil.copyfile(tokenizer, folder / "tokenizer.json")


def _adapt(tensors: Weights, changes: Weights) -> None:
    """A layer's `up` times its `down` is added to its weight. Any other change replaces a tensor."""
    for name, tensor in changes.items():
        layer, _, part = name.rpartition(".")
        if part == "up":
            tensors[f"{layer}.weight"] = tensors[f"{layer}.weight"] + np.tensordot(
                tensor, changes[f"{layer}.down"], 1
            )
        elif part != "down":
            tensors[name] = tensor


def _english(tokens: Any, sizes: dict[str, Any]) -> Any:
    """The tokens that the decoder may write, with the end last. A name keeps its accents."""

    def is_english(text: str) -> bool:
        return text.isascii() or (len(text.strip()) <= 2 and max(text) < "\u0180")

    end, barred = sizes["eos_token_id"], set(sizes["suppress_tokens"])
    return np.array([*(n for n in range(end) if n not in barred and is_english(tokens.decode([n]))), end])


def _senses(texts: list[str]) -> Any:
    """A number for each token, and for the end. " Five" shares one with "5", and all punctuation has 0."""
    numerals = {name: str(value) for value, name in NAMES.items()}
    senses = [numerals.get(plain(text), plain(text)) for text in texts]
    return np.unique([*senses, "<end>"], return_inverse=True)[1]


def _encoder(graph: Graph, tensors: Weights, layers: range, path: Path) -> None:
    x = graph.convolution(graph.convolution(graph.input("mel"), "encoder.conv1", 1), "encoder.conv2", 2)
    x = graph.op("Transpose", graph.op("Squeeze", x, [0]), perm=[1, 0])
    places = graph.op("Slice", tensors["encoder.embed_positions.weight"], [0], graph.op("Shape", x, end=1))
    x = graph.op("Add", x, places)
    for layer in (f"encoder.layers.{index}" for index in layers):
        normed, name = graph.norm(x, f"{layer}.self_attn_layer_norm"), f"{layer}.self_attn"
        x = graph.op("Add", x, graph.attention(normed, name, *graph.keys_and_values(normed, name)))
        x = graph.feed_forward(x, layer)
    graph.save(path, [graph.norm(x, "encoder.layer_norm")])


def _memory(graph: Graph, layers: range, path: Path) -> None:
    """The keys and values by which each layer of the decoder attends to the sound."""
    features = graph.input("features")
    pairs = (graph.keys_and_values(features, f"decoder.layers.{index}.encoder_attn") for index in layers)
    graph.save(path, [name for pair in pairs for name in pair])


def _decoder(graph: Graph, words: Any, layers: range, path: Path) -> None:
    """From the newest tokens to the log chances of what follows each `chosen` one, and the keys and values so far."""
    x, mask, pasts = graph.input("tokens"), graph.input("mask"), []
    for index in layers:
        layer = f"decoder.layers.{index}"
        normed = graph.norm(x, f"{layer}.self_attn_layer_norm")
        keys, values = graph.keys_and_values(normed, f"{layer}.self_attn")
        keys = graph.op("Concat", graph.input(f"past{2 * index}"), keys, axis=2)
        values = graph.op("Concat", graph.input(f"past{2 * index + 1}"), values, axis=1)
        x = graph.op("Add", x, graph.attention(normed, f"{layer}.self_attn", keys, values, mask))
        normed = graph.norm(x, f"{layer}.encoder_attn_layer_norm")
        sound = graph.input(f"sound{2 * index}"), graph.input(f"sound{2 * index + 1}")
        x = graph.feed_forward(
            graph.op("Add", x, graph.attention(normed, f"{layer}.encoder_attn", *sound)), layer
        )
        pasts += [keys, values]
    last = graph.norm(graph.op("MatMul", graph.input("chosen"), x), "decoder.layer_norm")
    graph.save(path, [graph.op("LogSoftmax", graph.product(last, words)), *pasts])
