"""No credential reaches a run's folder, the state folder or a message, however it is spelt."""

import json
import os
import zipfile
from pathlib import Path

import pytest

import arena
from tests.provider import error
from tests.support import KEY, MODEL, ROOT, command, play, rows

SECRET = "hunter2hunter2"  # It looks like no key, and stands in no variable.
SPELLINGS = [
    f"llm.extra.extra_headers={{Authorization: {SECRET}}}",
    f"llm.extra.extra_headers.Helicone-Auth={SECRET}",
    f"llm.extra.headers.X={SECRET}",
    f"llm.extra.api_key={SECRET}",
    f"llm.extra.api_key={SECRET},{SECRET}b",
    f"llm.extra.a_name_that_nobody_foresaw={SECRET}",
    f"llm.extra.extra_body={{auth: {{pin: {SECRET}}}}}",
    f"llm.extra.fallbacks=[{{model: x, key: {SECRET}}}]",
    f"llm.extra.base_url=http://me:{SECRET}@127.0.0.1:1",
    f"llm.api_base=http://me:{SECRET}@127.0.0.1:1",
    f"llm.api_base=http://127.0.0.1:1/v1?code={SECRET}",
    f"llm.api_base=http://127.0.0.1:1/v1#{SECRET}",
    f"llm.api_base=127.0.0.1:1/v1?code={SECRET}",
    f"llm.api_key={SECRET}",
    f"llm.api_key_env={SECRET}",
    f"llm.headers_env={{X-Gate: {SECRET}}}",
    f"llm.headers_env={SECRET}",
    f"llm.extra={SECRET}",
    f"llm.extra.extra_headers={{X: {SECRET}",
    f"scheduler=tcp://me:{SECRET}@127.0.0.1:1",
    f"players=[{{name: a, model: {MODEL}, extra: {{key: {SECRET}}}}},nash]",
    f"conditions=[{{llm.extra.key: {SECRET}}}]",
]
COMMANDS = {
    "run": ["run", f"players=[{MODEL},nash]"],
    "dry run": ["run", f"players=[{MODEL},nash]", "--dry-run"],
    "audit": ["audit", "chicken", MODEL],
    "attribute": ["attribute", f"model={MODEL}", "prompt=It was cold. Nobody came."],
    "formalize": ["formalize", f"model={MODEL}"],
    "train": ["train", "game=chicken"],
    "misreport": ["misreport", "second_price_auction"],
    "resume": ["run", "old"],
    "fork": ["fork", "old", "move=Defect"],
}


def everything_stored():
    """The text of every file that arena wrote, and the calls, which the record keeps packed."""
    folders = Path(), Path(os.environ["XDG_STATE_HOME"])
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    calls = [rows(path.parent, "calls") for path in files if path.name == "run.sqlite"]
    return json.dumps(calls) + "".join(path.read_text("latin-1") for path in files if path.name != ".env")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_what_may_be_a_credential_is_refused_and_not_repeated(spelling, provider):
    done = command(*COMMANDS["run"], spelling, status=2)
    assert SECRET not in done.stdout + done.stderr + everything_stored()
    assert not provider.requests


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_refuses_it(name, provider):
    play(players=["nash", "grudger"], matches=1, out="old")
    done = command(*COMMANDS[name], f"llm.extra.extra_headers.X-Gate={SECRET}", status=2)
    assert "llm.headers_env={X-Gate: VARIABLE}" in done.stderr
    assert SECRET not in done.stdout + done.stderr + everything_stored()


@pytest.mark.parametrize("key", ["llm.extra.user", "llm.system"])
def test_a_key_from_the_environment_is_refused_under_any_name(key, provider):
    assert KEY not in command(*COMMANDS["run"], f"{key}={KEY}", status=2).stderr + everything_stored()


def test_settings_that_bear_on_replies_are_stored_and_sent(hosted, provider):
    extra = {"top_p": 0.5, "stop": ["END"], "extra_body": {"min_p": 0.1, "chat_template_kwargs": {"mode": "brief"}}}
    hosted(llm={"extra": extra}, out="run")
    assert provider.requests[0].items() >= {"top_p": 0.5, "stop": ["END"], **extra["extra_body"]}.items()
    with pytest.raises(arena.InputError, match=r"llm\.extra\.top_p"):
        play("run", llm={"extra": {"top_p": 0.9}})


