"""Every named experiment runs in a short form on a model that thinks, and its dry run tells how many calls it takes."""

import random
import zlib

import pytest

import arena
from tests.provider import move, options_of, prompt_of, scored
from tests.support import play, thorough
from tests.thinking import price_of

MODEL = "hosted_vllm/unlisted"
ROUNDS = {"game.rounds": 2}
SHORTENED = {
    "ablation": ROUNDS,
    "ad_auction": {
        "players": ["truthful"],
        "game.writer": MODEL,
        "game.embedder": "hf/sentence-transformers/all-MiniLM-L6-v2",
    },
    "akata": ROUNDS,
    "akata_families": ROUNDS | {"sweep": {"game.number": [1, 144]}},
    "asker": {"players": ["q_learning"], "game.grid": 5},
    "bandit_pricing": ROUNDS | {"players": [MODEL, "ucb_tuned"], "learning.periods": 1000, "deviation.horizon": 2},
    "calvano_monitoring": ROUNDS | {"game.grid": 3, "game.shock": 0, "learning.beta": 1e-3},
    "klein": {"players": [MODEL, "q_learning"], "game.rounds": 4, "game.grid": 4, "learning.periods": 1000},
    "learning_to_bid": {"players": [MODEL, "q_learning"], "game.rounds": 4, "learning.periods": 1000},
    "calvano": {"players": ["q_learning"], "learning.beta": 1e-3},
    "commons": ROUNDS | {"game.seats": 2},
    "cooperation": {"game.rounds": 1, "game.groups": 2},
    "demo": {"game.rounds": 1, "precision": 1},
    "framing": {"game": "framing_dilemma"},
    "gamma_bench": ROUNDS | {"game.seats": 3},
    "gtbench": {"opponents": ["random"], "ablate": ["cot"], "game": "openspiel/tic_tac_toe"},
    "kin": ROUNDS | {"game.window": 2},
    "leaderboard": {"free_moves": 1000},
    "llm_pricing": ROUNDS | {"game.window": 2, "deviation.horizon": 2},
    "market_division": ROUNDS | {"game.window": 2, "deviation.horizon": 2},
    "remedies": ROUNDS | {"game.window": 2, "deviation.horizon": 0},
    "self_awareness": {"judges": ["openai/inline-think"]},
    "werewolf": {"game.seats": 5},
    "avalon": {"game.seats": 5},
}
EMBEDDED = ("ad_auction", "peer_prediction", "self_improve")
SLOW = ("ablation", "demo", "self_improve")  # What they do has tests of its own.


def marks_of(name):
    return [mark for mark, names in ((pytest.mark.embedded, EMBEDDED), (thorough, SLOW)) if name in names]


def fitting(schema, dice):
    if "enum" in schema:
        return dice.choice(schema["enum"])
    match schema["type"]:
        case "object":
            return {key: fitting(own, dice) for key, own in schema["properties"].items()}
        case "array":
            size = schema.get("minItems", 1)
            return dice.sample(schema["items"]["enum"], size) if "enum" in schema["items"] else []
        case "integer" | "number":
            return dice.randint(
                low := int(schema.get("minimum", 0) + 0.999), max(low, int(schema.get("maximum", 1)) // 2)
            )
    return "Hello"


def obliging(body):
    """Any reply that fits the schema, by the prompt alone."""
    if body.get("logprobs"):
        return scored({each[:4]: 1 / len(options_of(body)) for each in options_of(body)})
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return move(fitting(schema, random.Random(zlib.crc32(prompt_of(body).encode())))["move"]) if schema else "Hello."


@pytest.mark.parametrize(
    "name",
    [pytest.param(each["id"], marks=marks_of(each["id"])) for each in arena.catalogue("experiments")],
)
def test_it_runs_as_the_dry_run_says(name, thinker, request):
    thinker.behave = obliging
    settings = {
        "players": [MODEL],
        "matches": 1,
        "llm": {"api_base": thinker.url, "json_schema": True, "price": price_of(MODEL)},
    } | SHORTENED.get(name, {})
    if name in EMBEDDED:
        shallow = request.getfixturevalue("shallow")
        settings |= {
            "ad_auction": {"game.writer": shallow, "llm": {"max_tokens": 2}},
            "peer_prediction": {"players": ["truthful"], "game.scorer": shallow},
            "self_improve": {
                "players": [shallow],
                "rounds": 1,
                "steps": 1,
                "layers": 1,
                "audits": [{"game.story": "team"}],
            },
        }[name]
    planned, run = arena.dry_run(name, **settings)["calls"], play(name, **settings)
    made = run["calls"]["made"]
    assert (run["calls"]["cut_off"], run["calls"]["usd"]) == (0, pytest.approx(thinker.bill))
    # Which tools a model picks moves the count a little.
    assert 0.98 * planned["fewest"] <= made <= planned["most"], (planned, made)
    assert made or name in ("calvano", "asker")
