"""Embedded models that think: SmolLM3's tokenizer on random weights, and models that write what a test dictates."""

import dataclasses
import json

import pytest
import torch
import transformers

import arena
from arena.agents.llm.backends import backend_for
from arena.agents.llm.player import ModelPlayer
from arena.games.moves import Choice, Number, Speech
from arena.games.readings import Blend, Likelihood
from tests.support import play, rows
from tests.tiny_models import (
    CHAT,
    QUESTION,
    SHAPE,
    byte_tokenizer,
    plain_probability,
    random_model,
    request,
    saved,
    settings,
    tiny_llama,
)

pytestmark = pytest.mark.embedded

COIN = {"asked": Choice(["Heads", "Tails"]), "options": ["Heads", "Tails"]}
OPENING = '{"move": "'


def loaded(name):
    return backend_for(name).load(name, settings())


@pytest.fixture(scope="module")
def thinker(tmp_path_factory):
    """It writes little but three colours and the closing of a thought, so its thoughts end after a few words."""
    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM3-3B")
    model = random_model(transformers.SmolLM3Config(**SHAPE | {"initializer_range": 0.1}, tie_word_embeddings=False))
    with torch.no_grad():
        model.model.embed_tokens.weight[:, 0] = 2
        model.lm_head.weight[tokenizer(" red green blue</think>", add_special_tokens=False).input_ids, 0] = 7
    return saved(tmp_path_factory.mktemp("thinker"), model, tokenizer)


def plain_prompt(local, messages, thinking, date="01 January 2026"):
    text = local.tokenizer.apply_chat_template(
        messages, tokenize=False, add_generation_prompt=True, enable_thinking=thinking
    )
    before, _, rest = text.partition("Today Date: ")
    return f"{before}Today Date: {date}\n{rest.partition(chr(10))[2]}"


def plain_scores(local, prompt, options=COIN["options"]):
    scores = [plain_probability(local.model, local.tokenizer, prompt + OPENING, option) for option in options]
    return pytest.approx(scores, rel=1e-4, abs=0)


def test_by_default_a_move_is_scored_after_an_empty_thought_on_a_fixed_day(thinker):
    local = loaded(thinker)
    usual, later = local.answer([request(thinker, **COIN), request(thinker, **COIN, date="2030-05-06")])
    assert plain_prompt(local, QUESTION, False).endswith("</think>\n")
    assert usual.probabilities == plain_scores(local, plain_prompt(local, QUESTION, False))
    assert later.probabilities == plain_scores(local, plain_prompt(local, QUESTION, False, "06 May 2030"))
    assert not usual.follows_thought


@pytest.mark.parametrize(("word", "thinking"), [("/think", False), ("/no_think", True)])
def test_the_setting_overrules_a_system_prompt(thinker, word, thinking):
    messages = [{"role": "system", "content": word}, *QUESTION]
    prompt = loaded(thinker).template.prompt(messages, settings(thinking=thinking))
    assert prompt.endswith("assistant\n<think>\n" if thinking else "assistant\n<think>\n\n</think>\n")


def test_a_move_is_scored_after_the_thought_has_closed(thinker):
    local = loaded(thinker)
    requests = [request(thinker, **COIN, seed=seed, thinking=True) for seed in range(6)]
    replies = local.answer(requests)
    assert len({reply.thinking for reply in replies}) > 2
    opened = plain_prompt(local, QUESTION, True) + "<think>\n"
    for reply in replies:
        words = reply.thinking.split()
        assert set(words) <= {"red", "green", "blue"}
        assert (reply.text, reply.finish, reply.follows_thought) == ("", "stop", True)
        assert reply.thinking_tokens == reply.output_tokens == len(words) + 1
        assert reply.input_tokens == len(local.tokenizer(opened, add_special_tokens=False).input_ids)
        assert reply.probabilities == plain_scores(local, opened + "".join(f" {word}" for word in words) + "</think>\n")
    assert [local.answer([alone])[0].thinking for alone in requests] == [reply.thinking for reply in replies]


