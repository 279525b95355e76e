"""Words that are near in meaning, by MiniLM on onnxruntime: the `embeddings` extra."""

import hashlib
import io
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, MissingExtraError
from ..files import write_atomically
from ..lexicon.vocabulary import vocabulary, word_cache
from ..progress import track

if TYPE_CHECKING:
    from .encoder import Encoder

SETTING = "SCENEGRAPH_SEARCH_EMBEDDINGS"  # "off", or a folder that holds the model
LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
NEIGHBOURS = 5
MIN_COSINE = 0.5  # below this, nonsense finds neighbours as readily as real words do
SHARPNESS = 15  # a neighbour's share falls by e for each 1/15 of cosine
BATCH = 128
ROUNDING = 1e-3  # vectors from other hardware or other releases of onnxruntime differ by less


def available() -> bool:
    """Whether the extra is installed and switched on, and its model works."""
    return os.environ.get(SETTING, "").lower() != "off" and _encoder() is not None


def embed(phrases: Sequence[str]) -> NDArray[np.float32]:
    """(phrases, 384) unit vectors. Call only if `available()`."""
    from .encoder import DIMENSIONS

    encoder = _encoder()
    if encoder is None:
        raise MissingExtraError("embeddings")
    vectors = np.empty((len(phrases), DIMENSIONS), dtype=np.float32)
    for start in track(range(0, len(phrases), BATCH), "Embedding words", show=len(phrases) > 8 * BATCH):
        vectors[start : start + BATCH] = encoder.encode(phrases[start : start + BATCH])
    return vectors


def neighbours(phrase: str) -> tuple[tuple[str, float], ...]:
    """The types of object nearest to a phrase, with shares that sum to 1; none if nothing is near."""
    return _neighbours(phrase) if available() else ()


@word_cache
def _neighbours(phrase: str) -> tuple[tuple[str, float], ...]:
    cosines = _object_vectors() @ embed([phrase])[0]
    nearest = [i for i in np.argsort(-cosines)[:NEIGHBOURS] if cosines[i] >= MIN_COSINE]
    weights = np.exp(SHARPNESS * cosines[nearest].astype(float))
    shares = (weights / weights.sum()).tolist()
    return tuple((vocabulary().objects[number], share) for number, share in zip(nearest, shares))


@cache
def _encoder() -> "Encoder | None":
    if not all(map(find_spec, LIBRARIES)):
        return None
    from .encoder import MODEL, load

    try:
        return load(os.environ.get(SETTING))
    except Exception as error:  # each library has errors of its own, and an answer is still possible
        logging.getLogger(__name__).warning("Going on without embeddings, as %s did not load: %s", MODEL, error)
        return None


@word_cache
def _object_vectors() -> NDArray[np.float32]:
    """A vector for each type of object. They take seconds to compute, so a file keeps them."""
    from .encoder import MODEL, cache_folder

    names = vocabulary().objects
    digest = hashlib.sha256("\n".join([MODEL, os.environ.get(SETTING, ""), *names]).encode()).hexdigest()[:16]
    path = cache_folder() / f"{digest}.npy"
    with suppress(Exception):  # a damaged file raises errors of many types
        return _read_vectors(path, names)
    vectors = embed(names)
    buffer = io.BytesIO()
    np.save(buffer, vectors)
    with suppress(OSError, Error):  # a read-only home costs time, not the answer
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, buffer.getvalue())
    return vectors


def _read_vectors(path: Path, names: Sequence[str]) -> NDArray[np.float32]:
    vectors: NDArray[np.float32] = np.load(path)
    whole = len(vectors) == len(names) and np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=ROUNDING)
    if not (whole and np.allclose(vectors[0], embed(names[:1])[0], atol=ROUNDING)):
        raise ValueError("The vectors are damaged, or come from another model.")
    return vectors
