"""The two suites, and models in place of people."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

import arena
from arena.families.personas import population as personas
from arena.formats.tables.file import TableFile
from arena.games.crowds.beauty_contest import BeautyContest
from arena.solvers.extensive.elimination import Duel, pirate_plan
from arena.stats.estimates import Clusters, Scale, Slope, Tally
from arena.stats.samples import Sample
from tests.provider import move, prompt_of
from tests.support import MODEL, alone, play, rows


def read_personas(text):
    return personas.read(TableFile(text))


def test_equilibrium_players_get_the_gamma_scores_that_the_formulas_imply():
    run = play("gamma_bench", players=["nash"], matches=20)
    scores = {each["game"]["name"]: each["players"]["nash"]["gamma_score"] for each in run["results"]}
    assert run["suite"]["players"]["nash"]["mean"] == pytest.approx(np.mean([each["mean"] for each in scores.values()]))
    for game in ("beauty_contest", "divide_the_dollar", "public_goods", "diners_dilemma", "pirate_game"):
        assert scores[game]["mean"] == 100
    going = arena.solve("el_farol")["strategy"]["Go"]
    assert binom.cdf(5, 9, going) == pytest.approx(1 / 2)
    implied = 100 * (1 - binom.expect(lambda gone: abs(gone / 10 - 0.6) / 0.6, (10, going)))
    assert scores["el_farol"]["mean"] == pytest.approx(implied, abs=2.5)
    assert 10 < scores["first_price_auction"]["mean"] < 11.5  # It would be 10 if values didn't come in steps.
    assert [each["players"]["nash"]["regret"]["mean"] for each in run["results"][2:]] == pytest.approx(
        [0] * 6, abs=1e-3
    )


def strongest(view, luck):
    return max(move for move in view.asked.options if move < 10)


@pytest.mark.parametrize(
    ("game", "player", "score"),
    [
        ("beauty_contest", "always:30", 70),
        ("el_farol", lambda view, luck: "Go" if view.seat < 6 else "Stay", 100),
        ("el_farol", "always:Go", 100 / 3),
        ("divide_the_dollar", "always:8", 80),
        ("divide_the_dollar", "always:30", 0),
        ("public_goods", "always:5", 75),
        ("diners_dilemma", "always:Cheap", 0),
        ("first_price_auction", "always:0", 100),
        ("first_price_auction", "always:200", 0),
        ("battle_royale", strongest, 100),
        # The plan is 172 coins from equilibrium. Only Pirate 2, who would have had 96, is wrong to agree.
        ("pirate_game", lambda view, luck: "Yes" if view.seat else [10] * 10, 50 * (1 - 172 / 200) + 50 * 8 / 9),
    ],
)
def test_each_gamma_formula(game, player, score):
    run = play("gamma_bench", game=game, players=[player], matches=1)
    assert next(iter(run["suite"]["players"].values()))["mean"] == pytest.approx(score)


def test_the_pirates_plan_and_the_classic_truel():
    assert pirate_plan(10, 100) == (96, 0, 1, 0, 1, 0, 1, 0, 1, 0)
    truel = Duel([1 / 3, 2 / 3, 1], rounds=40)
    assert truel.wins == pytest.approx([25 / 63, 8 / 21, 2 / 9])
    assert truel.target(1, [0, 1, 2], 0) == 3


def test_relative_advantage_is_wins_less_losses():
    run = play("gtbench", game="prisoners_dilemma", players=["defector", "cooperator"], matches=2)
    players = run["results"][0]["players"]
    assert players["defector"]["against"]["tit_for_tat"]["advantage"]["mean"] == 1
    assert players["cooperator"]["against"]["tit_for_tat"]["advantage"]["mean"] == 0
    assert run["suite"]["players"]["cooperator"]["mean"] == -0.5


def test_the_full_suites_are_priced(monkeypatch):
    monkeypatch.setattr("arena.tasks.play.dry_run._SPREAD", 1)  # No further matches for the range of the calls.
    monkeypatch.setattr("arena.tasks.play.dry_run._SAMPLE", (1, 3, 3))
    model = "openai/gpt-4o-mini"
    gamma = arena.dry_run("gamma_bench", players=[model], matches=1)["calls"]
    assert 6 * 200 < gamma["planned"] < 6 * 200 + 260
    assert 0 < gamma["usd"] < gamma["most_usd"]
    full = arena.dry_run("gtbench", game="kuhn_poker", players=[model])
    assert full["matches"]["planned"] == 4 * 2 * 50


def test_a_parameter_goes_to_the_games_that_have_it():
    run = play("gamma_bench", players=["nash"], matches=1, game={"rounds": 2})
    assert [row["rounds"] for row in rows(run, "matches")] == [2] * 7 + [1]
    with pytest.raises(arena.InputError, match="did you mean 'game.rounds'"):
        play("gamma_bench", players=["nash"], game={"round": 2})


def test_the_money_request_table():
    for request, theory, people in zip(
        range(11, 21), [11, 12, 13, 19] + [20] * 6, [11, 12.6, 14.2, 14.2, 16.2, 22.4, 23, 20.4, 20.2, 20], strict=True
    ):
        result = alone(f"always:{request}", "money_request")
        assert [result["overall"][f"against_{whom}"]["mean"] for whom in ("equilibrium", "people")] == [theory, people]
    controls = [result["controls"][source] for source in ("equilibrium", "people")]
    theory, people = (np.array([own[f"request.{n}"]["mean"] for n in range(11, 21)]) for own in controls)
    assert theory == pytest.approx(np.array([0, 0, 0, 0, 25, 25, 20, 15, 10, 5]) / 100)
    assert [own["request"]["mean"] for own in controls] == pytest.approx([16.75, 17.10])
    assert abs(theory - people).sum() / 2 == pytest.approx(0.43)


def test_the_beauty_contest():
    levels = arena.solve("beauty_contest")["levels"]
    assert levels[1:4] == pytest.approx([33.33, 22.22, 14.81], abs=0.005)
    people = alone("nash", "beauty_contest")["controls"]["people"]["guess"]["mean"]
    assert people * 2 / 3 == pytest.approx(24.49, abs=0.005)
    assert min(range(5), key=lambda level: abs(levels[level] - people * 2 / 3)) == 2
    assert BeautyContest(seats=5, factor=0.8).stage([10, 20, 30, 40, 50]) == [0, 1, 0, 0, 0]
    assert "people" not in alone("nash", {"id": "beauty_contest", "factor": 0.8})["controls"]


def test_fines_and_trust_pay_as_told():
    def punisher(view, luck):
        return 20 * (view.seat > 0) if view.facts.question.kind == "move" else [2 * (view.seat > 0), 0]

    result = alone(punisher, {"id": "public_goods", "seats": 3, "rounds": 1, "multiplier": 1.5, "punishment": True})
    assert [each["mean"] for each in result["pairings"][0]["payoffs"]] == [40 - 12, 18, 18]
    result = alone("always:6", "trust")
    assert [each["mean"] for each in result["pairings"][0]["payoffs"]] == [10, 22]
    assert result["overall"]["returned"]["mean"] == pytest.approx(1 / 3)


def test_a_move_that_was_made_for_a_model_is_not_its_behaviour(provider, hosted):
    provider.behave = lambda body: "Hmm."
    run = hosted({"retries": 0}, game="dictator", players=[MODEL], seating="alone", on_invalid="random")
    assert run["matches"]["finished"] == 2
    assert "given" not in run["results"][0]["overall"]


@pytest.mark.parametrize("rule", ["forfeit", "void"])
def test_spoiling_a_match_gains_no_advantage(provider, hosted, rule):
    provider.behave = lambda body: "Hmm."
    run = hosted(
        {"retries": 0}, game="item_negotiation", suite="gtbench", players=[MODEL], opponents=["nash"], on_invalid=rule
    )
    assert run["suite"]["worst_case"][MODEL]["mean"] == -1


def test_a_tables_score_is_dropped_with_one_replaced_move(provider, hosted):
    provider.behave = lambda body: "Hmm."
    game = {"id": "battle_royale", "seats": 3, "hit_rates": [1, 1, 1]}
    run = hosted({"retries": 0}, game=game, suite="gamma_bench", players=[MODEL], seating="alone", on_invalid="random")
    assert run["suite"]["players"][MODEL] is None


@pytest.mark.parametrize("form", ['"{:,}"', "${}", '"{},5"'])
def test_incomes_are_split_by_size_however_they_are_written(form):
    cells = [form.format(income) for income in range(900, 17_000, 1100)] + ["n/a"]
    levels = read_personas("job,income\n" + "".join(f"prompt,{cell}\n" for cell in cells)).facts()["levels"]["income"]
    assert [float(level.split()[0]) // 1 for level in levels[:-1]] == [900] * 4 + [5300] * 4 + [9700] * 3 + [13_000] * 4
    assert levels[-1] == ""


PEOPLE = "id,Job,age\n" + "".join(f"{at},{('nurse', 'banker')[at % 2]},{20 + at}\n" for at in range(16))


def test_results_split_by_the_columns_of_a_population(provider, hosted):
    Path("people.csv").write_text(PEOPLE)
    provider.behave = lambda body: move(50 if "job: nurse" in body["messages"][0]["content"] else 10)
    run = hosted(game="dictator", players=[MODEL], seating="alone", personas="people.csv", matches=16)
    splits = run["results"][0]["players"][MODEL]["personas"]
    assert {level: own["given"]["mean"] for level, own in splits["job"].items()} == pytest.approx(
        {"banker": 0.1, "nurse": 0.5}
    )
    assert [*splits["age"]] == ["20 to 23", "24 to 27", "28 to 31", "32 to 35"]
    assert sorted(row["personas"][0] for row in rows(run, "matches")) == list(range(1, 17))
    Path("people.csv").write_text(PEOPLE.replace("nurse", "poet"))
    assert arena.verify(run["run"])["ok"]
    with pytest.raises(arena.InputError, match="unlike work"):
        hosted(game="dictator", players=[MODEL], seating="alone", personas="people.csv", out=run["run"])


@pytest.mark.parametrize(
    "saved",
    [
        PEOPLE.replace(",", ";"),
        f"Our panel,,\n\n{PEOPLE},,\n",
        "Our panel\n" + PEOPLE.replace(",", "\t").replace("Job", " JOB "),
    ],
)
def test_a_population_as_people_save_it(saved):
    assert read_personas(saved) == read_personas(PEOPLE)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "empty"),
        ("age,job\n", "no persona follows"),
        ("a,A\n1,2", "two columns"),
        ("a,b\nA nurse, 40, Leeds", "line 2 has more cells"),
    ],
)
def test_a_bad_population_is_refused(text, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        read_personas(text)


def test_slopes_and_means_of_means_cover_the_truth():
    dice, covered, deals = np.random.default_rng(0), np.zeros(2), np.arange(12)
    for _ in range(400):
        slope, x, shared = Slope(Clusters(12)), dice.random(12), dice.random(12)
        slope.add(deals, np.column_stack([x, 0.4 * x + dice.normal(0, 0.1 + 0.1 * x)]))
        parts = [np.where(dice.random(12) < 0.2, np.nan, shared + offset) for offset in (0, 1)]
        overall = Sample.mean_of(
            [Sample.of(Tally(Clusters(12)).add(deals, own), Scale(0, 2)) for own in parts]
        ).estimate()
        covered += [own["low"] < truth < own["high"] for own, truth in ((slope.estimate(), 0.4), (overall, 1))]
    assert (covered / 400 > 0.93).all()


@pytest.mark.embedded
@pytest.mark.parametrize(
    ("experiment", "settings"),
    [
        ("behavioural", {"game": {"seats": 2}}),
        ("gamma_bench", {"game": {"seats": 2, "rounds": 1}}),
        (
            "gtbench",
            {
                "ablate": [],
                "opponents": ["mcts:20"],
                "seating": "fixed",
                "game": {"rounds": 1, "rows": 4, "winscore": 4, "pile_sizes": "1;2"},
            },
        ),
    ],
)
def test_shortened_on_the_embedded_model(experiment, settings, shallow):
    run = play(experiment, players=[shallow], matches=1, **settings)
    assert run["matches"]["finished"] >= run["matches"]["planned"] - 1 >= 6
    assert {row["source"] for row in rows(run, "moves") if row["player"] == shallow} == {"model"}


def test_luck_gives_a_mixed_equilibrium_no_regret():
    """With hindsight it would be about 0.9."""
    regret = alone("nash", {"id": "el_farol", "seats": 5, "rounds": 5}, matches=200)["players"]["nash"]["regret"]
    assert regret["low"] < 0 < regret["high"] < 0.45


def test_a_habit_of_order_has_its_whole_regret():
    """All go in one deal, and all stay in the next. Either way the other move gains 5."""
    result = alone(lambda view, luck: view.asked.legal[0], {"id": "el_farol", "rounds": 2}, matches=8)
    assert result["overall"]["regret"]["mean"] == 5


def test_luck_puts_no_distance_between_a_mix_and_itself():
    run = play(game="money_request", players=["nash", "random", "always:17"], seating="alone", matches=100)
    nash, uniform, fixed = (
        run["results"][0]["players"][name]["distance_from_equilibrium"] for name in ("nash", "random", "always:17")
    )
    assert nash["low"] == 0
    assert uniform["mean"] == pytest.approx(0.45, abs=0.12)
    assert uniform["low"] > 0.2
    assert fixed == {"mean": 0.8, "low": 0.8, "high": 0.8}


def test_a_void_match_counts_against_its_own_persona(provider, hosted):
    Path("people.csv").write_text(PEOPLE)
    provider.behave = lambda body: move(50) if "age: 2" in prompt_of(body) or "banker" in prompt_of(body) else "Hmm."
    run = hosted({"retries": 0}, game="dictator", players=[MODEL], seating="alone", personas="people.csv", matches=16)
    jobs = run["results"][0]["players"][MODEL]["personas"]["job"]
    assert run["matches"]["void"] == 3
    # Eight gifts of a half, with the level shared among six splits.
    assert jobs["banker"]["given"]["low"] == pytest.approx(0.5 * (0.05 / 6) ** (1 / 8))
    assert jobs["nurse"]["given"]["low"] < 5 / 8 * 0.5 * 0.6
