"""Game files as people save them."""

import json
from pathlib import Path

import pytest

import arena

CLEAN = "name: duel\nactions: [[Yes, No], [是, '010']]\npayoffs:\n  - [[3, 1/3], [0, 0]]\n  - [[0, 0], [-0.5, 3]]\n"
AS_JSON = {
    "name": "duel",
    "actions": [["Yes", "No"], ["是", "010"]],
    "payoffs": [[[3, "1/3"], [0, 0]], [[0, 0], [-0.5, 3]]],
}
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 8}]\n" for n in range(20))


def solved(content, name="game.yaml"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return arena.solve(name)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "# A duel\n---\n\n" + CLEAN.replace("\n", "  \n\n") + "...\n",
        CLEAN.replace("name", "Name").replace("payoffs", "PAYOFFS"),
        CLEAN.replace("-0.5", "−1 / 2").replace("[3,", "[+3.0,").replace("'010'", "010"),
        json.dumps(AS_JSON, indent="\t"),
    ],
)
def test_a_file_gives_the_clean_files_result(saved):
    clean = solved(CLEAN)
    assert clean["actions"] == AS_JSON["actions"]
    assert clean["equilibria"][0]["payoffs"] == ["3", "1/3"]
    assert solved(saved, "我的 game (2).yaml") == clean


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.replace("[[0, 0], [-0.5, 3]]", "[[0, 0]]"), "ragged: payoffs[1]"),
        (CLEAN.replace("-0.5", "lots"), "payoffs[1][1][0] is 'lots'"),
        (CLEAN.replace("-0.5", "-0,5"), "ragged: payoffs[1][1]"),
        (CLEAN.replace("-0.5", ".nan"), "not a number"),
        (CLEAN.replace("1/3", "1/0"), "not a number"),
        (CLEAN.replace("No", "yes"), "differ by more than their case"),
        (CLEAN.replace("No", "No, Maybe"), "has 3 labels, but that player has 2 moves"),
        (CLEAN.replace("actions", "action"), "did you mean 'actions'?"),
        (CLEAN.replace("  - [[3", "\t- [[3"), "line 4"),
        (CLEAN + "name: again\n", "given twice"),
        (CLEAN.replace("是", "é").encode("latin-1"), "line 2: this is not UTF-8"),
        ("payoffs: [[3, 0], [5, 1]]", "a level of lists for each player"),
        ("", "not a game file"),
        (BOMB, "2,000,000 values"),
        ("payoffs: " + "[" * 200 + "]" * 200, "120 deep"),
        (lambda: b" " * (16 * 2**20 + 1), "16 MB"),
        (json.dumps({"payoffs": [[[0, 0]]] * 256}), "255 moves"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "",
)
def test_a_broken_file_names_the_cause(saved, message):
    with pytest.raises(arena.InputError) as refusal:
        solved(saved() if callable(saved) else saved)
    assert message in str(refusal.value)
    assert "game.yaml" in str(refusal.value)
