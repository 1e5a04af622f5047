"""Search by meaning. Only the tests that ask for `real` need the published model. The others make a tiny one."""

import io
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceTrainer

from magicengine.authoring.vault.search import index
from magicengine.authoring.vault.search.encoder import FILES, MODEL, REVISION, Encoder, chosen_encoder
from support.vaults import found, record

WIDTH = 8


def tiny_model(folder, seed=0):
    """With no layers, so a text is the mean of its tokens."""
    folder.mkdir()
    texts, pieces = iter(["a chair.", "a table.", "a lamp."]), io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=texts, model_writer=pieces, model_type="char", minloglevel=2, num_threads=1
    )
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 0, "num_attention_heads": 1}
    shapes = {f"{name}_embeddings.weight": (128, WIDTH) for name in ("word", "position", "token_type")}
    header, data, random = {}, b"", np.random.default_rng(seed)
    for name, shape in (shapes | {"LayerNorm.weight": (WIDTH,), "LayerNorm.bias": (WIDTH,)}).items():
        start, data = len(data), data + random.random(shape, np.float32).tobytes()
        header[f"embeddings.{name}"] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}
    head = json.dumps(header).encode()
    (folder / "config.json").write_text(json.dumps(config | {"hidden_size": WIDTH, "layer_norm_eps": 1e-12}))
    (folder / "sentencepiece.bpe.model").write_bytes(pieces.getvalue())
    (folder / "model.safetensors").write_bytes(len(head).to_bytes(8, "little") + head + data)
    return str(folder)


@pytest.fixture
def real(monkeypatch):
    is_required = bool(os.getenv("ME_REQUIRE_MODEL"))
    try:
        for name in FILES:
            hf_hub_download(MODEL, name, revision=REVISION, local_files_only=not is_required)
    except OSError:
        (pytest.fail if is_required else pytest.skip)(f"needs {MODEL}, which ME_REQUIRE_MODEL=1 downloads")
    monkeypatch.delenv("ME_SEARCH_MODEL")


def test_the_vectors_are_those_of_pytorch(real):
    """The figures are from transformers' `BertModel`, and the tokens from the model's own tokenizer.json."""
    encoder = chosen_encoder()
    assert [encoder.tokens(text) for text in ("sofa", "沙发")] == [[0, 60228, 2], [0, 6, 13138, 3954, 2]]
    vectors = encoder.encode(["sofa", "沙发", "A stone well with a windlass and a bucket.", "bed", "long " * 200])
    expected = [[0.0754, -0.089, -0.0177, 0.0222], [0.0724, -0.081, -0.0119, 0.0186], [-0.031, 0.1063, 0.0577, 0.0339]]
    assert vectors[:3, :4] == pytest.approx(np.array(expected), abs=4e-4)


def test_a_synonym_or_another_language_finds_it(real, studio):
    for name in ("couch", "fridge_A", "rug_rectangle_A", "lamp_standing", "双人床"):
        record(studio, name)
    wanted = {
        "sofa": "couch",
        "沙发": "couch",
        "refrigerator": "fridge_A",
        "carpet": "rug_rectangle_A",
        "bed": "双人床",
    }
    assert {words: found(studio, words)[0] for words in wanted} == wanted
    assert found(studio, "quarterly tax return") == found(studio, "sofa", "--by-words") == []


def test_a_vector_is_made_once_for_each_model_and_outlasts_an_interruption(studio, tmp_path, monkeypatch):
    def search():
        asked.clear()
        monkeypatch.setattr(index, "_last", None)
        assert studio.me("vault", "search", "seat").faults == []
        return [text for text in asked if text.startswith("a ")]

    def encode(self, texts, encode=Encoder.encode):
        if texts == stop_at:
            raise KeyboardInterrupt
        asked.extend(texts)
        return encode(self, texts)

    asked, stop_at = [], ["a table."]
    monkeypatch.setattr(Encoder, "encode", encode)
    monkeypatch.setattr(index, "_CHUNK", 1)
    monkeypatch.setenv("ME_SEARCH_MODEL", tiny_model(tmp_path / "one"))
    record(studio, "chair_A")
    record(studio, "table")
    assert studio.text("vault", "search", "seat")[0] == 130
    stop_at = None
    assert search() == ["a table."]
    record(studio, "chair_B")
    record(studio, "bed", description="Soft.", tags=("bed", "pine"))
    assert search() == ["a bed. Soft. pine."]
    assert search() == []
    monkeypatch.setenv("ME_SEARCH_MODEL", tiny_model(tmp_path / "other", seed=1))
    assert len(search()) == 3


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("kept", [0, 0.5, None])
def test_a_folder_that_holds_no_whole_model_is_an_error(studio, tmp_path, monkeypatch, file, kept):
    monkeypatch.setenv("ME_SEARCH_MODEL", tiny_model(tmp_path / "model"))
    data = (path := tmp_path / "model" / file).read_bytes()
    path.unlink() if kept is None else path.write_bytes(data[: int(kept * len(data))])
    record(studio, "chair")
    said = studio.me("vault", "search", "chair")
    assert (said.status, said.faults, said.results) == (2, [("vault/bad-search",)], [])


def test_without_the_extra_it_searches_by_words_and_says_so(studio, monkeypatch):
    monkeypatch.delenv("ME_SEARCH_MODEL")
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    record(studio, "chair")
    said = studio.me("vault", "search", "chairs")
    assert (said.status, said.one("match")["name"]) == (0, "chair")
    assert "magicengine[search]" in said.found("vault/by-words")[0]["help"]


@pytest.mark.parametrize("status", [403, None])
def test_a_hub_that_refuses_or_hangs_up_is_asked_once_and_learns_nothing_of_the_query(studio, tmp_path, status):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            if status:
                self.send_error(status)

        do_GET = do_HEAD

    asked = []
    record(studio, "chair")
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "hub")}
        settings |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0", "NO_PROXY": "127.0.0.1"}
        script = "from magicengine.cli.main import main; main(['vault', 'search', 'chairs', '--format', 'json'])"
        environment = os.environ | settings | {"ME_SEARCH_MODEL": ""}
        done = subprocess.run([sys.executable, "-c", script], cwd=studio.root, env=environment, capture_output=True)
        hub.shutdown()
    report = json.loads(done.stdout)
    assert [match["name"] for match in report["results"]] == ["chair"]
    assert [(each["code"], each["severity"]) for each in report["diagnostics"]] == [("vault/by-words", "warning")]
    assert asked.count(f"/{MODEL}/resolve/{REVISION}/config.json") == 1
    assert not any("chair" in path for path in asked)
