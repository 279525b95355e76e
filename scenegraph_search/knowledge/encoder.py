"""The MiniLM sentence encoder: finding its files, fetching them once, and running it on onnxruntime."""

import hashlib
import json
import math
import os
import time
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..errors import Error
from ..files import write_atomically
from ..progress import track

if TYPE_CHECKING:
    import requests

MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
NETWORK = "onnx/model.onnx"
DIMENSIONS = 384
MAX_TOKENS = 64
PATIENCE = 4.0  # seconds of silence after which the hub counts as out of reach
RETRY_AFTER = 3600  # seconds for which a failed download is not tried again
CHUNK = 2**20  # bytes


class Encoder:
    """Turns phrases into unit vectors. It is made from the contents of the model's two files."""

    def __init__(self, tokenizer: bytes, network: bytes) -> None:
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer

        # tokenizers 0.x and 1.x have different calls for these settings, but read the same file.
        settings = json.loads(tokenizer)
        settings["truncation"] = {"max_length": MAX_TOKENS, "strategy": "LongestFirst", "stride": 0}
        settings["padding"] = {
            "strategy": "BatchLongest",
            "direction": "Right",
            "pad_id": 0,
            "pad_type_id": 0,
            "pad_token": "[PAD]",
        }
        self._tokenizer = Tokenizer.from_str(json.dumps(settings))
        if hasattr(self._tokenizer, "compile"):  # from 1.0 on, only a compiled tokenizer encodes
            self._tokenizer = self._tokenizer.compile()
        self._session = InferenceSession(network, providers=["CPUExecutionProvider"])

        # A library or a file that loads and then does not work must fail here, where an answer is still possible.
        trial = self.encode(["mug", "a cup of tea"])
        if trial.shape != (2, DIMENSIONS) or not np.isfinite(trial).all():
            raise Error(f"It does not give {DIMENSIONS} numbers for a phrase.")

    def encode(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """The mean of each phrase's token states, scaled to unit length."""
        texts = [phrase.encode(errors="replace").decode() for phrase in phrases]  # tokenizers refuses lone surrogates
        encodings = self._tokenizer.encode_batch(texts)
        ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, inputs)[0]
        pooled = (states * mask[..., None]).sum(axis=1).astype(np.float32)
        return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True))


def cache_folder() -> Path:
    """Our folder in Hugging Face's cache."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "scenegraph-search")


def load(folder: str | None = None) -> Encoder:
    """The encoder in `folder`, or else a cached one, or else a downloaded one."""
    # A broken library shows now, before 90 MB are fetched for it.
    import onnxruntime  # noqa: F401
    import tokenizers  # noqa: F401

    found = Path(folder).expanduser() if folder else _cached()
    if found is None:
        return _download()
    try:
        return Encoder((found / TOKENIZER).read_bytes(), (found / NETWORK).read_bytes())
    except Exception as error:
        advice = "" if folder else " If its files are damaged, delete that folder, and they are fetched anew."
        raise Error(f"The model in {found} does not work ({error}).{advice}") from error


def _cached() -> Path | None:
    """A folder with both files: our own download, or one by Hugging Face's tools."""
    from huggingface_hub import try_to_load_from_cache

    folders = [cache_folder() / MODEL]
    if isinstance(tokenizer := try_to_load_from_cache(MODEL, TOKENIZER), str):
        folders.append(Path(tokenizer).parent)
    for folder in folders:
        if (folder / TOKENIZER).is_file() and (folder / NETWORK).is_file():
            return folder
    return None


def _download() -> Encoder:
    """Make one try, and keep the files if they work. A failure leaves a marker, which spares later commands the wait.

    `hf_hub_download` is not used, since it goes on trying for minutes and has no setting against that.
    """
    from huggingface_hub import constants, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise Error("It is not cached, and HF_HUB_OFFLINE is set.")
    endpoint = hashlib.sha256(constants.ENDPOINT.encode()).hexdigest()[:16]
    marker = cache_folder() / f"failed-{endpoint}"
    retry = f"The next try is within an hour, or once {marker} is deleted."
    if marker.exists() and abs(time.time() - marker.stat().st_mtime) < RETRY_AFTER:  # a robot's clock may jump back
        raise Error(f"Its last download failed. {retry}")

    folder = cache_folder() / MODEL
    (folder / NETWORK).parent.mkdir(parents=True, exist_ok=True)
    if not os.access(cache_folder(), os.W_OK):
        raise Error(f"It could not be kept, since {cache_folder()} is read-only.")
    try:
        tokenizer = _fetch(hf_hub_url(MODEL, TOKENIZER))
        network = _fetch(hf_hub_url(MODEL, NETWORK))
        encoder = Encoder(tokenizer, network)
        write_atomically(folder / TOKENIZER, tokenizer)
        write_atomically(folder / NETWORK, network)
    except Exception as error:
        marker.touch()
        raise Error(f"Its download failed ({type(error).__name__}). {retry}") from error
    return encoder


def _fetch(url: str) -> bytes:
    with _connect(url) as response:
        response.raise_for_status()
        chunks = math.ceil(int(response.headers.get("Content-Length", 0)) / CHUNK)
        return b"".join(track(response.iter_content(CHUNK), f"Downloading {MODEL}", chunks, show=chunks > 1))


def _connect(url: str) -> "requests.Response":
    """The start of a reply. A thread waits for it, since `timeout` holds for each address, and not for the look-up."""
    import requests
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    reply: Future[requests.Response] = Future()

    def ask() -> None:
        try:
            reply.set_result(requests.get(url, headers=build_hf_headers(), stream=True, timeout=PATIENCE))
        except Exception as error:
            reply.set_exception(error)

    Thread(target=ask, daemon=True).start()  # an executor's thread would hold up the exit
    return reply.result(timeout=PATIENCE)
