"""Turns texts into vectors that are near when their meanings are: a sentence-transformers BERT, run in NumPy."""

import json
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ....assets.arrays import Array
from ....project.dependencies import MODEL_HUB, SENTENCEPIECE, THREADPOOLS
from ....report.diagnostic import InputError, Place
from .rules import BAD_SEARCH, BY_WORDS

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"  # So that every machine ranks alike.
FILES = _CONFIG, _PIECES, _WEIGHTS = "config.json", "sentencepiece.bpe.model", "model.safetensors"
_LONGEST = 128  # Tokens, as it was trained.
_BATCH = 1024  # Tokens at once.
_FEW = 8  # Tokens, up to which a product for each is quicker than one for all.
_BLOCK = 64  # Rows of weights that stay in the processor's cache.
_START, _END, _UNKNOWN = 0, 2, 3  # XLM-R's ids. Its others are SentencePiece's, plus one.


class Encoder:
    """The weights are mapped, not read. Most are the table of tokens, of which a text touches a few rows."""

    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor
        from threadpoolctl import ThreadpoolController

        config = json.loads((folder / _CONFIG).read_bytes())
        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError("it is no BERT with GELU")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon, self.width = config["layer_norm_eps"], config["hidden_size"]
        self._pieces = SentencePieceProcessor(model_proto=(folder / _PIECES).read_bytes())
        self._weights, self._pools = _mapped(folder / _WEIGHTS), ThreadpoolController()
        if len(self._weights["embeddings.word_embeddings.weight"]) <= len(self._pieces):
            raise ValueError("it has more pieces than embeddings")
        # What it makes of one text tells it from another model, wherever its files are. It also proves them whole.
        self.signature = self.encode(["chair"])[0]
        if not np.isfinite(self.signature).all():
            raise ValueError("its weights are no numbers")

    def tokens(self, text: str) -> list[int]:
        pieces = self._pieces.encode(" ".join(text.split()).encode(errors="replace"))[: _LONGEST - 2]
        return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]

    def encode(self, texts: Sequence[str]) -> Array:
        """A unit vector for each. Texts of one length go together, so none is padded."""
        tokens, by_length = list(map(self.tokens, texts)), defaultdict[int, list[int]](list)
        for row, each in enumerate(tokens):
            by_length[len(each)].append(row)
        vectors = np.empty((len(texts), self.width), np.float32)
        for length, rows in by_length.items():
            for start in range(0, len(rows), _BATCH // length):
                batch = rows[start : start + _BATCH // length]
                with self._pools.limit(limits=1):  # On a busy machine, threads wait for each other at every product.
                    vectors[batch] = self._forward(np.array([tokens[row] for row in batch])).mean(axis=1)
        return unit(vectors)

    def _forward(self, tokens: Array) -> Array:
        """Devlin et al., 2018, arXiv:1810.04805."""
        count, length = tokens.shape
        word, position, kind = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        states = self._normed("embeddings", (word[tokens] + position[:length] + kind[0]).reshape(-1, self.width))
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            query, key, value = (
                self._dense(f"{layer}.attention.self.{name}", states)
                .reshape(count, length, self._heads, -1)
                .swapaxes(1, 2)
                for name in ("query", "key", "value")
            )
            attention = _softmax(query @ key.swapaxes(2, 3) / math.sqrt(query.shape[-1]))
            mixed = (attention @ value).swapaxes(1, 2).reshape(states.shape)
            states = self._added(f"{layer}.attention.output", mixed, states)
            states = self._added(f"{layer}.output", _gelu(self._dense(f"{layer}.intermediate.dense", states)), states)
        return states.reshape(count, length, -1)

    def _dense(self, name: str, values: Array) -> Array:
        weights, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        if len(values) > _FEW or len(weights) % _BLOCK:
            return (weights @ values.T).T + bias
        # BLAS repacks a matrix before it multiplies it by another, which for a query costs more than the product.
        products = weights.reshape(-1, 1, _BLOCK, weights.shape[1]) @ np.ascontiguousarray(values)[:, :, None]
        return products.swapaxes(0, 1).reshape(len(values), -1) + bias

    def _added(self, name: str, values: Array, residual: Array) -> Array:
        return self._normed(name, self._dense(f"{name}.dense", values) + residual)

    def _normed(self, name: str, values: Array) -> Array:
        values = values - values.mean(axis=1, keepdims=True)
        values /= np.sqrt((values * values).mean(axis=1, keepdims=True) + self._epsilon)
        return values * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def _softmax(values: Array) -> Array:
    powers = np.exp(values - values.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _gelu(values: Array) -> Array:
    """The tanh form, arXiv:1606.08415, which is within 0.0005 and spares the import of SciPy."""
    return 0.5 * values * (1 + np.tanh(values * (0.7978845608 + 0.0356774081 * values * values)))


def _mapped(path: Path) -> dict[str, Array]:
    """The safetensors library would copy each tensor. The format is a length, a header in JSON, and the data."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    if start > min(len(data), 1 << 24):
        raise ValueError(f"{path.name} is no safetensors file")
    tensors = {}
    for name, tensor in json.loads(data[8:start].tobytes()).items():
        if tensor.get("dtype") == "F32":
            low, high = tensor["data_offsets"]
            tensors[name] = data[start + low : start + high].view("<f4").reshape(tensor["shape"])
    return tensors


def chosen_encoder() -> Encoder:
    """Raises `InputError`, with `BY_WORDS` if the search can go on without one."""
    if (chosen := os.getenv("ME_SEARCH_MODEL")) == "none":
        raise BY_WORDS.error(None, "searched by words alone, because ME_SEARCH_MODEL is `none`")
    purpose = "a search by meaning" if chosen else "searched by words alone: a search by meaning"
    for dependency in [SENTENCEPIECE, THREADPOOLS] if chosen else [SENTENCEPIECE, THREADPOOLS, MODEL_HUB]:
        dependency.require(purpose, BAD_SEARCH if chosen else BY_WORDS)
    return _encoder_in(Path(chosen).absolute() if chosen else _downloaded())


def _downloaded() -> Path:
    """The hub is asked only for a file that the cache lacks, since the revision cannot change."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    try:
        if not all(isinstance(try_to_load_from_cache(MODEL, name, revision=REVISION), str) for name in FILES):
            # With no network, a download would retry for half a minute. This asks once.
            get_hf_file_metadata(hf_hub_url(MODEL, _CONFIG, revision=REVISION))
        paths = [hf_hub_download(MODEL, name, revision=REVISION) for name in FILES]
    except Exception as error:  # The client's own, its HTTP library's, and the disk's.
        why = str(error).partition("\n")[0] or type(error).__name__
        message = f"searched by words alone, because {MODEL} could not be downloaded: {why}"
        advice = "Set ME_SEARCH_MODEL to a folder that holds the model, or to `none`."
        raise InputError(BY_WORDS.at(None, message, help=advice, severity="warning")) from None
    return Path(paths[0]).parent


@lru_cache(1)
def _encoder_in(folder: Path) -> Encoder:
    try:
        return Encoder(folder)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        why = f"it lacks {error}" if isinstance(error, KeyError) else error
        advice = f"It must hold {', '.join(FILES)} of {MODEL}, in 32-bit floats."
        raise BAD_SEARCH.error(Place(str(folder)), f"cannot load the model in {folder}: {why}", help=advice) from None
