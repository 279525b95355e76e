"""The `embeddings` extra works at any release of its libraries, and when it cannot, the answer still comes.

Downloads go to a server on the loopback interface. Only the fixture `model` asks the real hub, once.
"""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import requests
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

import scenegraph_search as sgs
from scenegraph_search.knowledge import embeddings, encoder
from scenegraph_search.lexicon.vocabulary import vocabulary

FILES = encoder.TOKENIZER, encoder.NETWORK


@pytest.fixture(scope="session")
def model():
    """A folder with the real model. CI must not pass without it."""
    try:
        paths = [try_to_load_from_cache(encoder.MODEL, name) or hf_hub_download(encoder.MODEL, name) for name in FILES]
    except OSError:
        if os.environ.get("CI"):
            raise
        pytest.skip("the model cannot be fetched")
    return Path(paths[0]).parent


def new_command():
    for cached in embeddings._encoder, embeddings._neighbours, embeddings._object_vectors:
        cached.cache_clear()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.answer(self)

    def send(self, body, status=200, length=None):
        self.send_response(status)
        self.send_header("Content-Length", length or len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A machine with empty caches and a vocabulary of four objects, whose hub calls `answer`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        server.answer = busy
        server.closing = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv(embeddings.SETTING)
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda _, name: f"{server.url}/{name}")
        monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(vocabulary(), "objects", ["cheese", "hammer", "sock", "shampoo"])
        new_command()
        yield server
        new_command()
        server.closing.set()
        server.shutdown()


def silent(request):
    request.server.closing.wait(60)


def stalled(request):
    request.send(b"{", length=1000)
    silent(request)


def cut_short(request):
    request.send(b"{", length=1000)


def busy(request):
    request.send(b"", status=503)


def login_page(request):
    request.send(b"<html>Log in to this network</html>")


def serving(folder):
    return lambda request: request.send((folder / request.path[1:]).read_bytes())


def nearest(phrase):
    return [name for name, _ in embeddings.neighbours(phrase)[:1]]


def where_in_a_process(home, endpoint, **settings):
    """The standard error of a whole command, which has to give an answer."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("HF_", embeddings.SETTING))}
    environment |= {"HF_HOME": str(home), "HF_ENDPOINT": endpoint, "no_proxy": "127.0.0.1"} | settings
    command = [sys.executable, "-m", "scenegraph_search", "where", "studio", "zorblat", "--json"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=True)
    assert json.loads(result.stdout)["places"]
    assert "Going on without embeddings" in result.stderr
    return result.stderr


def test_vectors_are_the_mean_of_token_states(model, hub, monkeypatch):
    """The oracle looks whole words up in the model's word list, and neither pads nor uses tokenizers."""
    monkeypatch.setenv(embeddings.SETTING, str(model))
    ids = json.loads((model / encoder.TOKENIZER).read_bytes())["model"]["vocab"]
    session = onnxruntime.InferenceSession(str(model / encoder.NETWORK), providers=["CPUExecutionProvider"])
    phrases = ["Key", "a red cup of tea", "salt " * 500]
    for phrase, vector in zip(phrases, embeddings.embed(phrases), strict=True):
        tokens = np.array([[ids[word] for word in ["[CLS]", *phrase.lower().split()[:62], "[SEP]"]]])
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": 0 * tokens}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        np.testing.assert_allclose(vector, mean / np.linalg.norm(mean), atol=1e-5)
    assert embeddings.embed([]).shape == (0, 384)
    assert np.isfinite(embeddings.embed(["", "k\udcfcche"])).all()
    assert not hub.asked


def test_the_model_is_downloaded_once(model, hub):
    hub.answer = serving(model)
    assert nearest("cheddar cheese") == ["cheese"]
    new_command()
    assert nearest("claw hammer") == ["hammer"]
    assert len(hub.asked) == len(FILES)


def test_a_model_in_the_hubs_own_cache_is_used(model, hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", try_to_load_from_cache)
    assert embeddings.available()
    assert not hub.asked


@pytest.mark.parametrize("answer", [silent, stalled, cut_short, busy, login_page])
def test_a_failed_download_is_one_try_that_later_commands_do_not_repeat(hub, answer, monkeypatch, caplog):
    monkeypatch.setattr(encoder, "PATIENCE", 1)
    hub.answer = answer
    assert embeddings.neighbours("cheddar cheese") == ()
    assert "download failed" in caplog.text
    asked = list(hub.asked)
    assert len(asked) == len(set(asked)) > 0
    new_command()
    assert not embeddings.available()
    assert hub.asked == asked


def test_a_look_up_that_hangs_is_given_up_on(hub, monkeypatch, caplog):
    monkeypatch.setattr(encoder, "PATIENCE", 0.1)
    monkeypatch.setattr(requests, "get", lambda *_, **__: hub.closing.wait(60))
    assert not embeddings.available()
    assert "TimeoutError" in caplog.text


@pytest.mark.parametrize("hours", [2, -2])
def test_a_failed_download_is_tried_again_later(model, hub, tmp_path, hours):
    hub.answer = login_page
    assert not embeddings.available()
    (marker,) = tmp_path.rglob("failed-*")
    then = time.time() - hours * 3600
    os.utime(marker, (then, then))
    hub.answer = serving(model)
    new_command()
    assert embeddings.available()


def test_offline_mode_asks_nothing(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert not embeddings.available()
    assert not hub.asked


def test_a_command_answers_when_the_connection_is_refused(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "ConnectionError" in where_in_a_process(tmp_path, endpoint)
        assert "last download failed" in where_in_a_process(tmp_path, endpoint)


@pytest.mark.parametrize("library", embeddings.LIBRARIES)
def test_a_command_answers_when_a_library_is_broken(hub, tmp_path, library):
    (tmp_path / f"{library}.py").write_text("raise SystemError('built for another numpy')")
    path = os.pathsep.join([str(tmp_path), str(Path(sgs.__file__).parents[1])])
    assert "another numpy" in where_in_a_process(tmp_path, hub.url, PYTHONPATH=path)
    assert not hub.asked


def test_a_library_that_loads_but_cannot_run_is_not_used(model, hub, monkeypatch):
    monkeypatch.setenv(embeddings.SETTING, str(model))
    monkeypatch.delattr(onnxruntime.InferenceSession.__base__, "run")
    assert embeddings.neighbours("cheddar cheese") == ()


@pytest.mark.parametrize("damaged", FILES)
def test_a_damaged_model_is_named_and_not_used(model, hub, tmp_path, caplog, damaged):
    folder = tmp_path / "scenegraph-search" / encoder.MODEL
    (folder / "onnx").mkdir(parents=True)
    for name in FILES:
        if name == damaged:
            (folder / name).write_bytes((model / name).read_bytes()[:5000])
        else:
            (folder / name).symlink_to(model / name)
    assert embeddings.neighbours("cheddar cheese") == ()
    assert str(folder) in caplog.text


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:1000]),
        lambda path: path.write_bytes(path.read_bytes()[:-1000] + bytes(1000)),
        lambda path: np.save(path, np.load(path)[:2]),
        lambda path: np.save(path, np.load(path)[::-1]),
    ],
)
def test_a_damaged_vector_file_is_made_anew(model, hub, tmp_path, monkeypatch, damage):
    monkeypatch.setenv(embeddings.SETTING, str(model))
    expected = embeddings.neighbours("dry shampoo")
    (path,) = tmp_path.rglob("*.npy")
    whole = path.read_bytes()
    damage(path)
    new_command()
    assert embeddings.neighbours("dry shampoo") == expected != ()
    assert path.read_bytes() == whole
