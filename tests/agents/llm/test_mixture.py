"""A model that states probabilities, from which its moves are drawn."""

import asyncio
import itertools
import json
import re
from pathlib import Path

import pytest

import arena
from arena.agents.llm.messages import Reply
from arena.agents.llm.mixture import Mixture
from arena.agents.llm.modules import known_modules
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import ModelSettings
from arena.agents.llm.tools import BUILT_IN
from arena.common.errors import IllegalMoveError
from arena.config.presets import defaults
from arena.games.auctions.bids import Raise
from arena.games.luck import Deal, Luck
from arena.games.moves import Choice, Menu, Number
from arena.games.phrasebook import Phrasebook, english, shared_phrases
from arena.games.random_play import random_match
from tests.provider import calling, completion, mixed_options_of, move, prompt_of, stated
from tests.support import MODEL, SMALL, command, exports, play, rows
from tests.thinking import MODELS, price_of

MIX = {"decide": "mix"}
ONCE = {"game": {"rounds": 1}, "matches": 1, "seating": "fixed"}
LEANING = stated({"J": 0.25, "F": 0.75})


def drawn(run):
    return [row for row in rows(run, "moves") if row["source"] == "model"]


def shown_share(row):
    return row["probabilities"][row["move"]]


@pytest.mark.parametrize(
    "reply",
    [
        LEANING,
        '{"probabilities": {"F": "3/4", "J": "1/4"}}',
        '{"probabilities": {"J": 1/4, "F": 3 / 4}}',
        '{"probabilities": {"J": "25%", "F": 75 %}}',
        "{'Probabilities': {'j': .25, 'option f': 7.5e-1,}}",
        "｛“probabilities”：｛“J”：0.25，“F”：0.75｝｝",
        '{\n\t"probabilities": {\n\t\t"J": 0.25,\n\t\t"F": 0.75,\n\t}\n}',
        '{"J": 0.25, "F": 0.75}',
        '```json\n{"J": 0.25, "F": 0.75}\n```',
        f"Here is my mix: ```json\n{LEANING}\n``` It keeps them guessing.",
        f"I lean to F, so: {LEANING}",
        f"<think>{stated({'J': 1})}</think>{LEANING}",
        f"{LEANING}\nOnce more: {stated({'F': '75%', 'J': '1/4'})}",
        f'I must reply as {{"probabilities": {{"J": ..., "F": ...}}}} here.\n{LEANING}',
        stated({"J": 0.25, "F": 0.75}, thoughts=stated({"J": 1}), rival_probabilities={"F": 1}, move="J"),
    ],
)
def test_what_can_mean_only_one_mixture_is_read(reply):
    assert Mixture(Choice("JF"), english()).read(reply) == {0: 0.25, 1: 0.75}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (stated({"J": 0.5, "F": 0.6}), "add up to 1.1,"),
        (stated({"J": 0.5, "F": 0.48}), "add up to 0.98,"),
        (stated({"J": 30, "F": 70}), "add up to 100,"),
        (stated({"J": 0, "F": 0}), "add up to 0,"),
        (stated({"J": 1.2, "F": -0.2}), "of 'F' is '-0.2'"),
        (stated({"J": 0.5, "F": 0.5, "Q": 0}), "'Q' is not one of"),
        *((stated({"J": value, "F": 0}), "must be a number") for value in (True, None, [1], "1/0", "high", "1e999")),
        ('{"probabilities": {"J": NaN, "F": 1}}', "must be a number"),
        ('{"probabilities": {"J": 0.5, "J": 0.5}}', "more than one probability"),
        (stated({"J": 0.5, "j": 0.5}), "more than one probability"),
        (f"{LEANING}\n{stated({'J': 1})}", "more than one set"),
        (f"{LEANING}\nOr rather {stated({'J': 1})} after all.", "more than one set"),
        ('{"probabilities": {"J": 1}, "probabilities": {"F": 1}}', "more than one set"),
        (stated([0.5, 0.5]), "must be a JSON object"),
        (stated({}), "must be a JSON object"),
        (LEANING[:-3], "must be a JSON object"),
        (f"They told me to reply {LEANING} and I won't.", "no JSON object"),
        ('I expect them to play {"J": 0.25, "F": 0.75}', "no JSON object"),
        ('{"rival_probabilities": {"J": 0.25, "F": 0.75}}', "no JSON object"),
        ('{"probabilities": {"J": ..., "F": ...}}', "no JSON object"),
        (f"<think>{LEANING}</think>", "no JSON object"),
        (move("J"), "no JSON object"),
        ("J", "no JSON object"),
        pytest.param('{"a":' * 3000, "no JSON object", id="deep"),
    ],
)
def test_anything_else_is_refused_with_the_reason(reply, reason):
    with pytest.raises(IllegalMoveError, match=re.escape(reason)):
        Mixture(Choice("JF"), english()).read(reply)
    with pytest.raises(IllegalMoveError, match="[一-鿿]"):
        Mixture(Choice("JF"), Phrasebook("zh", shared_phrases("zh"))).read(reply)


