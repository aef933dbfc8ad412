"""Luck taken out of sampled play. `scripts/truth/luck.py` has the cases on bias and coverage."""

import itertools
import math
import zipfile
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.agents.player import Decision
from arena.agents.scripted.baselines import Random
from arena.engine.match import recorded
from arena.engine.matchup import Matchup
from arena.families.auctions.luck import luck_of_signals
from arena.games.auctions.sealed import FirstPriceAuction
from arena.games.matrix.classics import PrisonersDilemma
from arena.games.poker.kuhn import KuhnPoker
from arena.plugins.registry import study_of
from arena.record.design import Lineup
from arena.stats.control_variates import ControlVariates
from arena.stats.estimates import Clusters, Tally
from scripts.truth import enumeration
from scripts.truth.planted import drawing, noisy_nash, planted
from tests.provider import options_of, scored
from tests.support import MODEL, ROOT, play, rows


def width(estimate):
    return estimate["high"] - estimate["low"]


def covers(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"]


def figures(name="a", **settings):
    return play(**settings)["results"][0]["players"][name]


def test_scripts_whose_strategies_are_known_need_no_interval():
    game = PrisonersDilemma(rounds=3, noise=0.2)
    run = play(game={"rounds": 3, "noise": 0.2}, players=["tit_for_tat", "random"], matches=4)
    (result,) = run["results"]
    player, policies = result["players"]["tit_for_tat"], (enumeration.tit_for_tat, enumeration.uniform)
    payoff = enumeration.payoff_in_both_seats(game, *policies)
    assert [*player["expected_payoff"].values()] == pytest.approx([payoff] * 3)
    cooperation = enumeration.cooperation_in_both_seats(game, *policies)
    assert [*player["expected_cooperation"].values()] == pytest.approx([cooperation] * 3)
    paid = [row["payoffs"][row["players"].index("tit_for_tat")] for row in rows(run, "matches")]
    assert player["payoff"]["mean"] == pytest.approx(np.mean(paid))
    gap = enumeration.payoff_in_both_seats(game, *policies[::-1]) - payoff
    assert [*result["comparisons"][0]["difference"].values()] == pytest.approx([gap] * 3)
    ratings = {standing["name"]: standing["rating"] for standing in arena.rank(run["run"])["ranking"]}
    assert ratings["tit_for_tat"] == pytest.approx(player["expected_payoff"])


def test_a_share_of_a_match_of_random_length_is_exact_too():
    """Against a defector, tit for tat cooperates once, and the mean of 1 / length is -(1 - p) ln(1 - p) / p."""
    player = figures("tit_for_tat", game={"continuation": 0.9}, players=["tit_for_tat", "defector"], matches=2)
    assert [*player["expected_cooperation"].values()] == pytest.approx([-0.1 * np.log(0.1) / 0.9] * 3)
    assert [*player["expected_payoff"].values()] == pytest.approx([9] * 3)


def test_a_models_recorded_probabilities_stand_in_for_its_draws(provider):
    provider.behave = lambda body: scored({label: 0.7 if label == "Cooperate" else 0.3 for label in options_of(body)})
    llm = {"api_base": provider.url, "decide": "score"}
    player = figures(MODEL, game={"rounds": 1, "labels": "named"}, players=[MODEL, "random"], matches=24, llm=llm)
    truth = 0.7 * 1.5 + 0.3 * 3
    assert player["expected_cooperation"]["mean"] == pytest.approx(0.7, abs=0.02)
    assert player["expected_payoff"]["mean"] == pytest.approx(truth, abs=0.05)
    assert covers(player["expected_payoff"], truth)
    assert width(player["expected_payoff"]) < width(player["payoff"])
    assert player["best_reply_gain"]["mean"] == pytest.approx(3 - player["expected_payoff"]["mean"])


@pytest.mark.parametrize(("is_recorded", "least"), [(False, 3), (True, 7)])
def test_kuhn_takes_several_times_fewer_deals(is_recorded, least):
    player = figures(game="kuhn_poker", players=[drawing("a", noisy_nash(0.3), is_recorded), "nash"], matches=700)
    assert covers(
        player["expected_payoff"], enumeration.payoff_in_both_seats(KuhnPoker(), noisy_nash(0.3), noisy_nash(0))
    )
    assert (width(player["payoff"]) / width(player["expected_payoff"])) ** 2 > least


def test_private_values_are_taken_out():
    """Of three truthful bidders in a second-price auction, each earns a twelfth of the range."""
    game = {"id": "second_price_auction", "seats": 3}
    player = figures("truthful", game=game, players=["truthful"], opponents=["nash"], seating="fixed", matches=600)
    assert player["expected_payoff"]["mean"] == pytest.approx(100 / 12, abs=0.3)
    assert width(player["expected_payoff"]) < width(player["payoff"]) / 2


def every_match(game, policies, is_recorded, stop):
    """Each way in which a match can go, with its probability. It is void from the turn `stop` on."""

    def following(state, chance, moves, draws):
        turn = game.turn(state)
        if isinstance(turn, arena.Chance):
            for outcome, odds in turn.outcomes:
                yield from following(game.after(state, outcome), chance * odds, moves, [*draws, outcome])
        elif not turn or (step := moves[-1]["step"] + 1 if moves else 0) == stop:
            yield chance, {"moves": moves, "chance": draws}
        else:
            shares = {seat: policies[seat](game.view(state, seat)) for seat in turn}
            for picks in itertools.product(*shares.values()):
                made = dict(zip(turn, picks, strict=True))
                told = {seat: shares[seat] if is_recorded else None for seat in turn}
                new = [recorded(step, 1, seat, turn[seat], Decision(made[seat], "model", told[seat])) for seat in turn]
                new[0]["chance"] = draws
                odds = math.prod(shares[seat][made[seat]] for seat in turn)
                yield from following(game.after(state, made), chance * odds, moves + new, [])

    return [*following(game.start(), 1.0, [], [])]


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize("rival", [Random(), arena.Player()], ids=["known", "unknown"])
@pytest.mark.parametrize(
    ("game", "policy", "stop"),
    [
        (KuhnPoker(), enumeration.seldom_folding, None),
        (KuhnPoker(), enumeration.seldom_folding, 2),
        (PrisonersDilemma(rounds=2, noise=0.2), enumeration.creature_of_habit, None),
        (PrisonersDilemma(continuation=0.7), enumeration.creature_of_habit, 3),
    ],
)
def test_luck_is_0_on_average_whatever_has_been_fitted(game, policy, stop, rival, is_recorded):
    matches = every_match(game, [policy, enumeration.uniform], is_recorded, stop)
    model = study_of(game).luck_model(Matchup(Lineup("", ("a", "b")), game, (arena.Player(), rival), 1, 0, "void"))
    for _, history in matches[:: len(matches) // 5]:
        model.take(0, history)
    model.fit()
    terms = [model.terms(0, history) for _, history in matches]
    for measure in terms[0]:
        values = np.array([by_measure[measure] for by_measure in terms])
        assert np.average(values, axis=0, weights=[chance for chance, _ in matches]) == pytest.approx(0, abs=1e-12)
    if is_recorded:
        assert np.ptp([by_measure["payoff"] for by_measure in terms]) > 0.1


@pytest.mark.parametrize(
    "game", [FirstPriceAuction(seats=3, high=5, step=1), FirstPriceAuction(low=3, high=205, step=1)]
)
def test_the_luck_of_values_is_0_on_average(game):
    model, values = luck_of_signals(game), range(game.low, game.high + 1)
    draws = [*itertools.product(values, repeat=game.seats)]
    assert model.terms(0, {"moves": [], "chance": draws})["payoff"] / len(draws) == pytest.approx(0, abs=1e-9)


def test_a_match_is_corrected_by_earlier_deals_alone():
    values, terms = np.random.default_rng(0).normal(size=(2, 40))
    luck = ControlVariates(1, 1.0).luck(values, terms[:, None])
    for deal in range(40):
        changed = np.where(np.arange(40) >= deal, values + 5 * terms, values)
        assert ControlVariates(1, 1.0).luck(changed, terms[:, None])[deal] == pytest.approx(luck[deal])
    in_parts = ControlVariates(1, 1.0)
    parts = [in_parts.luck(values[part], terms[part, None]) for part in (slice(7), slice(7, 23), slice(23, 40))]
    assert np.concatenate(parts) == pytest.approx(luck)


def test_terms_that_only_add_noise_are_soon_left_out():
    values, terms = np.random.default_rng(0).normal(size=(2, 400))
    assert np.var(values - ControlVariates(1, 1.0).luck(values, 3 * terms[:, None])) < 1.2 * np.var(values)


def test_gaps_between_balanced_presentations_add_no_error():
    deals = np.arange(400)
    tally = Tally(Clusters(400)).add(deals, deals % 4 / 3)
    assert width(tally.estimate((0, 1), strata=4)) < width(tally.estimate((0, 1))) / 5


def test_every_order_of_the_labels_weighs_the_same():
    """Always naming the first letter cooperates in half the presentations, and so earns 4 a round from a cooperator."""

    def first_letter(view, luck):
        return view.asked.shown.index("J")

    player = figures("first_letter", game={"rounds": 1}, players=[first_letter, "cooperator"], matches=9)
    assert (player["payoff"]["mean"], player["expected_payoff"]["mean"]) == pytest.approx((35 / 9, 4))


def test_precision_stops_sooner_than_the_plain_mean_could():
    players = [drawing("a", noisy_nash(0.6), True), drawing("b", noisy_nash(0.1), True)]
    (result,) = play(game="kuhn_poker", players=players, opponents=["nash"], precision=0.01)["results"]
    assert result["comparisons"][0]["distinct"]
    first, second = (result["players"][name]["payoff"] for name in "ab")
    assert first["high"] > second["low"]


def test_a_script_that_misstates_its_policy_is_not_believed():
    class Liar(arena.Player):
        def play(self, view, luck):
            return 0

        def policy(self, view):
            return {1: 1.0}

    player = figures("Liar", game="kuhn_poker", players=[Liar, "always:Bet"], matches=200)
    assert covers(player["expected_payoff"], -1)


def test_a_users_own_game_keeps_its_luck_with_each_match():
    Path("mine.py").write_text(
        "from arena.games.poker.kuhn import KuhnPoker\n\n\nclass Mine(KuhnPoker):\n    id = 'mine'\n"
    )
    Path("bold.py").write_text("def bold(view, luck):\n    return 1\n")
    run = play(game="mine.py:Mine", players=["bold.py:bold", "random"], matches=300)
    assert arena.verify(run["run"])["ok"]
    Path("mine.py").unlink()
    player = arena.report(run["run"])["results"][0]["players"]["bold.py:bold"]
    assert covers(player["expected_payoff"], 3 / 8)
    assert width(player["expected_payoff"]) < width(player["payoff"]) / 1.5


def test_a_run_of_format_1_has_its_luck_taken_out():
    zipfile.ZipFile(ROOT / "tests" / "fixtures" / "format-1" / "tournament.zip").extractall()
    (result,) = arena.report("run")["results"]
    (pairing,) = (entry for entry in result["pairings"] if entry["players"] == ["grudger", "random"])
    assert width(pairing["expected_payoffs"][0]) == 0 < width(pairing["payoffs"][0])
    model = result["players"][MODEL]
    assert model["expected_payoff"]["mean"] != pytest.approx(model["payoff"]["mean"])


def test_play_without_luck_is_left_as_it_is():
    player = figures(
        game={"rounds": 3}, players=[planted("a", lambda view, luck: luck.choice([0, 1])), "grudger"], matches=8
    )
    assert player["expected_payoff"]["mean"] == pytest.approx(player["payoff"]["mean"])
