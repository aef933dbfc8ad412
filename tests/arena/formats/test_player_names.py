"""A game file's names for its players, in solutions and audits."""

import re
from pathlib import Path

import pytest

import arena
from tests.support import command

NAMES = ["de Vries", "McKay"]
# Matching pennies, with a third move for the second player that is dominated.
FILES = {
    "g.nfg": 'NFG 1 R "g" { "de Vries" "McKay" } { 2 3 } 1 -1 -1 1 -1 1 1 -1 2 -2 2 -2',
    "g.efg": """EFG 2 R "g" { "de Vries" "McKay" }
        p "" 1 1 { "H" "T" } 0
        p "" 2 1 { "H" "T" "X" } 0 t "" 1 { 1 -1 } t "" 2 { -1 1 } t "" 3 { 2 -2 }
        p "" 2 1 0 t "" 2 t "" 1 t "" 3""",
    "tree.yaml": """players: [de Vries, McKay]
tree:
  player: 1
  moves:
    H: {player: 2, situation: hidden, moves: {H: [1, -1], T: [-1, 1], X: [2, -2]}}
    T: {player: 2, situation: hidden, moves: {H: [-1, 1], T: [1, -1], X: [2, -2]}}""",
    "table.yaml": "players: [de Vries, McKay]\npayoffs: [[[1, -1], [-1, 1], [2, -2]], [[-1, 1], [1, -1], [2, -2]]]",
}
NUMBERED = re.compile(r"(first|second) seat|seat \d|player \d", re.I)


@pytest.fixture(params=FILES)
def file(request):
    Path(request.param).write_text(FILES[request.param])
    return request.param


def test_a_solution_has_the_names(file):
    assert arena.solve(file, to="written.nfg")["player_names"] == arena.solve("written.nfg")["player_names"] == NAMES
    printed = " ".join(command("solve", file, "concept=all").stdout.split())
    assert "de Vries's value is 0" in printed
    assert "McKay" in printed
    assert not NUMBERED.search(printed)


def test_an_audit_has_the_names(file):
    (audit,) = arena.audit(file, "random")
    assert audit["game"]["player_names"] == NAMES
    assert audit["mistakes"][0]["seat"] == 1
    assert audit["mistakes"][0]["text"].startswith("McKay, ")
    page = re.sub(r"<script.*?</script>", "", Path(audit["report"]).read_text(encoding="utf-8"), flags=re.S)
    assert all(name in page for name in NAMES)
    assert not NUMBERED.search(page)


def test_a_game_without_names_has_none():
    assert arena.solve("stag_hunt")["player_names"] is None
    assert arena.solve("tree", tree={"player": 1, "moves": {"a": [1, 0]}})["player_names"] is None


def test_a_tables_names_change_neither_its_matches_nor_its_prompts():
    Path("named.nfg").write_text(FILES["g.nfg"])
    named = arena.make("named.nfg").game
    plain = arena.make("matrix", name="g", actions=named.actions, payoffs=named.cells).game
    assert (named.parameters(), named.fingerprint) == (plain.parameters(), plain.fingerprint)
    assert named.view(named.start(), 0).words == plain.view(plain.start(), 0).words


def test_gambits_blank_and_repeated_names_get_numbers():
    Path("g.nfg").write_text('NFG 1 R "g" { "Firm" "firm" "" } { 1 1 1 } 0 0 0')
    assert arena.solve("g.nfg")["player_names"] == ["Firm 1", "firm 2", "Player 3"]


@pytest.mark.parametrize("players", [["Ann"], ["Ann", "ann"], ["Ann", " "], ["Ann", "Bo", "Bo"]])
def test_a_table_needs_a_name_for_each_player(players):
    with pytest.raises(arena.InputError, match="2 names that differ"):
        arena.solve("matrix", payoffs=[[[1, 2]]], players=players)
