import functools
import itertools

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import arena
from arena.games.mechanisms.fine_tuning import FineTuning
from arena.plugins.registry import study_of
from arena.reporting.cells import text_of
from arena.solvers.extensive.fine_tuning import Negotiation, efficient, first_best, investment, pareto_range, solutions
from arena.tasks.solve.report import solution_tables
from tests.provider import move, prompt_of
from tests.support import MODEL, alone, play, rows

SEVERAL = {"specialist_cost": [1, 2, 0.5], "unit_fee": [0, 80, 0], "entry_fee": [0, 0, 9000]}
WORKED = {
    "generalist_dictates": (1, 1, 2 / 3),
    "specialist_dictates": (0, 1 / 3, 0),
    "vertical_monopoly": (1 / 2, 2 / 3, 1 / 3),
    "egalitarian": (1 / 2, 0.577350, 0.422650),
    "nash": (1 / 2, 0.622839, 0.377161),
    "kalai_smorodinsky": (1 / 2, 0.699056, 0.300944),
    "best_performance": (1 / 2, 1, 0),  # With equal costs any share does, and the tie goes to the highest total.
}


def plain(generalist, specialist):
    return FineTuning(revenue=1, generalist_cost=generalist, specialist_cost=specialist)


def test_the_worked_investment():
    venture = investment(plain(1, 1), 1 / 2)
    assert (venture.base, venture.performance, venture.payoffs) == (1 / 4, 1 / 2, (3 / 16, 3 / 16))
    assert first_best(plain(1, 1)) == 1 / 2


@pytest.mark.parametrize(("column", "costs"), list(enumerate([(1, 1), (1, 2), (2, 1)])))
def test_the_worked_shares(column, costs):
    solved = {name: venture.share for name, venture in solutions(plain(*costs)).items()}
    assert solved == pytest.approx({name: shares[column] for name, shares in WORKED.items()}, abs=6e-7)


@pytest.mark.parametrize(("c0", "c1"), [(3, 0.7), (0.2, 5)])
def test_the_closed_forms_and_the_efficient_range(c0, c1):
    game = plain(c0, c1)
    ventures = [investment(game, share) for share in np.linspace(0, 1, 51)]
    for share, _, _, payoffs in ventures:
        rest = 1 - share
        assert payoffs == pytest.approx(
            (share**2 / (4 * c0) + share * rest / (2 * c1), share * rest / (2 * c0) + rest**2 / (4 * c1))
        )
    low, high = pareto_range(solutions(game))
    assert (low, high) == pytest.approx((max(0, c1 - c0) / (2 * c1 - c0), c0 / max(c0, 2 * c0 - c1)), abs=1e-6)
    shares = [venture.share for venture in efficient(ventures)]
    assert (shares[0], shares[-1]) == pytest.approx((low, high), abs=0.02)
    assert np.diff(shares) == pytest.approx(0.02)


@pytest.mark.parametrize("parameters", [{"specialist_cost": 2}, {"entry_fee": 3500}, SEVERAL])
@pytest.mark.parametrize("share", [0, 0.2, 0.45, 0.8, 1])
def test_an_optimiser_finds_no_better_investment(parameters, share):
    game = FineTuning(**parameters)
    venture, bases = investment(game, share), np.linspace(0, game.limits[0], 20_001)
    bases = np.append(bases, venture.base)
    generalist = -game.generalist_cost * bases**2
    for seat, (cost, unit_fee, entry_fee) in enumerate(game.firms, 1):
        best = minimize_scalar(
            lambda y, cost=cost, fee=unit_fee: cost * y * y + fee * y - (1 - share) * 100 * y,
            bounds=(0, game.limits[seat]),
            options={"xatol": 1e-9},
        )
        adopting = (1 - share) * 100 * bases - best.fun - entry_fee
        generalist += share * 100 * (bases + best.x) * (adopting > -1e-6)
        assert venture.payoffs[seat] == pytest.approx(max(0, adopting[-1]), abs=1e-3)
    assert venture.payoffs[0] == pytest.approx(generalist.max(), abs=1e-3)


def test_a_generalist_builds_more_to_win_a_specialist_over():
    venture = investment(FineTuning(entry_fee=2500), 0.5)
    assert (venture.base, *venture.payoffs) == pytest.approx((37.5, 1718.75, 0))


