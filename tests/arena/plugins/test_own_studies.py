"""A user's game gets measures, curves, references and an equilibrium player as ours do."""

import csv
from pathlib import Path

import numpy as np
import pytest

import arena
from tests.support import MODEL, play, rows

GAME = """
import arena

class Pot(arena.Game):
    seats: int = 3
    rounds: int = 4
    bounds = property(lambda self: (0, 3 * self.rounds))

    def kinds(self, seat):
        return {"take": arena.Number(0, 3, whole=True)}

    def start(self):
        return ()

    def turn(self, state):
        return {seat: self.kinds(seat)["take"] for seat in range(self.seats)} if len(state) < self.rounds else {}

    def after(self, state, moves):
        return (*state, tuple(moves[seat] for seat in range(self.seats)))

    def payoffs(self, state):
        return [sum(moves[seat] for moves in state) for seat in range(self.seats)]

    def facts(self, state, seat):
        return len(state)

    def words(self, played):
        return arena.Words("Take up to 3.", [], f"Round {played + 1} of {self.rounds}.")

    def measures(self, state):
        return MEASURES
"""
USUAL = '{"total": sum(self.payoffs(state)), "first_take": state[0], "greedy": max(state[0]) == 3}'
CURVE = '{"total": sum(self.payoffs(state)), "taken": [sum(map(sum, state[:n + 1])) for n in range(self.rounds)]}'
STUDY = """
class Most(arena.Player):
    def play(self, view, luck):
        return 3

class PotStudy(arena.Study):
    games = Pot

    def measures(self):
        most = 3 * self.game.seats * self.game.rounds
        return {
            "total": arena.Measure("All taken", "By everyone.", low=0, high=most),
            "taken": arena.Measure("Taken so far", low=0, high=most, along="Round"),
        }

    def references(self):
        return {"equilibrium": {"total": 3 * self.game.seats * self.game.rounds}}

    def theory(self):
        return "Everyone takes 3."

    def equilibrium_player(self):
        return Most()
"""


def pot(measures=USUAL, study=""):
    Path("pot.py").write_text(GAME.replace("MEASURES", measures) + study)
    return "pot.py:Pot"


def test_measures_appear_overall_and_by_player_and_are_read_without_the_code():
    run = play(game=pot(), players=["always:1", "always:2", "always:3"], matches=2)
    (result,) = run["results"]
    assert result["overall"]["total"]["mean"] == 4 * (1 + 2 + 3)
    assert {name: player["first_take"]["mean"] for name, player in result["players"].items()} == {
        "always:1": 1,
        "always:2": 2,
        "always:3": 3,
    }
    assert result["overall"]["greedy"]["high"] == 1
    assert rows(run["run"], "matches")[0]["measures"]["total"] == 24
    assert arena.verify(run["run"])["ok"]
    Path("pot.py").write_text("raise SystemExit")
    assert arena.report(run["run"])["results"] == run["results"]


def test_the_interval_of_a_measure_without_bounds_covers_the_truth():
    run = play(game=pot(), players=["random"], self_play=True, matches=5, sweep={"seed": list(range(40))})
    totals = [result["overall"]["total"] for result in run["results"]]
    assert np.mean([total["low"] <= 12 * 1.5 <= total["high"] for total in totals]) >= 0.9


@pytest.mark.parametrize("workers", [0, 1])
def test_a_study_gives_titles_references_a_curve_and_the_equilibrium_player(workers):
    run = play(game=pot(CURVE, STUDY), players=["nash", "always:0"], seating="alone", matches=2, workers=workers)
    (result,) = run["results"]
    curves = {pairing["players"][0]: pairing["curves"]["taken"] for pairing in result["pairings"]}
    assert [value["mean"] for value in curves["nash"]["values"]] == [9, 18, 27, 36]
    assert [value["mean"] for value in curves["always:0"]["values"]] == [0, 0, 0, 0]
    assert result["controls"]["equilibrium"]["total"]["mean"] == 36
    arena.report(run["run"], to="paper")
    (table,) = Path("paper").glob("all/*taken-so-far-by-round.csv")
    saved = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["nash v nash v nash"]) for row in saved] == [9, 18, 27, 36]
    assert list(Path("paper").glob("all/*taken-so-far-by-round*.svg"))


