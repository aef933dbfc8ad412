"""Each module makes the calls of its method, and its product reaches the move."""

import itertools
import json
import re
from collections import Counter

import numpy as np
import pytest

import arena
from arena.agents.llm.modules import known_modules
from arena.agents.llm.tools import BUILT_IN, built_in_tools
from arena.plugins.registry import equilibrium_player
from tests.provider import move, options_of, prompt_of, scored, steady
from tests.support import MODEL, exports, only_thorough, play, rows

FIVE = arena.MatrixGame(payoffs=np.moveaxis(np.indices([2] * 5), 0, -1).tolist(), actions=[["L", "R"]] * 5)
DILEMMA = {"rounds": 1, "labels": "named"}


def last_paragraph(body):
    return prompt_of(body).split("\n\n")[-1]


def free(body):
    return "use JSON" in last_paragraph(body)


@pytest.mark.parametrize(
    ("module", "purposes"),
    [
        ("cot", {"move": 1}),
        ("vote", {"sample": 5}),
        ("cot+vote:3", {"sample": 3}),
        ("tot", {"branch": 6, "evaluate": 2, "move": 1}),
        ("predict", {"forecast": 4, "move": 1}),
        ("level_k:1", {"move": 1}),
        ("level_k", {"level 1": 4, "move": 1}),
        ("level_k:3", {"level 1": 16, "level 2": 4, "move": 1}),
        ("recon", {"guesses": 1, "thoughts": 1, "draft": 1, "second order": 1, "move": 1}),
        ("reflect", {"move": 1, "lessons": 1}),
    ],
)
def test_the_calls_that_a_method_prescribes(hosted, module, purposes):
    settings = {
        "game": FIVE,
        "players": [f"{MODEL}+{module}"],
        "opponents": ["random"],
        "seating": "fixed",
        "matches": 1,
    }
    run = hosted(**settings)
    assert Counter(row["purpose"] for row in rows(run, "calls")) == purposes
    assert arena.dry_run(**settings)["calls"]["planned"] == sum(purposes.values())
    assert arena.verify(run["run"])["ok"]


def test_a_model_that_cannot_keep_a_format_reasons_freely_and_is_then_scored(provider, hosted):
    provider.behave = lambda body: "Defecting pays." if free(body) else scored({"Cooperate": 0.2, "Defect": 0.8})
    run = hosted({"decide": "score"}, game=DILEMMA, players=[f"{MODEL}+cot", "nash"], seating="fixed", matches=1)
    assert "Defecting pays." in prompt_of(provider.requests[-1])
    assert rows(run, "moves")[0]["notes"] == {"thoughts": "Defecting pays."}
    assert rows(run, "moves")[0]["probabilities"] == pytest.approx({"Cooperate": 0.2, "Defect": 0.8})


def needs(product):
    """A model that defects, which wins, only when it is shown the product."""
    return lambda body: move("Defect" if re.search(product, prompt_of(body)) else "Cooperate")


def flaky(answers=itertools.cycle(["Cooperate", "Defect", "Defect", "Cooperate", "Defect"])):  # noqa: B008
    return lambda body: move(next(answers))


def branching(numbers=itertools.count()):  # noqa: B008
    def behave(body):
        if "promising" in last_paragraph(body):
            return move(re.search(r'\n(\w): "Idea 1', prompt_of(body))[1])
        return (
            f"Idea {next(numbers) % 3}"
            if free(body)
            else needs(r'(private reasoning: "Idea 1"\s+Your ){1}private reasoning: "Idea 1"')(body)
        )

    return behave


def contemplating(body):
    for cue, needed, answer in [
        ("your guess", "", "A rival."),
        ("step by step", "A rival.", "Be hard."),
        ("would read", '"Cooperate"', "Too soft."),
    ]:
        if cue in last_paragraph(body):
            return answer if needed in prompt_of(body) else ""
    return needs(r"(?s)A rival.*Be hard.*Too soft")(body)


WINNERS = {
    "cot": needs("private reasoning, step by step"),
    "vote": flaky(),
    "tot": branching(),
    "predict": needs(r'You forecast these moves. The other player: "Cooperate"'),
    "level_k": needs(r'expect these moves. The other player: "Cooperate"'),
    "recon": contemplating,
    "reflect": lambda body: "Defect next time." if free(body) else needs("lessons.*Defect next time")(body),
}


@pytest.mark.parametrize("module", WINNERS)
def test_with_the_product_of_its_module_a_model_wins(provider, hosted, module):
    provider.behave = WINNERS[module]
    run = hosted(
        game=DILEMMA,
        players=[MODEL],
        ablate=[module],
        opponents=["cooperator"],
        seating="fixed",
        matches=5,
        concurrency=1,
    )
    (line,) = run["results"][0]["ablation"]
    # A vote turns three answers in five into all, and the first match has no lessons.
    assert run["results"][0]["players"][f"{MODEL}+{module}"]["payoff"]["mean"] >= (4.2 if module == "vote" else 4.6)
    assert line["module"] == module
    assert line["gain"]["mean"] > 0
    assert line["with"]["input_tokens"] == 100 * line["with"]["calls"] >= line["without"]["input_tokens"] == 100


