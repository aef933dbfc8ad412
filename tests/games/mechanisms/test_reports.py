"""Peer prediction, and valuation from descriptions."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.families.mechanisms.study.semantic_auction import utility
from arena.games.mechanisms.semantic_auction import AppraisedLot
from tests.provider import move, prompt_of
from tests.support import MODEL, SMALL, alone, play, rows


def test_the_worked_scores_of_peer_prediction():
    def scored(strategy, peer):
        """In expectation, over the state and both signals."""
        env, total = arena.make("peer_prediction"), 0
        for state, first, second in np.ndindex(2, 2, 2):
            position = env.game.start()
            for outcome in (state, first, second, {0: strategy(first), 1: peer(second)}):
                position = env.game.after(position, outcome)
            total += (
                0.5 * math.prod(0.9 if signal == state else 0.1 for signal in (first, second)) * position.payoffs[0]
            )
        return total

    honest, constant, inverted = (lambda signal: signal), (lambda _: 0), (lambda signal: 1 - signal)
    scores = [scored(strategy, honest) for strategy in (honest, constant, inverted)] + [scored(constant, constant)]
    assert scores == pytest.approx([-0.471393, -0.956625, -1.441856, -0.198451], abs=1e-6)
    assert arena.solve("peer_prediction")["predictions"]["information"] == pytest.approx(0.221754, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "scorer", "complaint"),
    [
        ("item,review\na,x\na,y\nb,z", SMALL, "the item 'b' has a single review"),
        ("item,review\na,x\na,y", MODEL, "probability of any token"),
    ],
)
def test_bad_reviews_are_refused_before_any_call(text, scorer, complaint):
    Path("reviews.csv").write_text(text)
    with pytest.raises(arena.InputError, match=complaint):
        alone("truthful", {"id": "peer_prediction", "reviews": "reviews.csv", "scorer": scorer})


@pytest.mark.embedded
def test_a_real_scorer_gives_the_models_own_log_probabilities():
    import torch
    import transformers

    Path("reviews.csv").write_text("item,abstract,review\nsoup,A soup.,The soup is salty.\nsoup,,Salty soup.")
    game = {"id": "peer_prediction", "reviews": "reviews.csv", "scorer": SMALL, "synopsis": True}
    run = play(game=game, players=["truthful"], seating="alone")
    (match,), call = rows(run, "matches"), rows(run, "calls")[0]
    assert "A soup." in call["messages"][0]["content"]
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL[3:])
    prompt = tokenizer.encode(
        tokenizer.apply_chat_template(call["messages"], add_generation_prompt=True, tokenize=False)
    )
    peer = tokenizer.encode('"Salty soup."')
    model = transformers.AutoModelForCausalLM.from_pretrained(SMALL[3:], dtype=torch.float32)
    loss = model(torch.tensor([prompt + peer]), labels=torch.tensor([[-100] * len(prompt) + peer])).loss.item()
    assert match["payoffs"][0] == pytest.approx(-loss * len(peer), abs=1e-3)
    assert min(match["measures"]["information"]) > 0


@pytest.mark.parametrize("error", [0.1, -0.1])
def test_an_error_costs_half_its_square(error):
    lots = [AppraisedLot([0.5, 0], [], [0, rival]) for rival in np.arange(0.0005, 1, 0.001)]
    assert (utility(lots, 0, [0.5] * 1000, 1e9) - utility(lots, 0, [0.5 + error] * 1000, 1e9)) / 1000 == pytest.approx(
        0.005
    )


def test_a_buyer_who_reads_loses_nothing_and_a_blind_one_does(hosted, provider):
    items = [("red", "I like red", 9), ("red", "I like blue", 1), ("blue", "I like red", 2), ("blue", "I like blue", 8)]
    Path("items.jsonl").write_text(
        "\n".join(json.dumps(dict(zip(("item", "tastes", "value"), item, strict=True))) for item in items)
    )

    def reader(body):
        line = [text for text in prompt_of(body).split("\n") if text.startswith("Item")][-1]
        return move(next(value for item, tastes, value in items if f'"{item}"' in line and tastes in line))

    provider.behave = reader
    game = {"id": "semantic_auction", "items": "items.jsonl", "rounds": 2}
    run = hosted(game=game, players=[MODEL, "misreport:blind"], opponents=["misreport:0.5"], matches=6)
    model, blind = (run["results"][0]["players"][name] for name in (MODEL, "misreport:blind"))
    assert (model["valuation_error"]["mean"], model["utility_lost"]["mean"]) == (0, 0)
    assert blind["valuation_error"]["mean"] == model["blind_error"]["mean"] >= 3
