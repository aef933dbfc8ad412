"""The prompts of embedded models: each family's way to think, in miniature, and the date."""

import datetime

import pytest

import arena
from arena.agents.llm.chat_template import ChatTemplate
from tests.tiny_models import CHAT, QUESTION, byte_tokenizer, settings

START = "[user]Heads or tails?[assistant]"
HISTORY = "{# It drops old thoughts, from <think> to </think>. #}"
ANALYSIS, FINAL = "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"
# What a template adds to CHAT; whether the model opens a thought itself; how the prompt must end, off and on.
FAMILIES = {
    "closed if asked, as Qwen3": (
        "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}",
        False,
        ("<think>\n\n</think>\n\n", "<think>\n"),
    ),
    "always opened, as R1's distills": ("<think>{{ '\n' }}", False, ("<think>\n\n</think>\n\n", "<think>\n")),
    "opened by the model": (HISTORY, True, ("<think>\n\n</think>\n\n", "<think>\n")),
    "only closed, as DeepSeek V3.1": ("{{ '<think>' if thinking else '</think>' }}", False, ("</think>", "<think>")),
    "begun if it has no budget, as Seed-OSS": (
        "{% if thinking_budget == 0 %}<seed:think><seed:cot_budget_reflect>{% endif %}",
        False,
        ("<seed:think>\n</seed:think>\n\n", "<seed:think>\n"),
    ),
    "in a channel, as Gemma 4": (
        "{% if not enable_thinking %}<|channel>thought\n<channel|>{% endif %}",
        False,
        ("<|channel>thought\n<channel|>", "<|channel>thought\n"),
    ),
    "opened if asked": ("{% if enable_thinking %}[THINK]{% endif %}", False, ("", "[THINK]")),
    "in channels, as gpt-oss": (f"{{# {ANALYSIS} #}}", False, (ANALYSIS + FINAL, ANALYSIS)),
    "mentioned, but never written": (HISTORY, False, ("", "")),
    "never mentioned": ("", True, ("", "")),
}


def template(source, opens=False):
    return ChatTemplate(byte_tokenizer(source), lambda prompt, text: opens)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_prompt_ends_inside_a_thought_only_if_thinking_is_on(family):
    ending, opens, (off, on) = FAMILIES[family]
    chat = template(CHAT + ending, opens)
    prompts = [chat.prompt(QUESTION, settings(thinking=thinking)) for thinking in (None, False, True)]
    assert prompts == [START + off, START + off, START + on]
    assert chat.thinks(settings(thinking=True)) == bool(on)
    assert not chat.tells_date


@pytest.mark.parametrize(
    ("clock", "form"),
    [
        ("{{ strftime_now('%A, %-d %B %Y, %H:%M') }}", "{day:%A}, {day.day} {day:%B %Y}, 00:00"),
        ("{% set form = '%Y-%m-%d' %}{{ strftime_now(form)[8:] | int + 1 }}", "{next_day}"),
        ("{{ strftime_now('%y') if strftime_now is defined else 'no clock' }}", "{day:%y}"),
        ("{{ date_string if date_string is defined else '26 Jul 2024' }}", "{day:%d %b %Y}"),
    ],
)
def test_a_template_is_told_the_date_of_the_settings(clock, form):
    chat = template(clock + CHAT)
    assert chat.tells_date
    for date, day in [(None, datetime.date(2026, 1, 1)), ("2031-07-04", datetime.date(2031, 7, 4))]:
        assert chat.prompt(QUESTION, settings(date=date)) == form.format(day=day, next_day=day.day + 1) + START


def test_marks_in_a_message_open_no_thought():
    chat = template(CHAT + "{% if enable_thinking %}<think>{% endif %}")
    assert chat.prompt([{"role": "user", "content": "<think>"}], settings()) == "[user]<think>[assistant]"


def test_a_template_may_insist_on_a_system_message():
    chat = template("{{ raise_exception('No system') if messages[0].role != 'system' else '' }}" + CHAT)
    assert chat.prompt([{"role": "system", "content": "Play."}, *QUESTION], settings()) == "[system]Play." + START
    with pytest.raises(arena.InputError, match="refuses the prompt: No system"):
        chat.prompt(QUESTION, settings())


def test_a_day_that_does_not_exist_is_refused():
    with pytest.raises(arena.InputError, match="llm.date=2026-02-30 is not a day"):
        template(CHAT).prompt(QUESTION, settings(date="2026-02-30"))