def test_solve_gives_a_studys_theory_for_the_seats_that_are_set():
    solution = arena.solve(pot(CURVE, STUDY), seats=5)
    assert (solution["theory"], solution["predictions"]) == ("Everyone takes 3.", {"total": 60})


@pytest.mark.parametrize(
    ("measures", "study", "message"),
    [
        ("[1]", "", "return a dict from names to numbers"),
        ('{"payoff": 1}', "", "has the name of another field"),
        ('{"a.b": 1}', "", "without a full stop"),
        ('{"mood": "good"}', "", "not a number"),
        ('{"takes": [1, 2]}', "", "is a list of 2, but the game has 3 seats"),
        ('{"huge": float("inf")}', "", "no mean can be taken"),
        ('{"total": 99}', STUDY, "above the 36"),
        ('{"taken": 1}', STUDY, "is a curve"),
        (CURVE, STUDY.replace("games = Pot", "pass"), "add: games = Pot"),
        (CURVE, STUDY.replace('{"total": 3 *', '{"totl": 3 *'), "no Measure"),
    ],
)
def test_a_measure_that_a_report_would_get_wrong_is_refused(measures, study, message):
    with pytest.raises(arena.InputError, match=message):
        play(game=pot(measures, study), players=["random"], self_play=True, matches=1)


def test_a_move_that_was_made_for_a_seat_gives_it_no_measure(provider):
    provider.behave = lambda body: "I would rather not."
    settings = {"llm.api_base": provider.url, "on_invalid": "random", "min_usable": 0, "matches": 1}
    (result,) = play(game=pot(), players=[MODEL, "always:1", "always:2"], seating="fixed", **settings)["results"]
    assert "first_take" not in result["players"][MODEL]
    assert result["players"]["always:2"]["first_take"]["mean"] == 2
    assert result["overall"]["total"] is None


def test_a_matrix_game_with_a_measure_is_never_compiled_past_it(monkeypatch):
    class Measured(arena.MatrixGame):
        def measures(self, state):
            return {"gap": abs(self.payoffs(state)[0] - self.payoffs(state)[1])}

    monkeypatch.setattr("arena.runner.scheduler.WORTH_COMPILING", 0)
    game = Measured(actions=[["C", "D"]] * 2, payoffs=[[[3, 3], [0, 5]], [[5, 0], [1, 1]]], rounds=3)
    (result,) = play(game=game, players=["always:C", "always:D"], matches=2)["results"]
    assert result["overall"]["gap"]["mean"] == 15
    assert result["overall"]["nash_conv"]["mean"] == 1


def test_a_childs_study_keeps_that_of_its_parent():
    child = "class Kid(Pot): pass\nclass KidStudy(arena.Study):\n  games = Kid\n  theory = lambda _: 'Take all.'"
    game = pot(CURVE, STUDY + child).replace(":Pot", ":Kid")
    (result,) = play(game={"id": game, "seats": 4}, players=["nash"], seating="alone")["results"]
    assert [value["mean"] for value in result["overall"]["curves"]["taken"]["values"]] == [12, 24, 36, 48]
    assert result["game"]["theory"] == "Take all."


def test_payoffs_outside_the_bounds_are_reported_as_they_are():
    game = pot()
    Path("pot.py").write_text(Path("pot.py").read_text().replace("(0, 3 * self.rounds)", "(0, 1)"))
    run = play(game=game, players=["always:3"], seating="alone")
    assert run["results"][0]["players"]["always:3"]["payoff"]["mean"] == 12
    assert "outside its bounds" in Path(run["report"]).read_text()


def test_the_wrong_number_of_payoffs_and_odds_that_dont_add_up_are_errors():
    game = pot()
    Path("pot.py").write_text(
        Path("pot.py").read_text().replace("for seat in range(self.seats)]", "for seat in (0, 1)]")
    )
    with pytest.raises(arena.InputError, match="gives 2 payoffs, but has 3 seats"):
        play(game=game, players=["always:3"], seating="alone")
    with pytest.raises(arena.InputError, match="add up to 4"):
        arena.Chance("coin", [("heads", 1), ("tails", 3)]).draw(arena.Luck(0))
