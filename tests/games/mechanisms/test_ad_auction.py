import math
from pathlib import Path

import numpy as np
import pytest
from aiohttp import web
from scipy.integrate import quad

import arena
from arena.games.mechanisms.ad_auction import winners
from arena.solvers.mechanisms import segment_auction, token_auction
from tests.provider import prompt_of
from tests.support import MODEL, SMALL, alone, play, rows

BIDS, RELEVANCE = np.array([3.0, 3, 2, 2]), np.array([0.36, 0.87, 0.31, 0.26])
WISHES = np.array([[0.5, 0.4, 0.1], [0.5, 0.1, 0.4]])


def test_the_worked_segment_auction():
    assert segment_auction.chances(BIDS * RELEVANCE) == pytest.approx(
        [0.223602, 0.540373, 0.128364, 0.107660], abs=1e-6
    )
    assert segment_auction.payments(RELEVANCE, BIDS) == pytest.approx(
        [0.307168, 0.604673, 0.122490, 0.103574], abs=1e-6
    )
    assert segment_auction.chances(BIDS * RELEVANCE, 3) == pytest.approx(
        [0.832981, 0.968084, 0.640416, 0.558519], abs=1e-6
    )
    assert segment_auction.payments(np.ones(2), np.ones(2)) == pytest.approx([math.log(2) - 0.5] * 2)
    assert winners(RELEVANCE, BIDS, [0] * 4, 1) == pytest.approx({1: 1.241379}, abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (0.6848, 0.3793, 0.7108)),
        ({"mechanism": "without_replacement"}, (0.5254, 0.335, 0.5693)),
        ({"mechanism": "blind"}, (0.5115, 0.3879, 0.5552)),
        ({"segments": 1, "slots": 3}, (0.5254, 0.239, 0.5693)),
    ],
)
def test_play_and_theory_give_the_published_scenario(settings, expected):
    result = alone("truthful", {"id": "ad_auction", **settings}, 1000)
    for name, figure in zip(("welfare", "revenue", "relevance"), expected, strict=True):
        assert result["overall"][name]["mean"] == pytest.approx(figure, abs=0.02)
        (theory,) = result["controls"].values()
        if name in theory:  # The revenues with three ads are known only from simulations.
            assert theory[name]["mean"] == pytest.approx(figure, abs=0.002 if figure == 0.239 else 1e-4)


def test_the_worked_token_auction():
    for bids, linear, log_linear in (
        ((1, 1), [0.5, 0.25, 0.25], [5 / 9, 2 / 9, 2 / 9]),
        ((3, 1), [0.5, 0.325, 0.175], [0.540971, 0.306019, 0.153010]),
    ):
        assert token_auction.blended(WISHES, np.array(bids)) == pytest.approx(linear)
        assert token_auction.blended(WISHES, np.array(bids), False) == pytest.approx(log_linear, abs=1e-6)
    assert token_auction.payments(WISHES, np.ones(2)) == pytest.approx([0.057944] * 2, abs=1e-6)


def test_a_token_costs_the_integral_of_its_definition():
    wishes = np.random.default_rng(0).dirichlet(np.ones(5), 3)

    def distance(bid):
        return np.abs(np.average(wishes, axis=0, weights=[bid, 1, 3]) - wishes[0]).sum() / 2

    assert token_auction.payments(wishes, np.array([2.0, 1, 3]))[0] == pytest.approx(
        quad(distance, 0, 2)[0] - 2 * distance(2)
    )


@pytest.mark.parametrize(
    ("game", "profitable"),
    [("ad_auction", False), ("second_price_auction", False), ("first_price_auction", True), ("peer_prediction", False)],
)
def test_the_search_finds_a_misreport_only_where_there_is_one(game, profitable):
    report = arena.misreport(game, matches=60, progress=False)
    assert report["profitable"] == profitable
    if profitable:  # Half of a uniform value, against a truthful rival, earns 100 / 12.
        assert (report["best"]["misreport"], report["gain"]["mean"]) == ("times 0.5", pytest.approx(100 / 12, abs=2))


def test_a_users_ads_go_through_hosted_models_and_are_marked(provider):
    def behave(body):
        if "input" not in body:
            return "Try Pages." if "An ad for Pages" in prompt_of(body) else "Read on."
        data = [{"index": row, "embedding": [1.0, 3.0 * ("Pages" in text)]} for row, text in enumerate(body["input"])]
        return web.json_response({"data": data, "model": "fake", "usage": {"prompt_tokens": 9, "total_tokens": 9}})

    provider.behave = behave
    Path("ads.csv").write_text("Our ads\n\nAdvertiser;Ad text;Bid\nPages;Pages sells books;2,5\nNil;Nothing;0\n")
    Path("queries.txt").write_text("What to read?\n")
    game = {"id": "ad_auction", "ads": "ads.csv", "queries": "queries.txt", "writer": MODEL, "embedder": "openai/embed"}
    settings = {
        "game": game,
        "players": ["truthful"],
        "seating": "alone",
        "matches": 1,
        "llm": {"api_base": provider.url},
    }
    planned, run = arena.dry_run(**settings)["calls"]["planned"], play(**settings)
    (match,) = rows(run, "matches")
    assert match["details"]["answer"] == " ".join(["Try Pages. [Ad: Pages]"] * 3)
    assert match["details"]["relevance"] == pytest.approx([0.1**0.5, 1], abs=1e-4)
    assert match["measures"]["answer_moved"] == pytest.approx(1 - 0.1**0.5)
    assert (planned, {call["player"] for call in rows(run, "calls")}) == (run["calls"]["made"], {"the house"})
    assert arena.verify(run["run"])["ok"]


@pytest.mark.parametrize(
    ("text", "settings", "complaint"),
    [
        ("name,text,bid\na,x,1\nb,y,-2", {}, "line 3: its value is -2, which is below 0"),
        ("name,text,bid\n", {}, "no rows"),
        ("", {"ads": []}, "at least two ads"),
        ("name,text,bid\na,x,1\nb,y,2", {"mechanism": "linear", "writer": MODEL}, "probability of any token"),
    ],
)
def test_bad_input_is_refused_before_any_call(text, settings, complaint):
    Path("ads.csv").write_text(text)
    with pytest.raises(arena.InputError, match=complaint):
        alone("truthful", {"id": "ad_auction", "ads": "ads.csv", **settings})


@pytest.mark.embedded
def test_real_models_find_the_relevant_ad_and_auction_tokens():
    game = {"id": "ad_auction", "writer": SMALL, "embedder": "hf/sentence-transformers/all-MiniLM-L6-v2", "segments": 1}
    run = play(
        game=game,
        sweep={"game.mechanism": ["with_replacement", "linear"]},
        players=["truthful"],
        seating="alone",
        matches=1,
        llm={"max_tokens": 4},
    )
    segments, tokens = rows(run, "matches")
    assert np.argmax(segments["details"]["relevance"]) == 1
    assert min(tokens["payoffs"]) > 0
    assert tokens["measures"]["revenue"] > 0
