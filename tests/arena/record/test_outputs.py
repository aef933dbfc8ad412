"""No command replaces what a user wrote, or changes a run that it only reads."""

import os
import shutil
from pathlib import Path

import pytest

import arena
from arena.cli import commands
from tests.fixtures.record import FILES, behave
from tests.provider import steady
from tests.support import MODEL, command, exports, play

# For each command with --to: its arguments, and a file that it writes.
WRITERS = {
    "export": (["run", "moves", "--to", "play.csv"], "play.csv"),
    "solve": (["chicken", "--to", "g.nfg"], "g.nfg"),
    "report": (["run", "--to", "paper"], "paper/methods.txt"),
    "rank": (["run", "--to", "paper"], "paper/ranking.html"),
    "evolve": (["run", "--to", "paper"], "paper/methods.txt"),
    "formalize": (["car.txt", f"model={MODEL}", "--to", "car.yaml"], "car.yaml"),
}


def test_every_command_that_writes_is_tried():
    for option in ("to", "force"):
        assert {name for name, each in commands.commands.items() if option in [own.name for own in each.params]} == {
            *WRITERS
        }


@pytest.mark.parametrize("name", WRITERS)
def test_only_what_arena_wrote_is_replaced(name, provider, monkeypatch):
    arguments, path = [name, *WRITERS[name][0]], Path(WRITERS[name][1])
    provider.behave = behave
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    Path("car.txt").write_text(FILES["car.txt"])
    play(players=["nash", "grudger"], self_play=True, matches=2, out="run")
    path.parent.mkdir(exist_ok=True)
    path.write_text("A year's work")

    assert "--force" in command(*arguments, status=2).stderr
    assert path.read_text() == "A year's work"
    assert [*Path().glob("paper/*")] in ([], [path])
    assert not provider.requests

    command(*arguments, "--force")
    assert path.read_text() != "A year's work"
    play("run", players=["nash", "grudger", "random"])
    command(*arguments)  # What it wrote, it may write anew.

    path.write_text(edited := f"{path.read_text()}\nMy own remark")
    command(*arguments, status=2)
    assert path.read_text() == edited


def test_a_link_is_no_way_round():
    Path("mine.csv").write_text("A year's work")
    Path("g.nfg").symlink_to("mine.csv")
    with pytest.raises(arena.InputError, match="--force"):
        arena.solve("chicken", to="g.nfg")
    assert Path("mine.csv").read_text() == "A year's work"


def test_an_edited_game_of_formalize_is_left_alone(provider):
    provider.behave = behave
    Path("car.txt").write_text(FILES["car.txt"])
    game = Path(arena.formalize("car.txt", model=MODEL, llm={"api_base": provider.url}, out="run")["game_file"])
    game.write_text(edited := f"# Checked by me\n{game.read_text()}")
    play("run")
    assert game.read_text() == edited


@pytest.mark.parametrize(
    "settings", [{"matches": 1}, {"players": [MODEL]}, {"concurrency": 1}, {"budget": {"calls": 500}}], ids=str
)
def test_a_fork_leaves_its_run_as_it_is(settings, hosted):
    before = hosted(players=[MODEL, "grudger", "nash"], self_play=True, matches=3, out="run")
    config, (matches, moves, _) = Path("run/config.yaml").read_bytes(), exports("run")
    arena.fork("run", move="Defect", progress=False, **settings)
    assert Path("run/config.yaml").read_bytes() == config
    assert exports("run")[:2] == (matches, moves)
    assert play("run")["matches"] == before["matches"]


@pytest.mark.parametrize("place", ["renamed", "kept/renamed"])
def test_a_run_that_is_renamed_while_it_plays_goes_on(place, hosted, provider):
    whole = hosted(out="whole", concurrency=1)

    def renames(body):
        if len(provider.requests) == 3:
            os.renames("run", place)
        return steady(body)

    provider.requests.clear()
    provider.behave = renames
    summary = hosted(out="run", concurrency=1)
    assert Path(summary["report"]) == Path(place, "report.html")
    assert exports(place) == exports(whole)
    assert not Path("run").exists()


def test_a_run_that_is_moved_far_away_is_not_called_damaged(hosted, provider):
    def moves(body):
        if len(provider.requests) == 3:
            os.renames("run", "a/b/c/d/run")
        return steady(body)

    provider.behave = moves
    with pytest.raises(arena.StoppedError, match="was moved"):
        hosted(out="run", concurrency=1)
    shutil.move("a/b/c/d/run", "back")
    assert play("back")["matches"]["finished"] == 4
    assert len(provider.requests) == 8
