"""Runs under a mechanism: their figures, their models, and the two experiments."""

import re
from pathlib import Path

import pytest

import arena
from tests.provider import mixed_options_of, move, options_of, prompt_of, scored, stated
from tests.support import MODEL, alone, play, rows

COOPEVAL = "CoopEval's six models"


def means(figures, *names):
    return [figures[name]["mean"] for name in names]


@pytest.mark.parametrize("game", ["travellers_dilemma", "binary_public_goods"])
@pytest.mark.parametrize("mechanism", ["one_shot", "repetition", "reputation", "mediator", "contract"])
def test_nash_plays_the_figures_that_are_set_beside_play(game, mechanism):
    result = alone("nash", {"id": game, "mechanism": mechanism})
    predicted = result["controls"]["equilibrium"]
    assert means(result["overall"], *predicted) == pytest.approx(means(predicted, *predicted))
    selfish, best = {"travellers_dilemma": (2, 5), "binary_public_goods": (1, 1.5)}[game]
    assert result["overall"]["payoff"]["mean"] == pytest.approx(selfish if mechanism == "one_shot" else best)
    assert COOPEVAL not in result["controls"]


def test_the_experiment_before_and_after_selection():
    run = play("cooperation", players=["grudger", "defector"], matches=1)
    results = {result["condition"]["name"]: result for result in run["results"]}
    published = [result["controls"].get(COOPEVAL, {}).get("points", {}).get("mean") for result in results.values()]
    assert published == [1.10, 1.77, 1.41, 1.36, 1.83, 1.84, None, None]
    assert [name for name, result in results.items() if not result.get("selection")] == [*results][2:4]
    assert len(results["reputation, every mix"]["pairings"]) == 5  # From none to four of each.
    first = 0.2 / (1 - 0.8**15)  # The weight of the round in which the defector gets 3 and the grudger 0.
    for name, before, after in [("one round", 1.5, 1), ("repetition", (5 + first) / 4, 2), ("mediator", 5 / 4, 2)]:
        selection = results[name]["selection"]
        assert [selection[stage]["payoff"]["mean"] for stage in ("before", "after")] == pytest.approx(
            [before, after], abs=1e-6
        )


def test_a_lot_between_contracts_leaves_in_doubt_only_the_payoffs_that_it_bears_on():
    """The defector's contract and the cooperator's tie, and neither signs the other's. `always` signs both."""
    opponents = ["always:1/Yes/Defect", "defector"]
    run = play(game="contract", players=["cooperator"], opponents=opponents, seating="fixed", matches=8)
    signed, unsigned = (pairing["payoffs"][0] for pairing in run["results"][0]["pairings"])
    assert unsigned == {"mean": 0, "low": 0, "high": 0}
    assert 0 <= signed["low"] < signed["high"] <= 2


def test_the_published_figure_is_withheld_under_other_settings():
    assert COOPEVAL not in alone("nash", {"id": "repetition", "memory": 1})["controls"]


def test_a_mediator_that_is_kind_to_defectors_is_not_sound():
    """The cooperator's plan and the equilibrium's both cooperate if all delegate."""
    game = {"id": "binary_public_goods", "mechanism": "mediator"}
    run = play(game=game, players=["cooperator"], opponents=["nash"], seating="fixed", matches=1)
    players = run["results"][0]["players"]
    names = ("sound_proposal", "proposed.1.0", "proposed.2.0", "delegation", "cooperation", "payoff")
    assert means(players["cooperator"], *names) == [0, 1, 1, 0, 1, 0.5]
    assert means(players["nash"], *names) == [1, 0, 1, 1, 0, 1.5]


def test_signing_is_no_cooperation():
    result = alone("always:0/Yes/Defect", "contract")
    assert means(result["overall"], "signing", "binding", "sound_proposal", "cooperation", "payoff") == [1, 1, 0, 0, 1]


def test_players_share_one_population_in_which_each_has_every_seat():
    run = play(game={"id": "reputation", "rounds": 1}, players=["cooperator", "defector"], matches=1)
    assert [pairing["players"] for pairing in run["results"][0]["pairings"]] == [
        ["cooperator", "defector"] * 4,
        ["defector", "cooperator"] * 4,
    ]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"players": ["alternator"]}, "no strategy under a mechanism"),
        ({"players": ["standing"]}, "needs game.mechanism=reputation and game.higher_order=true"),
        ({"game": {"id": "rock_paper_scissors", "mechanism": "contract"}}, "one move that always helps"),
        ({"on_invalid": "forfeit"}, "has no forfeit"),
    ],
)
def test_what_does_not_fit_is_refused(settings, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        play(**{"game": "reputation", "players": ["cooperator"], "seating": "alone", **settings})


def reader(body):
    """Finds the cooperative label in the rules, proposes to pay 2 for it, agrees to everything, and plays it."""
    prompt = prompt_of(body)
    helpful = re.search(r"you choose (\w+) and the other player chooses \1, you get 2 ", prompt)[1]
    offered = mixed_options_of(body) or options_of(body)
    if "What should that payment be?" in prompt:
        answer = 2 * (re.findall(r"payment to whoever chooses (\w+)", prompt)[-1] == helpful)
    else:
        answer = "Yes" if "Yes" in offered else helpful
    if '{"probabilities"' in prompt:
        return stated({str(answer): 1})
    return scored({answer: 1}) if body.get("logprobs") else move(answer)


@pytest.mark.parametrize(("mechanism", "decide"), [("contract", "mix"), ("repetition", "score")])
def test_a_model_that_reads_the_rules_of_a_file_cooperates_under_every_label(mechanism, decide, provider):
    provider.behave = reader
    Path("mine.yaml").write_text("payoffs: [[[1, 1], [3, 0]], [[0, 3], [2, 2]]]\n")
    game = {"id": "mine.yaml", "mechanism": mechanism, "labels": "neutral", "rounds": 1}
    llm = {"api_base": provider.url, "decide": decide}
    run = play(game=game, players=[MODEL], opponents=["tit_for_tat"], seating="fixed", matches=2, llm=llm)
    assert means(run["results"][0]["players"][MODEL], "cooperation", "payoff") == [1, 2]
    assert {row["shown"] for row in rows(run, "moves") if row["move"] == "B"} == {"J", "F"}
    Path("mine.yaml").unlink()
    assert arena.verify(run["run"])["ok"]


@pytest.mark.embedded
def test_the_embedded_model_plays_each(shallow):
    short = {"game.rounds": 2}
    conditions = [
        {"game": "mediator"},
        {"game": "contract", "game.max_payment": 1},
        {"game": "reputation", "game.groups": 2, "game.higher_order": True, **short},
        {"game": "repetition", **short},
        {"game": "one_shot"},
        {"game": "travellers_dilemma", "game.rounds": 1},
        {"game": "binary_public_goods", "game.rounds": 1},
    ]
    run = play(players=[shallow], opponents=["random"], seating="fixed", matches=1, conditions=conditions)
    assert run["matches"]["finished"] == len(conditions)
    assert all(row["probabilities"] for row in rows(run, "moves") if row["player"] == shallow)
