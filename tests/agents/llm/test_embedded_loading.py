"""Models that can't be loaded: too large for memory, or gated. The hub is a server on loopback."""

import http.server
import json
import os
import subprocess
import sys
import threading

import pytest
import transformers

import arena
from arena.agents.llm import memory
from arena.agents.llm.embedded import local_model
from tests.support import ROOT, thorough
from tests.tiny_models import byte_tokenizer, settings, tiny_llama

pytestmark = pytest.mark.embedded

HUGE = {"model_type": "llama", "hidden_size": 2**17, "intermediate_size": 2**22, "num_hidden_layers": 4}
LOAD_EACH = """
import sys, arena
for name in sys.argv[1:]:
    try:
        arena.run(players=[name, "nash"], progress=False)
    except arena.InputError as error:
        print(error)
"""


class Hub(http.server.BaseHTTPRequestHandler):
    """As Hugging Face answers: 401 for a gated model without a token, and 403 for one with the wrong account's."""

    def do_GET(self):
        self.server.paths.append(self.path)
        if "/resolve/" in self.path and "/gated-" in self.path:
            self.reply(401 if "gated-401" in self.path else 403, {"X-Error-Code": "GatedRepo"})
        elif "/huge/" in self.path and self.path.endswith("/config.json"):
            self.reply(200, {"ETag": '"1"'}, json.dumps(HUGE).encode())
        else:
            self.reply(404, {"X-Error-Code": "EntryNotFound" if "/huge/" in self.path else "RepoNotFound"})

    def do_HEAD(self):
        self.do_GET()

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in {**headers, "X-Repo-Commit": "a" * 40, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


@thorough
def test_a_gated_model_and_a_huge_one_are_told_so_before_weights_are_downloaded(tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.paths = []
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        # The hub's client reads its address when it is imported, hence a process of its own.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path),
            "PYTHONPATH": str(ROOT),
        }
        names = [f"hf/maker/{name}" for name in ("gated-401", "gated-403", "huge", "absent")]
        done = subprocess.run(
            [sys.executable, "-c", LOAD_EACH, *names], env=environment, capture_output=True, text=True, timeout=120
        )
        hub.shutdown()
    assert done.returncode == 0, done.stderr
    *gated, huge, absent = done.stdout.splitlines()
    for name, message in zip(names[:2], gated, strict=True):
        assert message.startswith(f"{name} is gated: accept its licence at https://huggingface.co/{name[3:]}, and set")
        assert "HF_TOKEN" in message
    assert "too large for memory" in huge
    assert "Ollama" in huge
    assert "bfloat16" not in huge  # It wouldn't help.
    assert "check the name" in absent
    assert not [path for path in hub.paths if "safetensors" in path or "tokenizer" in path]


def test_half_the_size_is_offered_where_it_fits(tmp_path, monkeypatch):
    """SmolLM3's is the default configuration. Its weights are 6.15 GB in bfloat16."""
    transformers.SmolLM3Config().save_pretrained(tmp_path)
    monkeypatch.setattr(memory, "free_bytes", lambda device: 8e9)
    message = (
        r"3.1 billion parameters need about 13.5 GB in float32, and 8.0 GB are free on cpu; use llm.dtype=bfloat16"
    )
    with pytest.raises(arena.InputError, match=message):
        local_model(f"hf/{tmp_path}", settings(device="cpu"))
    with pytest.raises(arena.InputError, match="can't load"):  # It fits, and only now are its files missed.
        local_model(f"hf/{tmp_path}", settings(device="cpu", dtype="bfloat16"))


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize(
    ("membership", "folder", "limit_file", "key"),
    [
        ("0::/job/step", "job", "memory.max", "anon"),
        ("4:memory:/job/step", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_the_limit_of_a_container_counts_and_the_cache_keeps_within_it(
    tmp_path, monkeypatch, membership, folder, limit_file, key
):
    (tmp_path / "membership").write_text(f"{membership}\n3:cpu:/\n")
    (tmp_path / folder / "step").mkdir(parents=True)
    (tmp_path / folder / "step" / limit_file).write_text("max\n")
    (tmp_path / folder / limit_file).write_text("5000000\n")
    (tmp_path / folder / "memory.stat").write_text(f"{key} 1000000\nfile 3000000\n")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    assert memory.free_bytes("cpu") == 4_000_000
    local = local_model(tiny_llama(tmp_path / "model", byte_tokenizer()), settings(device="cpu", cache_mb=2048))
    assert 0 < local.tree.capacity * (2 * 2 * 8 * 4) <= 2_000_000  # Keys and values of two layers, 8 floats each.