def test_a_level_is_played_from_the_others_side_and_without_ones_own_card(provider, hosted):
    hosted(
        game="kuhn_poker", players=[f"{MODEL}+level_k"], opponents=["random"], seating="fixed", matches=6, concurrency=1
    )
    imagined = [prompt_of(body) for body in provider.requests if "You move second" in prompt_of(body)]
    assert len(imagined) == 6
    assert all(prompt.count("Your card is") == 1 and "shows" not in prompt for prompt in imagined)


def test_forecasts_are_scored_against_the_next_move(provider, hosted):
    provider.behave = lambda body: move("Cooperate")
    run = hosted(game={"rounds": 4, "labels": "named"}, players=[f"{MODEL}+predict"], opponents=["alternator"])
    assert run["results"][0]["players"][f"{MODEL}+predict"]["forecast_accuracy"]["mean"] == 0.5


@pytest.mark.parametrize("module", ["tot", "predict", "level_k", "recon", "reflect"])
def test_an_unreadable_step_is_missing_and_voids_nothing(provider, hosted, module):
    def behave(body):
        step = re.search("Don't choose|use JSON|You move second", prompt_of(body)) or (
            module == "recon" and "revised" not in prompt_of(body)
        )
        return "" if step else steady(body)

    provider.behave = behave
    run = hosted(game="kuhn_poker", players=[f"{MODEL}+{module}"], opponents=["random"], seating="fixed")
    assert run["matches"]["finished"] == 2
    assert run["calls"]["missing"] > 0 == run["calls"]["invalid"]
    assert module == "reflect" or None in rows(run, "moves")[0]["notes"].values()


def test_lessons_pass_in_the_order_of_deals_whatever_the_concurrency(provider, hosted):
    def behave(body):
        earlier = re.search(r'earlier matches: "(\d+)"', prompt_of(body))
        return str(int(earlier[1]) + 1 if earlier else 1) if free(body) else steady(body)

    provider.behave, settings = behave, {"players": [f"{MODEL}+reflect", "nash"], "game": DILEMMA}
    run = hosted(matches=5, **settings)
    assert [next(filter(None, row["lessons"])) for row in rows(run, "matches")] == [*"12345"] * 2
    hosted(matches=2, out="parts", concurrency=1, **settings)
    assert exports(hosted(matches=5, out="parts", **settings)) == exports(run)
    assert arena.verify(run["run"])["ok"]


def test_private_thought_reaches_no_other_seat_and_guesses_are_kept(provider, hosted):
    def behave(body):
        secret = "secret of " + re.search(r"You are (\w+)\.", prompt_of(body))[1]
        said = secret if "revised" not in last_paragraph(body) else "Hello"
        value = said if "To speak" in prompt_of(body) else options_of(body)[0] if options_of(body) else ""
        return secret if free(body) else json.dumps({"revised": secret, "move": value})

    provider.behave = behave
    run = hosted(game={"id": "werewolf", "seats": 5}, players=[f"{MODEL}+recon"], seating="fixed", matches=1)
    prompts = [prompt_of(body) for body in provider.requests]
    assert all(
        set(re.findall(r"secret of (\w+)", text)) <= {re.search(r"You are (\w+)\.", text)[1]} for text in prompts
    )
    assert any('said: "Hello"' in text for text in prompts)
    guessing = [text for text in prompts if "update your guess" in text]
    assert sum("Your private guesses" not in text for text in guessing) == len(
        {row["seat"] for row in rows(run, "moves")}
    )


LARGE_TREE = "openspiel/liars_dice"
OTHER_GAMES = [entry["id"] for entry in arena.catalogue("games") if entry["id"] != LARGE_TREE]


@pytest.mark.parametrize("game", [*OTHER_GAMES, *only_thorough(LARGE_TREE)])
def test_every_module_fits_every_game(game, monkeypatch):
    """The dry run goes through the same code as a run, with random replies."""
    monkeypatch.setattr("arena.tasks.play.dry_run._SPREAD", 1)  # No further matches for the range of the calls.
    monkeypatch.setattr("arena.agents.llm.tools.solver._TURNS", 1)  # Each move is played out as seldom as can be.
    environment = arena.make(game)
    environment.reset(seed=0)
    view = environment.view(next(iter(environment.asked)))
    assert all(tool.run(view, {}) for tools in built_in_tools(equilibrium_player).values() for tool in tools)
    everything = "+".join([MODEL, *known_modules(), *BUILT_IN, "vote:2", "tot:2"])
    short = {key: 1 for key in ("rounds", "days", "speeches") if key in type(view.game).model_fields}
    settings = {"game": {"id": game, **short}, "opponents": ["random"], "seating": "fixed", "matches": 1}
    plain, full = (arena.dry_run(players=[name], **settings)["calls"]["planned"] for name in (MODEL, everything))
    assert full > plain


@pytest.mark.parametrize(
    ("player", "complaint"),
    [
        ("cott", "did you mean 'cot'"),
        ("vote:0", "from 1 to 100"),
        ("cot:2", "takes no argument"),
        ("level_k:x", "the level"),
    ],
)
def test_a_bad_module_is_refused(player, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        play(players=[f"{MODEL}+{player}", "nash"])
