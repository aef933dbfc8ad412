"""Through LiteLLM to a real Ollama server."""

import json
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

import arena
from tests.support import SMALL, free_port, play, program, rows, thorough, wait_until

pytestmark = [pytest.mark.ollama, pytest.mark.xdist_group("embedded")]  # That worker has `shallow`.


@pytest.fixture(scope="module")
def ollama(tmp_path_factory, shallow):
    """The address of a server that has the small model as `smol`, and its first two layers as `shallow`."""
    binary, home, port = program("ollama"), tmp_path_factory.mktemp("ollama"), free_port()
    address = f"127.0.0.1:{port}"
    environment = {**os.environ, "HOME": str(home), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    (home / "smol").mkdir()
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hf_hub_download(SMALL.removeprefix("hf/"), name), home / "smol" / name)
    shutil.copytree(home / "smol", home / "shallow", ignore=shutil.ignore_patterns("*.safetensors"))
    shutil.copy(Path(shallow.removeprefix("hf/"), "model.safetensors"), home / "shallow")
    config = home / "shallow" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(
        [binary, "serve"], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_until(answers)
            for name in ("smol", "shallow"):
                # Two threads spin while they wait for each other, and the other test workers need the second core.
                (home / "Modelfile").write_text(f"FROM ./{name}\nPARAMETER num_ctx 512\nPARAMETER num_thread 1\n")
                subprocess.run([binary, "create", name], cwd=home, env=environment, check=True, capture_output=True)
            yield f"http://{address}"
        finally:
            server.terminate()


def test_a_match_by_its_own_protocol(ollama):
    llm = {"api_base": ollama, "json_schema": True, "max_tokens": 64}
    run = play(
        game={"id": "battle_of_sexes", "rounds": 2}, players=["ollama_chat/shallow", "tit_for_tat"], matches=1, llm=llm
    )
    assert run["matches"]["finished"] == 2
    assert sum(row["source"] == "model" for row in rows(run, "moves")) == 4
    assert run["calls"]["input_tokens"] > 400
    assert run["calls"]["usd"] is None
    assert arena.verify(run["run"])["ok"]


def test_scores_by_the_openai_protocol(ollama, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    llm = {"api_base": f"{ollama}/v1", "decide": "score", "json_schema": True, "max_tokens": 64}
    run = play(game={"rounds": 1}, players=["openai/smol", "nash"], matches=1, llm=llm)
    moves = [row for row in rows(run, "moves") if row["source"] == "model"]
    assert len(moves) == 2
    assert all(sum(row["probabilities"].values()) == pytest.approx(1) and 0 < row["legal_mass"] <= 1 for row in moves)


@thorough
def test_werewolf(ollama):
    game = {"id": "werewolf", "seats": 5, "talk_limit": 12, "days": 1, "first": "day"}
    llm = {"api_base": ollama, "json_schema": True, "max_tokens": 64, "extra": {"num_ctx": 1024}}
    run = play(game=game, players=["ollama_chat/shallow"], seating="fixed", matches=1, llm=llm)
    assert run["matches"]["finished"] == 1
    assert sum(row["source"] == "model" for row in rows(run, "moves")) >= 10


def test_tools_go_as_text_to_a_model_without_function_calling(ollama):
    run = play(
        game={"rounds": 1},
        players=["ollama_chat/shallow+calculator", "nash"],
        seating="fixed",
        matches=1,
        llm={"api_base": ollama, "max_tokens": 8, "retries": 0},
    )
    first, second = rows(run, "calls")[:2]
    assert first["status"] == "no_tools"
    assert '{"tool": "NAME"' in second["messages"][0]["content"]


def test_a_written_game_is_held_to_its_schema(ollama, monkeypatch):
    """The prompt leaves the form out, so its keys can only come from the server. A whole game would take too long."""
    monkeypatch.setattr("arena.tasks.formalize.asking.question", lambda description, wrapped: description)
    Path("game.txt").write_text("Ann plays chess.")
    llm = {"api_base": ollama, "json_schema": True, "temperature": 0, "max_tokens": 32}
    result = arena.formalize("game.txt", model="ollama_chat/smol", method="form", repairs=0, llm=llm, progress=False)
    reply = "".join(result["attempts"][0]["reply"].split())
    assert re.match(r'\{"move":\{"name":"[^"]*","players":\[', reply), reply


def test_an_unknown_model_stops_at_once(ollama):
    with pytest.raises(arena.InputError, match="doesn't know ollama_chat/absent"):
        play(players=["ollama_chat/absent", "nash"], llm={"api_base": ollama})


@pytest.mark.parametrize(("model", "path"), [("ollama_chat/shallow", ""), ("openai/shallow", "/v1")])
def test_a_prompt_past_the_context_is_never_cut_silently(ollama, monkeypatch, model, path):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    llm = {"api_base": ollama + path, "json_schema": True, "max_tokens": 32, "persona": "You like to win. " * 200}
    with pytest.raises(arena.InputError, match="too long"):
        play(game={"rounds": 1}, players=[model, "nash"], matches=1, llm=llm)