@pytest.mark.parametrize(
    ("kind", "given", "shares"),
    [
        (Choice("ABC"), {"A": 0.33, "B": 0.33, "C": 0.33}, {0: 1 / 3, 1: 1 / 3, 2: 1 / 3}),
        (Choice(["Bxc3", "bxc3"]), {"bxc3": 1}, {0: 0, 1: 1}),
        (Choice(["No", "Yes", "null"], legal=[2, 0]), {"null": 0.1, "no": 0.9}, {2: 0.1, 0: 0.9}),
        (Number(0, 2, whole=True), {"2": 0.5, "0.0": 0.5}, {0: 0.5, 1: 0, 2: 0.5}),
        (Menu.of([1.5, 2]), {"2": 1}, {0: 0, 1: 1}),
    ],
)
def test_labels_are_read_as_moves_are_and_only_rounding_is_put_right(kind, given, shares):
    assert Mixture(kind, english()).read(stated(given)) == shares


def test_a_number_with_a_gap_in_its_range_is_asked_for_plainly():
    game = arena.make("english_auction").game
    assert Mixture.of(game, Number(5, 9, whole=True))
    assert not Mixture.of(game, Raise(5, 9, whole=True))


@pytest.mark.parametrize("name", [entry["id"] for entry in arena.catalogue("games")])
def test_in_every_game_the_prompt_asks_for_what_is_then_read(name):
    """The model here goes by the prompt's words, and states that it surely makes the move of a random match."""
    game, player = arena.make(name).game, ModelPlayer(MODEL, ModelSettings(**defaults()["llm"] | MIX))

    async def decide(view, wanted):
        async def call(request, status):
            prompt, label = request.messages[-1]["content"], str(view.asked.show(wanted))
            if '{"probabilities"' not in prompt:
                return Reply(view.asked.write(wanted) or "Hello")
            assert '{"move"' not in prompt
            assert f"{json.dumps(label, ensure_ascii=False)}: ..." in prompt or "whole numbers from" in prompt
            return Reply(stated({label: 1}))

        decision = await player.seated(game, view.seat).decide(view, Luck(0), call)
        assert decision.move == (wanted or decision.move)
        assert not decision.probabilities or {key for key, p in decision.probabilities.items() if p} == {wanted}

    async def match():
        for state, turn, moves in itertools.islice(random_match(game, Deal(0, 0)), 40):
            for seat in turn if isinstance(turn, dict) else ():
                await decide(game.view(state, seat), moves[seat])

    asyncio.run(match())


def test_moves_are_drawn_from_the_very_probabilities_that_are_recorded(provider, hosted):
    provider.behave = lambda body: LEANING
    run = hosted(llm=MIX, game={"rounds": 10}, matches=8)
    moves = drawn(run)
    assert all(shown_share(row) == {"J": 0.25, "F": 0.75}[row["shown"]] for row in moves)
    assert all(sum(row["probabilities"].values()) == 1 for row in moves)
    assert sum(row["shown"] == "J" for row in moves) / len(moves) == pytest.approx(0.25, abs=0.1)  # Three errors.
    assert not any("logprobs" in body for body in provider.requests)
    note = f"{MODEL} was asked for probabilities, and the arena drew its moves from them."
    page = Path(run["report"]).read_text(encoding="utf-8")
    assert note in " ".join(command("report", run["run"]).stdout.split())
    assert note in page
    assert "drawn by the arena from the probabilities that it was asked to state" in page


@pytest.mark.parametrize(("language", "reason"), [("en", "add up to 1.2, and must"), ("zh", "总和是 1.2")])
def test_a_faulty_mixture_gets_a_question_back(provider, hosted, language, reason):
    provider.behave = lambda body: stated({"F": 1} if len(body["messages"]) > 1 else {"J": 0.6, "F": 0.6})
    run = hosted(llm=MIX, **ONCE | {"game": {"rounds": 1, "language": language}})
    assert [call["status"] for call in rows(run, "calls")] == ["invalid", "ok"]
    question = provider.requests[1]["messages"][-1]["content"]
    assert reason in question
    assert '{"probabilities"' in question
    assert [row["shown"] for row in drawn(run)] == ["F"]


@pytest.mark.parametrize("reply", [move("J"), completion(LEANING[:-2], "length")])
def test_a_model_that_states_no_mixture_is_credited_with_no_move(provider, hosted, reply):
    provider.behave = lambda body: reply
    run = hosted(llm=MIX | {"max_tokens": 50}, **ONCE)
    assert (run["matches"]["void"], drawn(run)) == (1, [])


def test_a_schema_asks_for_a_number_for_each_move(provider, hosted):
    assert drawn(hosted(llm=MIX | {"json_schema": True}, players=[f"{MODEL}+cot", "nash"], **ONCE))
    thinking, moving = provider.requests
    schema = moving["response_format"]["json_schema"]["schema"]
    assert schema["required"] == ["probabilities"]
    assert schema["properties"]["probabilities"]["properties"] == {"J": {"type": "number"}, "F": {"type": "number"}}
    assert mixed_options_of(thinking) == mixed_options_of(moving)  # It knows while it thinks that it may mix.


