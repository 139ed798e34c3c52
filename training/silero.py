"""Rewrites Silero VAD with matrix products in place of convolutions, so that a batch of calls shares its weights.

python -m training.silero SILERO_VAD_16K.onnx src/sayback/speech/local/assets/silero_vad.onnx
"""

import argparse
from pathlib import Path

import numpy as np
import onnx

from sayback.audio import FRAME
from sayback.speech.local.graphs import Graph
from sayback.speech.local.vad import CONTEXT

WINDOW, HOP, STEPS = 256, 128, 4


def magnitudes(graph: Graph, audio: str, basis: np.ndarray) -> str:
    samples = np.pad(np.arange(CONTEXT + FRAME), (0, CONTEXT), "reflect")
    windows = graph.op("Gather", audio, samples[HOP * np.arange(STEPS)[:, None] + np.arange(WINDOW)], axis=1)
    parts = graph.op("MatMul", windows, basis[:, 0].T)
    return graph.op("ReduceL2", graph.op("Reshape", parts, [0, STEPS, 2, -1]), [2], keepdims=0)


def convolution(graph: Graph, x: str, weight: np.ndarray, bias: np.ndarray, steps: int, stride: int) -> str:
    """Three taps over `steps` rows. Taps that only ever meet the padding are left out."""
    rows = np.arange(0, steps, stride)[:, None] + np.arange(-1, 2)
    used = ((rows >= 0) & (rows < steps)).any(axis=0)
    outputs, inputs, _ = weight.shape
    if len(rows) > 1:
        padded = graph.op("Pad", graph.op("Reshape", x, [-1, steps, inputs]), [0, 1, 0, 0, 1, 0])
        x = graph.op("Gather", padded, rows + 1, axis=1)
    matrix = weight[..., used].T.reshape(-1, outputs)
    return graph.op("Relu", graph.op("Gemm", graph.op("Reshape", x, [-1, len(matrix)]), matrix, bias))


def rewrite(original: Path, rewritten: Path) -> None:
    weights = {each.name: onnx.numpy_helper.to_array(each) for each in onnx.load(original).graph.initializer}
    graph = Graph(weights, heads=1)
    x = magnitudes(graph, graph.input("audio"), weights["model.stft.forward_basis_buffer"])
    for layer, (steps, stride) in enumerate(((4, 1), (4, 2), (2, 2), (1, 1))):
        weight, bias = (weights[f"model.encoder.{layer}.reparam_conv.{part}"] for part in ("weight", "bias"))
        x = convolution(graph, x, weight, bias, steps, stride)

    def gates(name: str) -> np.ndarray:
        """ONNX orders an LSTM's gates in another way than torch."""
        return np.concatenate([np.split(weights[f"model.decoder.rnn.{name}"], 4)[n] for n in (0, 3, 1, 2)])[
            None
        ]

    bias = np.hstack([gates("bias_ih"), gates("bias_hh")])
    step, before = graph.op("Unsqueeze", x, [0]), map(graph.input, ("hidden", "cell"))
    _, hidden, cell = graph.ops(
        3, "LSTM", step, gates("weight_ih"), gates("weight_hh"), bias, "", *before, hidden_size=128
    )
    weight, bias = (weights[f"model.decoder.decoder.2.{part}"] for part in ("weight", "bias"))
    odds = graph.op("Add", graph.op("MatMul", graph.op("Relu", hidden), weight[0]), bias)
    graph.save(rewritten, [graph.op("Sigmoid", odds), hidden, cell])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", type=Path)
    parser.add_argument("rewritten", type=Path)
    rewrite(**vars(parser.parse_args()))
