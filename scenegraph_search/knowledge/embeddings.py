"""Words that are near in meaning, by MiniLM on onnxruntime: the `embeddings` extra."""

import hashlib
import io
import logging
import os
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Error
from ..files import write_atomically
from ..progress import track
from .vocabulary import vocabulary

MODEL = "Xenova/all-MiniLM-L6-v2"
SETTING = "SCENEGRAPH_SEARCH_EMBEDDINGS"  # "off", or a folder that holds the model
NEIGHBOURS = 5
MIN_COSINE = 0.5  # below this, nonsense finds neighbours as readily as real words do
SHARPNESS = 15  # a neighbour's share falls by e for each 1/15 of cosine
BATCH, MAX_TOKENS = 128, 64


def available() -> bool:
    """Whether the extra is installed and switched on, and its model is at hand."""
    return os.environ.get(SETTING, "").lower() != "off" and _model() is not None


def embed(phrases: Sequence[str]) -> NDArray[np.float32]:
    """(phrases, 384) unit vectors. Call only if `available()`."""
    tokenizer, session = _model()
    vectors = []
    for start in track(range(0, len(phrases), BATCH), "Embedding words", show=len(phrases) > 8 * BATCH):
        tokens = tokenizer.encode_batch(list(phrases[start : start + BATCH]))
        ids, mask = np.array([t.ids for t in tokens]), np.array([t.attention_mask for t in tokens])
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        vectors.append((states * mask[..., None]).sum(axis=1))
    pooled = np.concatenate(vectors).astype(np.float32)
    return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True))


def neighbours(phrase: str) -> tuple[tuple[str, float], ...]:
    """The types of object nearest to a phrase, with shares that sum to 1; none if nothing is near."""
    return _neighbours(phrase) if available() else ()


@lru_cache(maxsize=4096)
def _neighbours(phrase: str) -> tuple[tuple[str, float], ...]:
    cosines = _object_vectors() @ embed([phrase])[0]
    nearest = [i for i in np.argsort(-cosines)[:NEIGHBOURS] if cosines[i] >= MIN_COSINE]
    weights = np.exp(SHARPNESS * cosines[nearest].astype(float))
    return tuple((vocabulary().objects[i], float(w / weights.sum())) for i, w in zip(nearest, weights))


@cache
def _model() -> Any:
    if not all(map(find_spec, ["onnxruntime", "tokenizers", "huggingface_hub"])):
        return None
    import onnxruntime
    from tokenizers import Padding, Tokenizer, Truncation

    try:
        tokenizer = Tokenizer.from_file(_file("tokenizer.json"))
        session = onnxruntime.InferenceSession(_file("onnx/model.onnx"), providers=["CPUExecutionProvider"])
    except Exception as error:  # each of the three libraries has errors of its own, and an answer is still possible
        logging.getLogger(__name__).warning("Going on without embeddings, as %s did not load: %s", MODEL, error)
        return None
    tokenizer.padding, tokenizer.truncation = Padding(), Truncation(MAX_TOKENS)
    return tokenizer.compile(), session


def _file(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if folder := os.environ.get(SETTING):
        return str(Path(folder, name))
    cached = try_to_load_from_cache(MODEL, name)  # so that only the first use needs a network
    return cached if isinstance(cached, str) else hf_hub_download(MODEL, name)


@cache
def _object_vectors() -> NDArray[np.float32]:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    names = vocabulary().objects
    digest = hashlib.sha256("\n".join([MODEL, os.environ.get(SETTING, ""), *names]).encode()).hexdigest()[:16]
    path = Path(HF_ASSETS_CACHE, "scenegraph-search", f"{digest}.npy")
    if path.exists():
        return np.asarray(np.load(path))
    np.save(buffer := io.BytesIO(), vectors := embed(names))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, buffer.getvalue())
    except (OSError, Error):
        pass  # a read-only home costs time, not the answer
    return vectors
