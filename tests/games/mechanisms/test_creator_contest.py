import itertools

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import arena
from arena.common.errors import InputError
from arena.games.mechanisms.creator_contest import Profile
from arena.plugins.registry import equilibrium_player
from arena.reporting.cells import text_of
from arena.solvers.mechanisms.creator_contest import gains, given_adopters, pure_equilibrium
from arena.tasks.solve.report import solution_tables
from tests.support import alone

TULLOCK = {"ai_learning": 1, "crowding": 1, "cost_power": 1}
CYCLES = [{"costs": [1, 1], "ai_strength": 2}, {"costs": [1, 2, 4], "crowding": 0.5}]


def rules(**parameters):
    return arena.make("creator_contest", **parameters).game


def solved(**parameters):
    game = rules(**parameters)
    return game, pure_equilibrium(game).equilibrium


def textbook(game, seat, output, others, copies, topic):
    """A creator's profit from a topic, as the paper writes it. An `output` of None is the use of the AI."""
    total = others + (output or 0)
    if not total:
        return 0
    generated = game.ai_strength * total**game.ai_learning
    price = game.audience[topic] / (copies * generated + total**game.crowding)
    return price * generated if output is None else price * output - game.unit_costs[seat] * output**game.cost_power


def searched_gain(game, profile, seat):
    """By SciPy's search of the textbook's profit."""
    adopted, tool = bool(profile.adopted[seat]), game.ai == "tool"
    copies = profile.adopted.sum() - adopted if tool else 1
    now = by_hand = with_ai = 0
    for topic, outputs in enumerate(profile.outputs.T):
        others = np.delete(outputs, seat).sum()
        now += textbook(game, seat, None if adopted else outputs[seat], others, copies + adopted, topic)
        with_ai += textbook(game, seat, None, others, copies + 1, topic)
        by_hand -= minimize_scalar(
            lambda output, *given: -textbook(game, seat, output, *given),
            bounds=(0, game.most),
            args=(others, copies, topic),
            options={"xatol": 1e-11},
        ).fun
    return max(by_hand, with_ai * tool, now) - now


@pytest.mark.parametrize(("strength", "expected"), [(0, 25), (1, 12.5)])
def test_two_equal_creators_play_a_tullock_contest(strength, expected):
    game, profile = solved(costs=[1, 1], ai_strength=strength, **TULLOCK)
    assert [*profile.outputs.flat, *game.profits(profile)] == pytest.approx([expected] * 4)


@pytest.mark.parametrize("seats", [3, 10, 1000])
def test_tullocks_formula(seats):
    _, profile = solved(seats=seats, costs=2, ai_strength=3, **TULLOCK)
    assert profile.outputs == pytest.approx(100 * (seats - 1) / (4 * seats**2 * 2))


def test_the_worked_values():
    game, profile = solved()
    assert profile.outputs[:, 0] == pytest.approx([7.297007, 3.728818, 1.344278], abs=1e-6)
    assert game.profits(profile) == pytest.approx([35.837243, 13.984906, 3.998962], abs=1e-6)
    assert solved(ai_strength=0)[1].outputs[:, 0] == pytest.approx([8.369351, 4.568828, 1.754517], abs=1e-6)


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"audience": [100, 5, 40], "cost_power": 3},
        {"costs": [1, 1.5, 50], **TULLOCK},
        {"costs": [200, 300], "ai_learning": 0, "cost_power": 1},
        {"cost_power": 1.0001, "ai_learning": 1, "crowding": 0.6},
        {"ai": "tool"},
        {"ai": "tool", "costs": [9, 1, 3, 5, 2], "audience": [100, 30], "ai_strength": 0.3},
    ],
)
def test_an_independent_search_finds_no_gain_in_equilibrium_and_the_same_gains_outside(parameters):
    game, profile = solved(**parameters)
    seats, dice = range(game.size), np.random.default_rng(0)
    assert max(searched_gain(game, profile, seat) for seat in seats) < 1e-9
    adopted = (np.arange(game.size) == 0) & (game.ai == "tool")
    wild = Profile(dice.random(profile.outputs.shape) * ~adopted[:, None], adopted)
    assert gains(game, wild) == pytest.approx([searched_gain(game, wild, seat) for seat in seats], abs=1e-6)