@pytest.mark.parametrize("parameters", [{}, {"rounds": 1}, {"rounds": 5, "discount": 1}, {**SEVERAL, "rounds": 6}])
def test_no_other_offer_or_answer_pays(parameters):
    game = FineTuning(**parameters)
    negotiation, seats = Negotiation(game), range(game.seats)

    @functools.cache
    def worth(round, percent=None):
        if round > game.rounds:
            return np.zeros(game.seats)
        percent = negotiation.offers[round - 1] if percent is None else percent
        if all(negotiation.accepts(seat, round, percent) for seat in seats if seat != game.proposer(round)):
            return np.array(negotiation.ventures[percent].payoffs)
        return game.discount * worth(round + 1)

    for round, percent in itertools.product(range(1, game.rounds + 1), range(101)):
        assert worth(round, percent)[game.proposer(round)] <= worth(round)[game.proposer(round)] + 1e-6
        gains = negotiation.ventures[percent].payoffs - game.discount * worth(round + 1)
        assert [negotiation.accepts(seat, round, percent) for seat in seats] == list(gains > -1e-6)


@pytest.mark.parametrize("parameters", [{}, {"entry_fee": 2500}, {"entry_fee": 10**6}, SEVERAL])
def test_equilibrium_players_do_what_is_predicted(parameters):
    result, study = alone("nash", {"id": "fine_tuning", **parameters}), study_of(FineTuning(**parameters))
    paid = [payoff["mean"] for payoff in result["pairings"][0]["payoffs"]]
    assert paid == pytest.approx(study.solution()["payoffs"], abs=1e-6)
    overall = result["overall"]
    for name, figure in result["controls"]["equilibrium"].items():
        assert overall[name]["mean"] == pytest.approx(figure["mean"]), name


def test_specialists_contribute_free_ride_or_stay_out():
    study = study_of(FineTuning(**SEVERAL | {"entry_fee": [0, 0, 20_000]}))
    solved = study.solution()
    assert solved["bargaining_solutions"]["nash"]["conduct"] == ["contributes", "free_rides", "stays_out"]
    assert "Specialist 2 free-rides, Specialist 3 stays out" in study.theory()
    assert [[*map(type, row)] for row in solved["table"]["rows"]] == [[str] * len(solved["table"]["columns"])] * 8


def test_a_negotiation_in_words(provider, hosted):
    replies = iter(["Half is fair.", "I bear the risk.", 80, "Reject", "Meet me halfway.", "50%", "Accept", 35, 25])
    provider.behave = lambda body: move(next(replies))
    run = hosted(game="fine_tuning", players=[MODEL], seating="alone", matches=1)
    assert 'The generalist said: "I bear the risk."' in prompt_of(provider.requests[3])
    assert 'The specialist said: "Meet me halfway."' in prompt_of(provider.requests[6])
    assert rows(run, "matches")[0]["payoffs"] == pytest.approx([0.9 * (3000 - 35**2), 0.9 * (3000 - 25**2)])
    result = run["results"][0]
    overall = result["overall"]
    expected = {"generalist_share": 0.5, "final_performance": 60, "delay": 1, "efficiency": 0.747}
    expected["best_reply_distance"] = (0.1 + 0) / 2
    assert {name: overall[name]["mean"] for name in expected} == pytest.approx(expected)


def test_without_a_deal_nobody_invests_or_earns():
    run = play(game="fine_tuning", players=["always:50/Reject"], seating="alone", matches=1)
    assert rows(run, "matches")[0]["payoffs"] == [0, 0]
    assert run["results"][0]["overall"]["agreement"]["mean"] == 0


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [
        ({"generalist_cost": 0}, "game.generalist_cost can't be 0; give a positive cost"),
        ({"specialist_cost": [1, -2]}, "game.specialist_cost can't be -2; give a positive cost"),
        ({"entry_fee": -1}, "game.entry_fee can't be -1"),
        ({"specialists": 3, "unit_fee": [1, 2]}, "2 numbers and game.specialists is 3"),
        ({"specialist_cost": []}, "game.specialist_cost"),
    ],
)
def test_parameters_without_meaning_are_refused(parameters, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        arena.make("fine_tuning", **parameters)


def test_the_solution_can_be_printed():
    first, *_ = solution_tables(arena.solve("fine_tuning", specialist_cost=2))
    assert ["Generalist share", "0.59"] in [[*map(text_of, row)] for row in first.rows]