def test_a_thought_is_written_at_the_temperature_of_the_run(thinker):
    requests = [request(thinker, **COIN, seed=seed, thinking=True, temperature=0, max_tokens=5) for seed in range(4)]
    assert len({reply.thinking for reply in loaded(thinker).answer(requests)}) == 1


def test_a_thought_that_is_cut_off_gives_no_move_and_goes_on_with_more_room(thinker):
    local = loaded(thinker)
    requests = [request(thinker, **COIN, seed=seed, thinking=True) for seed in range(6)]
    asked, whole = max(zip(requests, local.answer(requests), strict=True), key=lambda pair: pair[1].thinking_tokens)
    short, enough = local.answer([dataclasses.replace(asked, max_tokens=most) for most in (2, whole.thinking_tokens)])
    assert (short.finish, short.text, short.probabilities, short.thinking_tokens) == ("cut_off", "", [0, 0], 2)
    assert short.thinking.split() == whole.thinking.split()[:2]
    assert (enough.finish, enough.thinking) == ("stop", whole.thinking)


def test_a_match_is_played_with_thinking_and_verifies(thinker):
    llm = {"thinking": True, "max_tokens": 64, "cache_mb": 8}
    run = play(game={"rounds": 2}, players=[thinker, "nash"], matches=1, seating="fixed", llm=llm)
    assert run["matches"]["finished"] == 1
    assert all(call["output_tokens"] for call in rows(run, "calls"))
    assert arena.verify(run["run"])["ok"]


def test_readiness_says_what_applies(thinker, tmp_path):
    def ready(name, offline=False, **llm):
        readiness = backend_for(name).prepare(name, settings(**llm), offline)
        return readiness.facts, list(readiness.unapplied), readiness.max_tokens, readiness.most_tokens

    assert ready(thinker) == ({"thinking": False, "date": "2026-01-01"}, [], 128, 128)
    asked = {"thinking": True, "date": "2027-02-03"}
    assert ready(thinker, **asked) == (asked, [], 2048, 16384)
    assert ready(tiny_llama(tmp_path, byte_tokenizer()), **asked) == ({}, ["thinking", "date"], 128, 128)
    assert ready("hf/not/loaded", offline=True, **asked) == ({}, [], 2048, 16384)
    limits = [ModelPlayer(thinker, settings(thinking=thinking)).settings.max_tokens for thinking in (None, True)]
    assert limits == [128, None]


@pytest.mark.parametrize("reading", [Likelihood(["Heads"]), Blend(["a", "b"], [1, 2], True)], ids=["text", "blend"])
def test_readings_are_refused_with_thinking(thinker, reading):
    with pytest.raises(arena.InputError, match="set llm.thinking=false"):
        loaded(thinker).answer([request(thinker, reading=reading, thinking=True)])


def test_training_is_refused_with_thinking(thinker):
    with pytest.raises(arena.InputError, match="can't be trained with llm.thinking=true"):
        arena.train(game="kuhn_poker", model=thinker, llm={"thinking": True}, progress=False)


@pytest.fixture(params=[(), ("<think>", "</think>")], ids=["tags of several tokens", "special tags"])
def dictated(request, tmp_path, monkeypatch):
    """A model whose template always opens a thought, and a function that has it write a text in reply to a request."""
    tokenizer = byte_tokenizer(CHAT + "<think>{{ '\n' }}", request.param)
    name = tiny_llama(tmp_path / "model", tokenizer, max_position_embeddings=200)
    return name, lambda text, asked: _reply_by_dictation(monkeypatch, tokenizer, text, asked)


def _reply_by_dictation(monkeypatch, tokenizer, text, asked):
    tokens = tokenizer(text, add_special_tokens=False).input_ids
    for module in ("thought", "local_model"):
        # Once the text is used up, the first choice is taken. A form's choices are numbered apart.
        monkeypatch.setattr(f"arena.agents.llm.{module}.sample", lambda *_: tokens.pop(0) if tokens else 0)
    return loaded(asked.model).answer([asked])[0]