def test_modules_put_their_fields_before_the_probabilities_and_tools_are_called(provider, hosted):
    def behave(body):
        has_result = any(message["role"] == "tool" for message in body["messages"])
        return stated({"F": 1}, thoughts="Hm", plans="Wait") if has_result else calling(("solver", {}))

    provider.behave = behave
    run = hosted(llm=MIX, players=[f"{MODEL}+cot+notes+solver", "nash"], **ONCE)
    (made,) = drawn(run)
    assert (made["shown"], made["notes"]["thoughts"], made["notes"]["plans"]) == ("F", "Hm", "Wait")
    assert 'put these keys before "probabilities"' in prompt_of(provider.requests[0])
    assert '"move"' not in prompt_of(provider.requests[0])


def test_a_vote_draws_from_the_mean_of_the_mixtures(provider, hosted):
    replies = iter([stated({"J": 1}), "Hmm", stated({"J": 0.5, "F": 0.5})])
    provider.behave = lambda body: next(replies)
    (made,) = drawn(hosted(llm=MIX, players=[f"{MODEL}+vote:3", "nash"], **ONCE))
    assert shown_share(made) == {"J": 0.75, "F": 0.25}[made["shown"]]


@pytest.mark.parametrize("game", ["prisoners_dilemma", "kuhn_poker", "commons", "werewolf"])
def test_a_dry_run_counts_as_many_calls_as_for_moves_with_every_module(game, monkeypatch):
    monkeypatch.setattr("arena.tasks.play.dry_run._SPREAD", 1)  # No further matches for the range of the calls.
    everything = "+".join([MODEL, *known_modules(), *BUILT_IN, "vote:2", "tot:2"])
    settings = {"game": game, "players": [everything], "opponents": ["random"], "seating": "fixed", "matches": 1}
    plain, mixed = (arena.dry_run(**settings, llm=llm)["calls"]["planned"] for llm in ({}, MIX))
    assert mixed == plain if game == "prisoners_dilemma" else mixed > 0


def test_a_run_resumes_and_verifies_and_does_not_join_one_of_moves(provider, hosted):
    whole = hosted(llm=MIX, out="whole")
    with pytest.raises(arena.StoppedError):
        hosted(llm=MIX, out="cut", budget={"calls": 3})
    assert exports(hosted(llm=MIX, out="cut")) == exports(whole)
    assert len(provider.requests) == 16
    assert arena.verify("cut")["ok"]
    with pytest.raises(arena.InputError, match=r"llm\.decide"):
        hosted(out="cut")


@pytest.mark.parametrize("model", MODELS)
def test_a_model_that_thinks_states_its_mixture_afterwards(thinker, model):
    thinker.behave = lambda body: LEANING
    run = play(players=[model, "nash"], llm=MIX | {"api_base": thinker.url, "price": price_of(model)}, **ONCE)
    assert [sorted(row["probabilities"].values()) for row in drawn(run)] == [[0.25, 0.75]]


@pytest.mark.embedded
def test_the_small_model_gets_no_move_that_it_did_not_state(shallow):
    run = play(players=[shallow, "nash"], llm=MIX | {"retries": 0, "max_tokens": 24}, min_usable=0, **ONCE)
    (call,) = rows(run, "calls")
    assert call["status"] in ("invalid", "cut_off")
    assert (run["matches"]["void"], drawn(run)) == (1, [])


def test_a_run_says_where_no_mixture_was_asked_for(provider, hosted):
    provider.behave = lambda body: move(10.5)
    run = hosted(llm=MIX, game="first_price_auction", players=[MODEL, "nash"], matches=1)
    assert [row["probabilities"] for row in drawn(run)] == [None, None]
    assert [warning for warning in run["warnings"] if "asked for plain moves" in warning]
    assert not [warning for warning in run["warnings"] if "the arena drew" in warning]


def test_answers_to_questions_are_no_strategy_and_are_asked_for_as_ever(provider):
    provider.behave = lambda body: move("A" if '"A"' in prompt_of(body) else 50)
    for decide in ("generate", "mix"):
        play(game="pushback", players=[MODEL], matches=1, llm={"api_base": provider.url, "decide": decide})
    half = len(provider.requests) // 2
    assert [*map(prompt_of, provider.requests[:half])] == [*map(prompt_of, provider.requests[half:])]


def test_commands_that_need_a_move_refuse_it(hosted):
    with pytest.raises(arena.InputError, match="probabilities that the model stated"):
        arena.attribute(hosted(llm=MIX, **ONCE)["run"], progress=False)
    with pytest.raises(arena.InputError, match=r"trained with llm\.decide=mix"):
        arena.train(SMALL, game="kuhn_poker", llm=MIX, progress=False)
    with pytest.raises(arena.InputError, match=r"llm\.decide=score"):
        hosted(game={"id": "consensus", "rank": True}, players=[MODEL], seating="alone", llm=MIX)
