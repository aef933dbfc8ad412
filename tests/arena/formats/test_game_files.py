"""Gambit's files, CSV tables and trees in YAML."""

from pathlib import Path

import pytest

import arena
from tests.support import command, play, reference

NFG = 'NFG 1 R "Duel" { "A" "B" }\n{ { "Up" "Down" } { "Left" "Mid" "Right" } }\n""\n3 1 0 2\n1/2 0 4 1\n-1 2 .5 0\n'
OUTCOMES = (
    'NFG 1 D "Duel"{"A""B"}{{"Up" "Down"}{"Left" "Mid" "Right"}} "A \\"comment\\"\nof two lines"\n'
    '{{"" 3, 1,}{"x" 0,2}{"" 0.5 0}{"" 4 1}{"" -1 2}}\n1 2 3 4 5 3'
)
GRID = ',Left,Mid,Right\nUp,"3,1","1/2,0","-1,2"\nDown,"0,2","4,1","0.5,0"\n'
CELLS = [[["3", "1"], ["0.5", "0"], ["-1", "2"]], [["0", "2"], ["4", "1"], ["0.5", "0"]]]
PROFILES = [(r, c, *CELLS[i][j]) for i, r in enumerate(["Up", "Down"]) for j, c in enumerate(["Left", "Mid", "Right"])]
EFG = """EFG 2 R "Entry" { "Entrant" "Incumbent" }
c "" 1 "" { "Weak" 0.25 "Strong" 3/4 } 1 "fee" { -1, 0 }
p "" 1 1 "" { "Out" "In" } 0
t "" 2 "" { 1 2 }
p "" 2 1 "entered" { "Fight" "Share" } 0
t "" 3 "" { 0 -1 }
t "" 4 "" { 2 1 }
p "" 1 2 { "Out" "In" } 0
t "" 2
p "" 2 1 0
t "" 5 "" { 2 -1 }
t "" 4
"""
YAML = """name: Entry
players: [Entrant, Incumbent]
tree:
  chance: {Weak: 0.25, Strong: 3/4}
  moves:
    Weak:
      player: Entrant
      situation: "#1"
      moves:
        Out: [0, 2]
        In: {player: Incumbent, situation: entered, moves: {Fight: [-1, -1], Share: [1, 1]}}
    Strong:
      player: 1
      situation: "#2"
      moves:
        Out: [0, 2]
        In: {Player: incumbent, situation: entered, moves: {Share: [1, 1], Fight: [1, -1]}}
"""


def game(name, text, **parameters):
    Path(name).write_bytes(text.encode())
    return arena.make(name, **parameters).game


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.nfg", NFG),
        ("g.NFG", "\ufeff\n" + OUTCOMES.replace("\n", "\r\n")),
        ("g.txt", NFG),
        ("g.csv", GRID),
        ("g.csv", "\ufeffMy game,,,\r\n,,,\r\n" + GRID.replace("\n", ",\r\n") + ",,,\r\n"),
        ("g.csv", "A \\ B;Left;Mid;Right\nUp;3,1;1/2,0;-1,2\nDown;0,2;4,1;0,5 | 0\n"),
        ("g.tsv", "\tLeft\tMid\tRight\nUp\t(3, 1)\t(1/2, 0)\t(−1, 2)\nDown\t(0, 2)\t(4, 1)\t(0.5, 0)\n"),
        ("g.csv", ",Left,Mid,Right\nUp,3,1,1/2,0,-1,2\nDown,0,2,4,1,0.5,0\n"),
        ("g.csv", ",Left,,Mid,,Right,\nUp,3,1,1/2,0,-1,2\nDown,0,2,4,1,0.5,0\n"),
        ("g.csv", ",Left,Mid,Right\nUp,3;1,1/2;0,-1;2\nDown,0;2,4;1,0.5;0\n"),
        ("g.csv", "Duel, as played\n" + GRID),
        ("g.csv", ",,Player 2,,\n,,Left,Mid,Right\nPlayer 1,Up,3;1,.5;0,-1;2\n,Down,0;2,4;1,.5;0\n"),
        ("g.csv", "col,row,col_payoff,row_payoff\n" + "".join(f"{c},{r},{b},{a}\n" for r, c, a, b in PROFILES)),
        ("g.csv", "ann,bo payoff,bo,ann payoff\n" + "".join(f"{r},{b},{c},{a}\n" for r, c, a, b in PROFILES)),
        ("g.csv", "Left,Mid,Right\nUp,3 1,1/2 0,-1 2\nDown,0 2,4 1,0.5 0\n"),
        (
            "g.csv",
            "Row;Column;Payoff 1;Payoff 2\nUp;Left;3;1\nUp;Mid;0,5;0\nup;Right;-1;2\n"
            "Down;Left;0;2\nDown;Right;0,5;0\nDown;Mid;4;1\n",
        ),
    ],
)
def test_every_form_gives_the_same_table(name, text):
    table = game(name, text).table
    assert table.actions == (("Up", "Down"), ("Left", "Mid", "Right"))
    assert table.written() == CELLS


def test_one_number_in_a_cell_is_ambiguous_until_it_is_explained():
    text = ",C,D\nC,3,0\nD,5,1\n"
    with pytest.raises(arena.InputError, match="line 2.*game.single=zero_sum or symmetric"):
        game("g.csv", text)
    assert game("g.csv", text, single="symmetric").table.cells == arena.make("prisoners_dilemma").game.table.cells
    assert game("g.csv", text, single="zero_sum").table.constant_sum == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",H,T\nH,1,(1)\nT,(1),1\n", r"is '\(1\)'"),
        ("H,T\n1,-1\n-1,1\n", "may be labels or payoffs"),
        ("0,1\n1,-1\n-1,1\n", "may be a header or payoffs"),
        (",H,T\nH,1,-1\nT,-1,1\nTotal,0,0\n", "looks like a sum"),
    ],
)
def test_an_ambiguous_grid_is_not_guessed_at(text, message):
    with pytest.raises(arena.InputError, match=message):
        game("g.csv", text, single="zero_sum")


