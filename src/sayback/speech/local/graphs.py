"""Whisper's layers as ONNX graphs, with each weight in a byte."""

from collections.abc import Mapping, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save

LARGEST = 63
"""Of a weight. AVX2 adds two products in 16 bits, which a larger one could overflow."""
ONE, TINY, MIDDLE = np.float32(1), np.float32(1e-12), np.uint8(128)


class Graph:
    """Each method adds nodes, and returns the name of their result. Frames or tokens come first in a tensor."""

    def __init__(self, weights: Mapping[str, Any], heads: int) -> None:
        self._weights, self._heads = weights, heads
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[str] = []
        self._rounded: dict[str, tuple[str, str]] = {}
        self._names = map(str, count())

    def input(self, name: str) -> str:
        self._inputs.append(name)
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.ops(1, kind, *inputs, **attributes)[0]

    def ops(self, outputs: int, kind: str, *inputs: Any, **attributes: Any) -> list[str]:
        """An input that is not a name is a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [*islice(self._names, outputs)]
        self._nodes.append(helper.make_node(kind, names, results, **attributes))
        return results

    def product(self, x: str, weight: Any) -> str:
        """In whole numbers, with a scale for each row of `x` and for each output."""
        if x not in self._rounded:
            peaks = self.op("ReduceMax", self.op("Abs", x), [1])
            steps = self.op("Max", self.op("Div", peaks, np.float32(127)), TINY)
            self._rounded[x] = self.op("QuantizeLinear", self.op("Div", x, steps), ONE, MIDDLE), steps
        rows, steps = self._rounded[x]
        scales = np.maximum(np.abs(weight).max(axis=1) / LARGEST, TINY)
        columns = np.rint(weight.T / scales).astype(np.int8)
        whole = self.op("MatMulIntegerToFloat", rows, columns, ONE, scales, MIDDLE, domain="com.microsoft")
        return self.op("Mul", whole, steps)

    def linear(self, x: str, name: str) -> str:
        x, bias = self.product(x, self._weights[f"{name}.weight"]), self._weights.get(f"{name}.bias")
        return x if bias is None else self.op("Add", x, bias)

    def convolution(self, x: str, name: str, stride: int) -> str:
        weight, bias = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return self.op("Gelu", self.op("Conv", x, weight, bias, pads=[1, 1], strides=[stride]))

    def norm(self, x: str, name: str) -> str:
        return self.op(
            "LayerNormalization", x, *(self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        )

    def keys_and_values(self, x: str, name: str) -> tuple[str, str]:
        return self._by_head(x, f"{name}.k_proj", [1, 2, 0]), self._by_head(x, f"{name}.v_proj", [1, 0, 2])

    def attention(self, x: str, name: str, keys: str, values: str, mask: str | None = None) -> str:
        size = len(self._weights[f"{name}.q_proj.weight"]) // self._heads
        queries = self.op("Mul", self._by_head(x, f"{name}.q_proj", [1, 0, 2]), np.float32(size**-0.5))
        scores = self.op("MatMul", queries, keys)
        mixed = self.op(
            "MatMul", self.op("Softmax", self.op("Add", scores, mask) if mask else scores), values
        )
        joined = self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), [0, -1])
        return self.linear(joined, f"{name}.out_proj")

    def feed_forward(self, x: str, layer: str) -> str:
        wide = self.op("Gelu", self.linear(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self.op("Add", x, self.linear(wide, f"{layer}.fc2"))

    def save(self, path: Path, outputs: Sequence[str]) -> None:
        def described(names: Sequence[str]) -> list[Any]:
            return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

        graph = helper.make_graph(
            self._nodes, path.stem, described(self._inputs), described(outputs), self._constants
        )
        sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        save(helper.make_model(graph, opset_imports=sets, ir_version=9), path)

    def _by_head(self, x: str, name: str, order: list[int]) -> str:
        return self.op(
            "Transpose", self.op("Reshape", self.linear(x, name), [0, self._heads, -1]), perm=order
        )

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), name := next(self._names)))
        return name