def test_a_rival_squeezes_the_dear_most_and_entry_lowers_every_output():
    (plain, before), (game, after) = solved(ai_strength=0), solved(ai_strength=2)
    kept = game.profits(after) / plain.profits(before)
    assert 1 > kept[0] > kept[1] > kept[2] > 0
    assert (solved(costs=[1, 2, 4, 3], ai_strength=2)[1].outputs[:3] < after.outputs).all()


def test_the_dearest_adopt_and_more_do_as_the_ai_improves():
    adopters = [
        solved(ai="tool", costs=[2, 4, 1], ai_strength=strength)[1].adopted.tolist() for strength in (0, 0.5, 1)
    ]
    assert adopters == [[False, False, False], [False, True, False], [True, True, False]]


@pytest.mark.parametrize("parameters", CYCLES)
def test_there_may_be_no_pure_equilibrium(parameters):
    game = rules(ai="tool", **parameters)
    for adopted in itertools.product([False, True], repeat=game.size):
        profile = given_adopters(game, np.array(adopted))
        assert max(searched_gain(game, profile, seat) for seat in range(game.size)) > 0.01
    solution = arena.solve(game)
    assert solution["exists"] is False
    assert "no pure equilibrium exists:" in solution["theory"]
    with pytest.raises(InputError, match="no pure equilibrium exists"):
        equilibrium_player(game)


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr("arena.solvers.mechanisms.creator_contest._MOST_SETS", 4)
    search = pure_equilibrium(rules(ai="tool", **CYCLES[1]))
    assert search == (None, False)
    assert "were not tried" in search.failure


def test_a_thousand_creators_are_solved_and_a_few_are_shown():
    solution = arena.solve("creator_contest", seats=1000)
    assert len(solution["creators"]) == 1000
    assert solution["largest_gain"] < 1e-12
    rows = [[*map(text_of, row)] for row in [*solution_tables(solution)][-1].rows]
    assert (len(rows), rows[0][:2], rows[-1][:2]) == (12, ["1", "1"], ["1000", "4"])


def test_nobody_is_paid_if_all_adopt_and_adoption_is_secret_until_outputs_are_chosen():
    game = rules(ai="tool")
    assert game.payoffs(game.after(game.start(), {0: 1, 1: 1, 2: 1})) == [0, 0, 0]
    one, two = (game.view(game.after(game.start(), {0: 0, 1: way, 2: 1}), 0) for way in (0, 1))
    assert one == two


@pytest.mark.parametrize("parameters", [{}, {"ai": "tool", "audience": [100, 40], "rounds": 2}])
def test_nash_plays_what_theory_predicts(parameters):
    result = alone("nash", {"id": "creator_contest", **parameters})
    predicted = {name: figure["mean"] for name, figure in result["controls"]["equilibrium"].items()}
    assert {name: result["overall"][name]["mean"] for name in predicted} == pytest.approx(predicted)
    assert predicted["regret"] == 0
    roles = result["players"]["nash"]["roles"]
    assert roles["cheap"]["output"]["mean"] > roles["dear"]["output"]["mean"]


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [
        ({"costs": [1, -2]}, "game.costs holds -2; each must be positive"),
        ({"costs": 0}, "game.costs holds 0"),
        ({"costs": [1, 2], "seats": 3}, "2 costs for 3 seats"),
        ({"costs": [1, 2], "cost_ratio": 9}, "only one of them"),
        ({"audience": []}, "one number for each topic"),
        ({"ai_strength": -1}, "ai_strength"),
        ({"crowding": 0.01, "cost_power": 1}, "output above 1e9"),
    ],
)
def test_bad_parameters_are_refused(parameters, complaint):
    with pytest.raises(InputError, match=complaint):
        rules(**parameters)
