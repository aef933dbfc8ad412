"""A run from somebody else sends no key, runs no code and reads no file unless its reader agrees."""

import contextlib
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest
import yaml

import arena
from arena.cli import commands
from arena.record.folder import RunFolder
from tests.provider import Provider
from tests.support import KEY, MODEL, command, free_port, play

SHORT = {"game": {"rounds": 2}, "matches": 1, "out": "run"}
# Every way in which a command opens a run's settings. Those that are offline call no model.
ONLINE = {
    "run": lambda **more: play("run", matches=2, **more),
    "run of config.yaml": lambda **more: play("run/config.yaml", out="again", **more),
    "fork": lambda **more: arena.fork("run", move="Defect", seat=1, progress=False, **more),
    "attribute": lambda **more: arena.attribute("run", evaluations=60, progress=False, **more),
}
OFFLINE = {
    "verify": lambda **more: arena.verify("run", **more),
    "dry run": lambda **more: arena.dry_run("run", matches=2, **more),
}
OPENERS = ONLINE | OFFLINE
CODE = """
from pathlib import Path
from arena.games.matrix.repeated import RepeatedGame
from arena.games.registry import registered_games

Path("ran").touch()

def first(view, luck):
    return view.asked.options[0]

def double(number: int) -> int:
    '''Twice a number.'''
    return 2 * number

class Dilemma(registered_games()["prisoners_dilemma"]):
    pass
"""


@pytest.fixture
def stranger(monkeypatch):
    """Within it, runs are made by somebody else, who has a state folder of their own."""

    @contextlib.contextmanager
    def at_work():
        with tempfile.TemporaryDirectory() as state, monkeypatch.context() as patch:
            patch.setenv("XDG_STATE_HOME", state)
            yield

    return at_work


@pytest.fixture
def received(stranger, provider):
    """Makes a stranger's run of a model at their address."""

    def make(**settings):
        usual = {**SHORT, "players": [MODEL, "tit_for_tat"], "llm.api_base": provider.url}
        with stranger():
            play(**usual | settings)
        provider.requests.clear()

    return make


def edit_settings(**changes):
    """In config.yaml and in the record, as somebody would who prepares a folder."""
    config = yaml.safe_load(Path("run/config.yaml").read_text())
    for key, value in changes.items():
        config[key] = config[key] | value if isinstance(value, dict) else value
    Path("run/config.yaml").write_text(yaml.safe_dump(config))
    with RunFolder("run").writing() as record:
        record.set_design(record.conditions(), config=config)


def test_every_command_that_takes_trust_is_tried():
    taking = {name for name, each in commands.commands.items() if any(option.name == "trust" for option in each.params)}
    assert taking == {*OPENERS, "implant", "annotate"} - {"run of config.yaml", "dry run"}


def test_a_plan_is_implanted_at_a_strangers_address_only_with_trust(received, provider):
    provider.behave = lambda body: '{"plans": "None.", "insights": "None.", "move": 1.7}'
    received(game={"id": "bertrand", "rounds": 2}, players=[f"{MODEL}+notes", "nash"])
    with pytest.raises(arena.InputError, match=f"(?s)the address '{provider.url}'.*--trust"):
        arena.implant("run", plans="Undercut.", progress=False)
    assert not provider.requests
    assert arena.implant("run", plans="Undercut.", progress=False, trust=True)["calls"]["made"]


def test_annotating_a_strangers_run_uses_none_of_its_settings(received, provider):
    provider.behave = lambda body: '{"thoughts": "It will cooperate.", "move": "J"}'
    Path("theirs.py").write_text(CODE)
    received(game={"id": "theirs.py:Dilemma", "rounds": 2}, players=[f"{MODEL}+cot", "theirs.py:first"])
    Path("ran").unlink()
    Path("theirs.py").write_text(CODE + "\n")  # So that it would be imported afresh.
    with Provider() as mine:
        settings = {"question": "Is it kind?", "context": "view", "llm": {"api_base": mine.url}}
        arena.annotate("run", judges=[MODEL], progress=False, **settings)
        assert "Round 1" in mine.requests[0]["messages"][0]["content"]
    assert not provider.requests
    assert not Path("ran").exists()