def test_a_thought_that_the_template_opens_is_closed_before_any_move(dictated):
    name, reply_to = dictated
    start = "[user]Heads or tails?[assistant]<think>\n"
    off = reply_to("", request(name, **COIN))
    assert off.probabilities == plain_scores(loaded(name), start + "\n</think>\n\n")
    on = reply_to('{"move": "Tails"}? Nö.</think>', request(name, **COIN, thinking=True))
    assert on.probabilities == plain_scores(loaded(name), start + '{"move": "Tails"}? Nö.</think>\n\n')
    assert on.thinking == '{"move": "Tails"}? Nö.'


@pytest.mark.parametrize(
    ("written", "asked", "llm", "expected"),
    [
        ("Hm.</think>Heads<eos>", None, {"thinking": True}, ("Hm.", "Heads", "stop")),
        ("Hm.<eos>", None, {"thinking": True}, ("Hm.", "", "stop")),
        ("Hm.</think>" + "a" * 30, None, {"thinking": True, "max_tokens": 2}, ("Hm", "", "cut_off")),
        ('Lie.</think>Hi"}', Speech(), {"thinking": True}, ("Lie.", '{"move": "Hi"}', "stop")),
        ("<think>Hm.</think>Heads<eos>", None, {}, ("Hm.", "Heads", "stop")),
        ("<think>Heads<eos>", None, {}, ("Heads", "", "stop")),
        ('Hi<think>a "lie"</think>!"}', Speech(), {}, ('a "lie"', '{"move": "Hi!"}', "stop")),
    ],
)
def test_no_thinking_is_in_the_text(dictated, written, asked, llm, expected):
    name, reply_to = dictated
    reply = reply_to(written, request(name, asked, **llm))
    assert (reply.thinking, reply.text, reply.finish) == expected
    assert 0 < reply.thinking_tokens <= reply.output_tokens


def test_a_form_is_filled_after_the_thought(dictated):
    name, reply_to = dictated
    reply = reply_to("Say 7.</think>", request(name, Number(0, 9), thinking=True))
    assert (reply.thinking, json.loads(reply.text)) == ("Say 7.", {"move": 0})


def test_a_thought_and_its_speech_share_the_limit(dictated):
    name, reply_to = dictated
    reply = reply_to("Hm.</think>" + "a" * 30, request(name, Speech(), thinking=True, max_tokens=20))
    assert (reply.finish, reply.output_tokens) == ("cut_off", 20)


def test_a_default_limit_yields_to_the_context_and_a_given_one_does_not(dictated):
    name, reply_to = dictated

    def reply(written, **given):
        return reply_to(written, request(name, **COIN, thinking=True, **given))

    assert reply("Hm.</think>", limit=2048).finish == "stop"
    assert reply("Hm.</think>", max_tokens=2048).finish == "too_long"
    assert reply("Hm.</think>", limit=2048, messages=[{"role": "user", "content": "a" * 150}]).finish == "too_long"
    endless = reply("a" * 300, limit=2048)
    assert (endless.finish, endless.input_tokens + endless.output_tokens) == ("cut_off", 200)
    crowded = reply("a" * (endless.output_tokens - 10) + "</think>", limit=2048)
    assert (crowded.finish, crowded.probabilities) == ("cut_off", [0, 0])


@pytest.mark.parametrize("opens", [True, False])
def test_a_model_is_asked_whether_it_thinks_where_its_template_does_not_tell(tmp_path, opens):
    tokenizer = byte_tokenizer(CHAT, ["<think>", "</think>"])
    model = random_model(transformers.LlamaConfig(vocab_size=len(tokenizer), **SHAPE))
    with torch.no_grad():
        model.model.embed_tokens.weight[:, 0] = 50
        model.lm_head.weight[tokenizer.convert_tokens_to_ids("<think>"), 0] = 5 if opens else 0
    prompt = loaded(saved(tmp_path, model, tokenizer)).template.prompt(QUESTION, settings())
    assert prompt.endswith("</think>\n\n" if opens else "[assistant]")
