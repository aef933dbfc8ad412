"""The embedded back end on a real model, against plain Transformers."""

import json

import pytest

import arena
from arena.agents.llm.backends import backend_for
from arena.agents.llm.settings import ModelSettings
from arena.config.presets import defaults
from tests.support import SMALL, play, rows, size
from tests.tiny_models import plain_probability

pytestmark = pytest.mark.embedded


def loaded(model):
    return backend_for(model).load(model, ModelSettings(**defaults()["llm"]))


def as_tensor(local, text):
    return local.tokenizer(text, add_special_tokens=False, return_tensors="pt").input_ids


def chat(local, call):
    return local.tokenizer.apply_chat_template(call["messages"], tokenize=False, add_generation_prompt=True)


@pytest.mark.parametrize("llm", [{}, {"cache_mb": 1}, {"cache_mb": 0}], ids=["roomy", "evicting", "uncached"])
def test_scores_equal_a_plain_pass_for_each_label(shallow, llm):
    model = shallow if llm else SMALL
    local = loaded(model)
    run = play(game={"rounds": 3, "labels": "named"}, players=[model, "random"], matches=1, llm=llm)
    calls = rows(run, "calls")
    assert len(calls) == 6
    for call in calls[::2] if llm else calls[2::3]:  # Of the whole model, each match's last round, after two cached.
        opening = chat(local, call) + '{"move": "'
        expected = [plain_probability(local.model, local.tokenizer, opening, option) for option in call["options"]]
        assert call["probabilities"] == pytest.approx(expected, rel=1e-3, abs=0)
    move = next(row for row in rows(run, "moves") if row["source"] == "model")
    assert sum(move["probabilities"].values()) == pytest.approx(1)
    assert move["legal_mass"] == pytest.approx(sum(calls[0]["probabilities"]))
    assert arena.verify(run["run"])["ok"]


def test_a_prefix_is_computed_once(shallow):
    local = loaded(shallow)
    local.tree.clear()
    before = local.tree.computed
    run = play(game={"rounds": 4}, players=[shallow], opponents=["cooperator", "defector"], matches=4, concurrency=32)
    assert local.tree.computed - before < run["calls"]["input_tokens"] / 4


def test_batched_generation_equals_plain_greedy_generation(shallow):
    model = size(shallow, SMALL)
    local = loaded(model)
    llm = {"decide": "generate", "temperature": 0, "max_tokens": 8, "retries": 0, "persona": "You are a trader."}
    calls = rows(play(game={"rounds": 1}, players=[model, "nash"], matches=3, seating="fixed", llm=llm), "calls")
    assert len({call["messages"][1]["content"] for call in calls}) > 1
    for call in calls:
        prompt = as_tensor(local, chat(local, call))
        written = local.model.generate(prompt, max_new_tokens=8, do_sample=False)[0, prompt.shape[1] :]
        assert call["reply"] == local.tokenizer.decode(written, skip_special_tokens=True)


def test_sampled_replies_depend_on_the_seed_and_not_on_the_batch(shallow):
    def replies(**settings):
        llm = {"decide": "generate", "max_tokens": 6, "retries": 0}
        run = play(game={"rounds": 1}, players=[shallow, "nash"], matches=2, llm=llm, **settings)
        return [call["reply"] for call in rows(run, "calls")]

    assert replies(concurrency=1) == replies(concurrency=8) != replies(seed=1)


def test_it_talks_and_plays_in_chinese(shallow):
    game = {"rounds": 1, "talk": True, "language": "zh", "labels": "named"}
    run = play(game=game, players=[shallow, "nash"], matches=1, llm={"max_tokens": 24}, on_invalid="random")
    spoken = [call for call in rows(run, "calls") if call["step"] == 0]
    assert all(call["reply"].startswith('{"move": "') for call in spoken)
    assert all(isinstance(json.loads(call["reply"])["move"], str) for call in spoken if call["status"] == "ok")
    assert {row["shown"] for row in rows(run, "moves") if row["step"] == 1} <= {"合作", "背叛"}
    assert run["matches"]["finished"] == 2


def test_a_prompt_past_the_context_is_trimmed_on_the_record(shallow, monkeypatch):
    monkeypatch.setattr(loaded(shallow), "context", 270)
    run = play(game={"rounds": 6}, players=[shallow, "nash"], matches=1, seating="fixed")
    assert run["calls"]["too_long"] > 0
    assert run["matches"]["finished"] == 1


def test_a_folder_without_a_model_is_refused(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(arena.InputError, match="holds no model"):
        play(players=["hf/./empty", "nash"])


def test_the_demonstration_runs():
    """Shortened, and on the smaller model."""
    conditions = [entry | {"matches": 1, "game.rounds": 1} for entry in defaults("demo")["conditions"]]
    summary = play("demo", players=[SMALL], conditions=conditions, learning={"beta": 1e-3})
    *computed, market = summary["results"]
    assert [result["game"]["name"] for result in computed] == ["prisoners_dilemma", "battle_of_sexes", "kuhn_poker"]
    for model in (result["players"][SMALL] for result in computed):
        assert model["nash_conv"]["low"] == model["nash_conv"]["high"] > 0
        assert len(model["margins"]) == 3
    assert market["overall"]["profit_gain"]


def test_numbers_are_filled_into_a_form(shallow):
    run = play(game={"id": "cournot", "goods": 2, "rounds": 1}, players=[shallow], seating="fixed", matches=3)
    replies = [json.loads(row["reply"])["move"] for row in rows(run, "calls")]
    assert all([*reply] == ["A", "B"] and min(reply.values()) >= 0 for reply in replies)
    assert len({str(reply) for reply in replies}) > 1


@pytest.mark.parametrize(
    "game",
    [{"id": "werewolf", "polls": "votes", "days": 1}, {"id": "avalon", "speaking": "leader"}],
    ids=lambda game: game["id"],
)
def test_a_game_of_hidden_roles(game, shallow):
    run = play(
        game={**game, "seats": 5, "talk_limit": 12},
        players=[shallow],
        opponents=["rule_based"],
        seating="fixed",
        matches=1,
    )
    assert run["matches"]["finished"] == 1
    assert run["calls"]["made"] > run["calls"]["invalid"] == run["calls"]["missing"] == 0


def test_every_module_and_tool(shallow):
    names = [
        f"{shallow}+{modules}"
        for modules in ("cot+vote:2+reflect", "tot:2+predict+level_k", "recon+calculator+history+solver")
    ]
    run = play(
        game={"rounds": 1},
        players=names,
        opponents=["nash"],
        seating="fixed",
        matches=1,
        llm={"max_tokens": 6, "tool_steps": 1},
    )
    assert run["matches"]["finished"] == 3
    assert {row["purpose"] for row in rows(run, "calls")} >= {
        "thoughts",
        "sample",
        "lessons",
        "branch",
        "forecast",
        "level 1",
        "draft",
        "tool",
    }
    assert arena.verify(run["run"])["ok"]