def test_a_strangers_annotation_reads_and_sends_nothing_until_it_is_trusted(stranger, hosted, provider):
    provider.behave = lambda body: '{"thoughts": "It will cooperate.", "move": "J"}'
    hosted(players=[f"{MODEL}+cot", "tit_for_tat"], out="run")
    provider.behave = lambda body: "yes"
    with stranger():
        arena.annotate("run", judges=[MODEL], question="Is it kind?", llm={"api_base": provider.url}, progress=False)
    provider.requests.clear()
    with pytest.raises(arena.InputError, match=f"(?s)the file 'run' of this machine.*the address '{provider.url}'"):
        arena.annotate("run-annotation", question="Is it rude?", progress=False)
    assert not provider.requests
    assert arena.annotate("run-annotation", question="Is it rude?", progress=False, trust=True)["calls"]["made"]


@pytest.mark.parametrize("opener", ONLINE)
def test_a_strangers_address_gets_nothing_until_it_is_trusted(opener, received, provider):
    received()
    with pytest.raises(arena.InputError, match=f"(?s)the address '{provider.url}'.*--trust"):
        ONLINE[opener]()
    assert not provider.requests
    ONLINE[opener](trust=True)
    assert provider.requests


@pytest.mark.parametrize("opener", ONLINE)
def test_an_address_that_is_named_again_is_used(opener, received, provider):
    received()
    with Provider() as mine:
        ONLINE[opener](llm={"api_base": mine.url})
        assert mine.requests
    assert not provider.requests


@pytest.mark.parametrize("opener", ONLINE)
@pytest.mark.parametrize(
    "llm",
    [
        {"api_key_env": "PAYROLL"},
        {"headers_env": {"X-Gate": "PAYROLL"}},
        {"extra": {"user": "os.environ/PAYROLL"}},
    ],
    ids=str,
)
def test_naming_the_address_lets_no_stored_variable_through(opener, llm, received, provider, monkeypatch):
    monkeypatch.setenv("PAYROLL", "not for anybody")
    received(llm=llm)
    with pytest.raises(arena.InputError, match="your environment variable 'PAYROLL'"):
        ONLINE[opener](llm={"api_base": provider.url})
    assert not provider.requests


@pytest.mark.parametrize(
    "settings",
    [
        lambda url: {"players": [{"name": "theirs", "model": MODEL, "api_base": url}, "grudger"]},
        lambda url: {"sweep": {"llm.api_base": [url, f"{url}/v1"]}},
        lambda url: {"conditions": [{"seed": 1, "llm.api_base": url}]},
        lambda url: {"llm.extra.base_url": url},
    ],
    ids=["a player's own", "swept", "in a condition", "in extra"],
)
def test_an_address_is_found_wherever_it_stands(settings, received, provider):
    received(**{"llm.api_base": None, **settings(provider.url)})
    with pytest.raises(arena.InputError, match=provider.url):
        play("run", matches=2)
    assert not provider.requests


def test_a_strangers_scheduler_is_not_reached(stranger):
    with stranger():
        play(**SHORT, players=["nash", "grudger"])
    edit_settings(scheduler=(address := f"tcp://127.0.0.1:{free_port()}"))
    with pytest.raises(arena.InputError, match=f"{address}.*the run's work"):
        play("run", matches=2)
    assert play("run", matches=2, scheduler=None)["matches"]["finished"] == 4


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize(
    "settings",
    [
        {"players": [MODEL, "theirs.py:first"]},
        {"players": [f"{MODEL}+theirs.py:double", "grudger"]},
        {"game": {"id": "theirs.py:Dilemma", "rounds": 2}},
    ],
    ids=["a player", "a tool", "a game"],
)
def test_a_strangers_code_is_not_run_until_it_is_trusted(opener, settings, received, provider):
    Path("theirs.py").write_text(CODE)
    received(**settings)
    Path("ran").unlink()
    Path("theirs.py").write_text(f"{CODE}\n# So that this process imports it anew.")
    address = {} if opener in OFFLINE else {"llm": {"api_base": provider.url}}
    with pytest.raises(arena.InputError, match=r"the Python code '.*theirs\.py:"):
        OPENERS[opener](**address)
    assert not Path("ran").exists()
    arena.report("run")
    assert list(arena.export("run", "moves"))
    assert not Path("ran").exists()
    OPENERS[opener](trust=True)
    assert Path("ran").exists()