@pytest.mark.parametrize("model", [MODEL, "anthropic/claude-haiku-4-5", "gemini/gemini-2.5-flash", "ollama_chat/fake"])
def test_a_header_comes_from_the_environment_and_may_rotate(model, provider, monkeypatch):
    monkeypatch.setenv("GATE", SECRET)
    settings = [f"players=[{model},nash]", "game.rounds=1", "matches=1", f"llm.api_base={provider.url}", "out=run"]
    command("run", *settings, "llm.headers_env={X-Gateway-Key: GATE}")
    monkeypatch.setenv("GATE", f"{SECRET}-new")
    command("run", "run", "matches=2")
    assert [headers["X-Gateway-Key"] for headers in provider.headers] == [SECRET] * 2 + [f"{SECRET}-new"] * 2
    assert SECRET not in everything_stored()


@pytest.mark.parametrize(
    "llm",
    [
        {"headers_env": {"X-Gate": "GATE"}},
        {"api_key_env": "GATE"},
        {"extra": {"extra_body": {"pin": "os.environ/GATE"}}},
    ],
    ids=str,
)
def test_a_value_that_the_provider_echoes_is_hidden(llm, hosted, provider, monkeypatch):
    with pytest.raises(arena.InputError, match="needs the variable GATE"):
        hosted(llm=llm)
    monkeypatch.setenv("GATE", SECRET)
    provider.behave = lambda _: f'{SECRET} {{"move": "Defect"}}'
    hosted(llm=llm)
    assert SECRET in f"{provider.requests[0]} {provider.headers[0]}"
    provider.behave = lambda _: error(401, f"bad key {SECRET}")
    with pytest.raises(arena.InputError) as refusal:
        hosted(llm=llm)
    assert SECRET not in str(refusal.value) + everything_stored()


def test_the_text_that_a_python_player_holds_is_not_stored():
    class Remote(arena.Player):
        def __init__(self, password):
            self.password = password

        def play(self, view, luck):
            return view.asked.options[0]

    play(players=[Remote(SECRET), "nash"], matches=1, out="run")
    assert SECRET not in everything_stored()
    with pytest.raises(arena.InputError, match="password") as refusal:
        play(players=[Remote("another"), "nash"], matches=1, out="run")
    assert SECRET not in str(refusal.value)


def test_a_header_that_format_1_stored_can_move_to_the_environment(provider, monkeypatch):
    zipfile.ZipFile(ROOT / "tests/fixtures/format-1/headers.zip").extractall()
    for source in ("run", "run/config.yaml"):
        with pytest.raises(arena.InputError, match="llm.headers_env"):
            play(source, out="copy", trust=True)
    monkeypatch.setenv("GATE", SECRET)
    llm = {"api_base": provider.url, "extra": {"extra_headers": None}, "headers_env": {"X-Gate": "GATE"}}
    play("run", llm=llm, matches=2)
    assert {headers["X-Gate"] for headers in provider.headers} == {SECRET}
    assert "open-sesame" not in Path("run/config.yaml").read_text() + Path("run/report.html").read_text()


@pytest.fixture
def keyless(provider, monkeypatch):
    """Runs the command with no key in the environment."""
    monkeypatch.delenv("OPENAI_API_KEY")
    return lambda *more, **options: command(*COMMANDS["run"], "matches=1", "game.rounds=1", *more, **options)


def test_a_key_is_read_from_dot_env(keyless, provider, monkeypatch):
    address = f"llm.api_base={provider.url}"
    assert "OPENAI_API_KEY, or put it in a file .env" in keyless(address, status=2).stderr
    Path(".env").write_text(f'# Keys\nexport OPENAI_API_KEY="{SECRET}"\n', encoding="utf-8-sig")
    keyless(address)
    assert provider.keys == {f"Bearer {SECRET}"}
    assert SECRET not in everything_stored()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    keyless(address)
    assert provider.headers[-1]["Authorization"] == f"Bearer {KEY}"


def test_dot_env_cant_choose_where_a_key_goes(keyless, provider):
    Path(".env").write_text(f"OPENAI_API_KEY={SECRET}\nOPENAI_BASE_URL={provider.url}\n")
    assert ".env sets OPENAI_BASE_URL" in keyless(status=2).stderr
    assert not provider.requests