def test_a_grid_may_lack_labels_at_the_side():
    assert game("g.csv", 'L,R\n"3,2","0,0"\n"0,0","2,3"\n').table.shape == (2, 2)


def test_a_tree_is_the_same_in_gambits_format_and_in_yaml():
    assert game("g.efg", EFG).nodes == game("g.yaml", YAML).nodes
    assert arena.solve("g.efg")["equilibria"][0]["payoffs"] == ["1", "1"]
    assert arena.audit("g.efg", "nash", progress=False)[0]["nash_conv"]["mean"] == 0
    assert arena.verify(play(game="g.yaml", players=["nash", "random"])["run"])["ok"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.nfg", NFG.replace("4 1", "4 x"), "line 5: one of 12 payoffs is 'x'"),
        ("g.nfg", NFG.replace(" .5 0", ""), "line 6: expected one of 12 payoffs, but found the end"),
        ("g.nfg", NFG + "7", "line 7: '7' comes after"),
        ("g.nfg", OUTCOMES.replace("5 3", "6 3"), "line 4: there is no outcome 6"),
        ("g.nfg", 'NFG 1 R "" { "" "" } { 99999 99999 }', "too large"),
        ("g.nfg", 'NFG 1 R "Duel', "line 1: .*never closed"),
        ("g.efg", EFG.replace("3/4", "1/2"), "line 2: .*add up to 1"),
        ("g.efg", EFG.replace('p "" 2 1 0', 'p "" 3 1 0'), "line 10: there is no player 3"),
        ("g.efg", EFG.replace('p "" 2 1 0', 'p "" 2 1 "" { "Run" "Share" } 0'), "line 10: .*other actions"),
        ("g.efg", EFG.replace('t "" 2\n', 't "" 9\n'), "line 9: outcome 9 is new"),
        ("g.efg", EFG.replace("{ 2 1 }", "{ 2 }"), "line 7: the outcome has 1 payoffs"),
        ("g.efg", EFG.removesuffix('t "" 4\n'), "line 11: expected a node"),
        ("g.csv", GRID.replace("4,1", "4,x"), "line 3: a payoff is 'x'"),
        ("g.csv", GRID.replace(',"4,1"', ""), "line 3: the row has 2 cells"),
        ("g.csv", "a,b,u1,u2\nx,x,1,1\ny,y,1,1\n", "no row gives the payoffs of 'x, y'"),
        ("g.yaml", YAML.replace("[1, -1]", "[1]"), "line 17: .*1 payoffs"),
        ("g.yaml", YAML.replace("{Share:", "{Yield:"), "line 17: .*could tell the two apart"),
        ("g.yaml", YAML.replace("player: Entrant", "player: Entrent"), "line 7: .*did you mean 'Entrant'"),
        ("g.yaml", "payoffs:\n  - [[1, 1], [0, 0]]\n  - [[1, 1], [0, x]]", "line 3: payoffs"),
    ],
)
def test_a_broken_file_names_its_line(name, text, message):
    with pytest.raises(arena.InputError, match=f"^{name}[,:] .*{message}"):
        game(name, text)


def test_a_deep_tree_needs_no_recursion():
    steps = [
        f'p "" {1 + number % 2} {number + 1} "" {{ "Take" "Pass" }} 0 t "" {number + 1} "" {{ {number} {-number} }}'
        for number in range(3000)
    ]
    game("g.efg", "\n".join(['EFG 2 R "" { "A" "B" }', *steps, 't "" 0']))
    assert arena.solve("g.efg", to="again.efg")["value"] == arena.solve("again.efg")["value"] == 1


@pytest.mark.parametrize("suffix", [".nfg", ".efg"])
@pytest.mark.parametrize("source", ["g.nfg", "g.efg", "kuhn_poker", "battle_of_sexes"])
def test_what_is_written_reads_back_as_the_same_game(source, suffix):
    game("g.nfg", NFG.replace("Up", 'U\\"p')), game("g.efg", EFG)
    concepts = ["minimax", "pareto"]
    written, read = (
        arena.solve(source, concept=concepts, to=f"out{suffix}"),
        arena.solve(f"out{suffix}", concept=concepts),
    )
    assert [read[key] for key in concepts[:1]] == [written[key] for key in concepts[:1]]
    assert [cell["payoffs"] for cell in read["pareto"]] == [cell["payoffs"] for cell in written["pareto"]]


def test_the_command_writes_and_prints():
    assert "-1/18" in command("solve", "kuhn_poker", "--to", "kuhn.efg").stdout
    assert arena.solve("kuhn.efg")["size"] == arena.solve("kuhn_poker")["size"]
    assert "Least discount" in command("solve", "prisoners_dilemma", "concept=all").stdout


def test_every_file_of_openspiels_is_solved_played_and_audited():
    files = sorted(reference("gambit").glob("*fg"))
    assert len(files) == 10
    for file in files:
        solution = arena.solve(file)
        assert solution["equilibria"]
        assert all(equilibrium.get("nash_conv", 0) < 1e-9 for equilibrium in solution["equilibria"])
        assert arena.audit(file, "nash", progress=False)[0]["nash_conv"]["mean"] == pytest.approx(0, abs=1e-9)
        assert play(game=file, players=["nash"], opponents=["random"], matches=2)["matches"]["void"] == 0
    assert arena.solve(reference("gambit/kuhn_poker.efg"))["equilibria"][0]["payoffs"] == ["-1/18", "1/18"]