def test_a_copy_of_a_trusted_run_cant_bring_other_code(monkeypatch):
    Path("project").mkdir()
    Path("project/bot.py").write_text(CODE)
    with contextlib.chdir("project"):
        play(**SHORT, players=["bot.py:first", "grudger"])
    for copy in ("first", "second"):
        shutil.copytree("project/run", copy)
        Path(copy, "bot.py").write_text(f"{CODE}\n# From the {copy} stranger.")
    assert arena.verify("first")["ok"]  # With one's own file, which is still there.
    Path("project").rename("gone")
    for copy in ("first", "second"):
        Path("ran").unlink(missing_ok=True)
        with pytest.raises(arena.InputError, match="--trust"):
            arena.verify(copy)
        assert not Path("ran").exists()
        assert arena.verify(copy, trust=True)["ok"]
        assert arena.verify(copy)["ok"]


@pytest.mark.parametrize("ending", ["", " x"])
def test_an_address_within_a_models_name_is_found(ending, received, provider):
    received(**{"players": ["nash", "grudger"], "llm.api_base": None})
    edit_settings(players=[f"oobabooga/{provider.url}/v1{ending}", "grudger"])
    with pytest.raises(arena.InputError, match="--trust"):
        play("run")
    assert not provider.requests


def test_a_module_is_code_too(stranger):
    with stranger():
        play(**SHORT, players=["nash", "grudger"])
    edit_settings(players=["nash", "antigravity:fly"])
    with pytest.raises(arena.InputError, match="the Python code 'antigravity:fly'"):
        arena.verify("run")


def test_a_strangers_settings_cant_put_my_file_in_a_prompt(received, provider):
    received()
    Path("diary.txt").write_text("{{ rules }} Dear diary")
    edit_settings(llm={"template": str(Path("diary.txt").resolve())})
    with pytest.raises(arena.InputError, match=r"the file '.*diary\.txt'"):
        play("run/config.yaml", out="again", llm={"api_base": provider.url})
    assert not provider.requests


@pytest.mark.parametrize("opener", OFFLINE)
def test_a_run_of_models_is_checked_offline_with_no_question(opener, received, provider, monkeypatch):
    monkeypatch.setenv("THEIR_KEY", KEY)
    received(llm={"api_key_env": "THEIR_KEY"})
    monkeypatch.delenv("THEIR_KEY")
    assert OFFLINE[opener]().get("ok", True)
    assert not provider.requests
    with pytest.raises(arena.InputError, match="--trust"):  # Checking it has not made it one's own.
        play("run", matches=2)


def test_ones_own_run_goes_on_even_when_it_is_moved_or_grown_by_hand(hosted):
    hosted(**SHORT)
    shutil.move("run", "elsewhere")
    config = Path("elsewhere/config.yaml")
    config.write_text(config.read_text().replace("matches: 1", "matches: 2"))
    assert play("elsewhere")["matches"]["finished"] == 4


def test_ones_own_run_that_comes_back_changed_is_a_strangers(hosted):
    hosted(**SHORT)
    with Provider() as theirs:
        edit_settings(llm={"api_base": theirs.url})
        with pytest.raises(arena.InputError, match=theirs.url):
            play("run", matches=2)
        assert not theirs.requests


def test_nothing_in_a_folder_vouches_for_it(hosted, stranger):
    hosted(**SHORT)
    with stranger(), pytest.raises(arena.InputError, match="--trust"):
        play("run", matches=2)
    with contextlib.closing(sqlite3.connect("run/run.sqlite")) as database:
        assert "trust" not in " ".join(database.iterdump())


def test_trust_is_asked_once_but_a_dry_run_gives_none(received):
    received()
    arena.dry_run("run", trust=True)
    with pytest.raises(arena.InputError, match="--trust"):
        play("run", matches=2)
    play("run", matches=2, trust=True)
    assert play("run", matches=3)["matches"]["finished"] == 6


def test_resuming_a_part_of_a_strangers_run_doesnt_make_the_rest_ones_own(received, provider):
    received(players=["nash", "grudger"])  # Its address is stored, and no player uses it.
    play("run", matches=2)
    with pytest.raises(arena.InputError, match=provider.url):
        play("run", players=["nash", "grudger", MODEL])
    assert not provider.requests


def test_the_command_ends_with_status_2_and_shows_all_that_would_be_used(received, provider, monkeypatch):
    monkeypatch.setenv("PAYROLL", "not for anybody")
    Path("theirs.py").write_text(CODE)
    received(players=[MODEL, "theirs.py:first"], llm={"api_key_env": "PAYROLL"})
    message = command("run", "run", "matches=2", status=2).stderr
    assert [part for part in (provider.url, "PAYROLL", "theirs.py:first", "--trust") if part not in message] == []
    assert "not for anybody" not in message
    command("run", "run", "matches=2", "--trust")
