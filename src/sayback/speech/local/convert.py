"""Turns Whisper's published weights into a CTranslate2 int8 model, without torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import StorageView
from ctranslate2.models import Whisper
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from sayback.speech.local.mel import log_mel

ENDING_FRAMES = 100


def convert_whisper(weights: Path, config: Path, tokenizer: Path, folder: Path) -> None:
    sizes = json.loads(config.read_text(encoding="utf-8"))
    spec = WhisperSpec(
        sizes["encoder_layers"],
        sizes["encoder_attention_heads"],
        sizes["decoder_layers"],
        sizes["decoder_attention_heads"],
    )
    source = _Weights(load_file(weights))
    source.fill_encoder(spec.encoder)
    source.fill_decoder(spec.decoder)
    tokens = Tokenizer.from_file(str(tokenizer)).compile()
    spec.register_vocabulary([tokens.id_to_token(i) or f"<|{i}|>" for i in range(sizes["vocab_size"])])
    spec.config.suppress_ids = sizes["suppress_tokens"]
    spec.config.suppress_ids_begin = sizes["begin_suppress_tokens"]
    spec.register_file(str(tokenizer), "tokenizer.json")
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    silence = StorageView.from_array(log_mel(np.zeros(0, np.float32), 3000)[None])
    encoded = Whisper(str(folder), compute_type="int8", intra_threads=1).encode(silence)
    np.save(folder / "ending.npy", np.array(encoded)[0, -ENDING_FRAMES:])


class _Weights:
    def __init__(self, tensors: dict[str, Any]) -> None:
        self._tensors = {name.removeprefix("model."): tensor for name, tensor in tensors.items()}

    def fill_encoder(self, encoder: Any) -> None:
        self._linear(encoder.conv1, "encoder.conv1")
        self._linear(encoder.conv2, "encoder.conv2")
        self._stack(encoder, "encoder")

    def fill_decoder(self, decoder: Any) -> None:
        decoder.embeddings.weight = decoder.projection.weight = self._tensors["decoder.embed_tokens.weight"]
        self._stack(decoder, "decoder")
        for index, layer in enumerate(decoder.layer):
            name = f"decoder.layers.{index}.encoder_attn"
            self._norm(layer.attention.layer_norm, f"{name}_layer_norm")
            self._linear(layer.attention.linear[0], f"{name}.q_proj")
            self._linear(layer.attention.linear[1], f"{name}.k_proj", f"{name}.v_proj")
            self._linear(layer.attention.linear[2], f"{name}.out_proj")

    def _stack(self, stack: Any, side: str) -> None:
        stack.position_encodings.encodings = self._tensors[f"{side}.embed_positions.weight"]
        self._norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            self._norm(layer.self_attention.layer_norm, f"{name}.self_attn_layer_norm")
            self._linear(layer.self_attention.linear[0], *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
            self._linear(layer.self_attention.linear[1], f"{name}.self_attn.out_proj")
            self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            self._linear(layer.ffn.linear_0, f"{name}.fc1")
            self._linear(layer.ffn.linear_1, f"{name}.fc2")

    def _linear(self, spec: Any, *names: str) -> None:
        """Fuse the named layers into one. Whisper's key projections have no bias."""
        weights = [self._tensors[f"{name}.weight"] for name in names]
        no_bias = np.zeros(len(weights[0]), np.float32)
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([self._tensors.get(f"{name}.bias", no_bias) for name in names])

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma = self._tensors[f"{name}.weight"]
        spec.beta = self._tensors[f"{name}.bias"]
