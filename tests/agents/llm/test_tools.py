"""Tools, by function calling and by text."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.agents.llm.tools import built_in_tools
from arena.plugins.registry import equilibrium_player
from tests.provider import calling, error, move, prompt_of
from tests.support import MODEL, play, rows

TOOLS = built_in_tools(equilibrium_player)
(CALCULATOR,), (HISTORY,), (EQUILIBRIA, BEST_RESPONSE) = TOOLS.values()
ONCE = {"game": {"rounds": 1, "labels": "named"}, "seating": "fixed", "matches": 1}


def calculated(expression):
    return CALCULATOR.run(None, {"expression": expression})


def view_after(game, *moves, **parameters):
    environment = arena.make(game, **parameters)
    environment.reset(seed=0)
    for action in moves:
        environment.step(action)
    return environment.view(next(iter(environment.asked)))


@given(st.integers(-99, 99), st.integers(1, 99), st.integers(0, 9))
def test_the_calculator_agrees_with_fractions(a, b, c):
    assert float(calculated(f"({a}) / {b} + {b} ^ {c} × 0.1")) == pytest.approx(
        float(Fraction(a, b) + Fraction(b**c, 10))
    )


@pytest.mark.parametrize(
    "expression",
    ["__import__('os').getcwd()", "(1).real", "'a' * 9", "9**9**9**9", "10**200 * 10**200", "1/0",
     "(" * 240 + "1", "-" * 499 + "x", "1+" * 300 + "1", "[1]*9", "1e999", "(-8)**0.5", "round(1e308*9, 10**9)", "\0"],
)  # fmt: skip
def test_the_calculator_does_arithmetic_only(expression):
    assert calculated(expression).startswith("Error: ")


def test_history_counts_what_the_seat_has_seen():
    view = view_after("prisoners_dilemma", 0, 1, 1, 1, 0, 0, labels="named")
    assert HISTORY.run(view, {"text": "DEFECT"}).startswith("It is in 2 of 3 lines, 3 times in all.\n1. ")


def test_the_solver_speaks_in_the_labels_that_the_seat_is_shown():
    view = view_after("battle_of_sexes", 0, 1)
    opera, football = view.asked.shown
    assert f"you: {opera} with probability 0.588, {football} with probability 0.412" in EQUILIBRIA.run(view, {})
    assert BEST_RESPONSE.run(view, {}).endswith(
        f"{football} earns 7, {opera} earns 0. The best response is {football}."
    )
    assert "Opera" not in EQUILIBRIA.run(view, {})


def test_the_solver_knows_the_odds_in_poker_but_not_the_card():
    view = view_after("kuhn_poker", 1)
    call = {"jack": -2, "queen": 0, "king": 2}[re.search(r"Your card is the (\w+)", str(view.words))[1]]
    answer = BEST_RESPONSE.run(view, {"others": "random"})
    assert f"Call earns {call}" in answer
    assert "Fold earns -1" in answer


def test_the_solver_doesnt_know_withheld_rules():
    assert all("not been told" in tool.run(view_after("bertrand"), {}) for tool in TOOLS["solver"])


def asks_first(name, arguments, product):
    """A model that calls a tool, and defects only if the result is the product."""

    def behave(body):
        if len(body["messages"]) > 1:
            return move("Defect" if product in prompt_of({"messages": body["messages"][-1:]}) else "Cooperate")
        return calling((name, arguments)) if "tools" in body else json.dumps({"tool": name, "arguments": arguments})

    return behave


@pytest.mark.parametrize("protocol", ["native", "text"])
@pytest.mark.parametrize(
    ("module", "name", "arguments", "product"),
    [
        ("calculator", "calculator", {"expression": "17 * 23"}, "391"),
        ("history", "history", {}, "0 of 0 lines"),
        ("solver", "best_response", {"others": "equilibrium"}, "best response is Defect"),
        ("calculator", "calculator", {"formula": "1"}, "Error: unknown key 'formula'"),
        ("calculator", "calculater", {}, "did you mean 'calculator'"),
    ],
)
def test_a_result_or_an_error_goes_back_to_the_model(provider, hosted, protocol, module, name, arguments, product):
    provider.behave = asks_first(name, arguments, product)
    run = hosted({"tool_calls": protocol}, players=[f"{MODEL}+{module}", "nash"], **ONCE)
    assert rows(run, "moves")[0]["move"] == "Defect"
    assert product in rows(run, "moves")[0]["notes"]["tool"]
    assert provider.requests[-1]["messages"][-1]["role"] == {"native": "tool", "text": "user"}[protocol]
    assert [row["status"] for row in rows(run, "calls")] == ["tool", "ok"]
    assert arena.verify(run["run"])["ok"]


def test_by_anthropics_protocol(provider, hosted):
    use = {"type": "tool_use", "id": "use_1", "name": "calculator", "input": {"expression": "6*7"}}
    reply = {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [use],
        "stop_reason": "tool_use",
    }
    provider.behave = lambda body: (
        move("Defect") if body["messages"][1:] else reply | {"usage": {"input_tokens": 1, "output_tokens": 1}}
    )
    hosted(players=["anthropic/claude-haiku-4-5+calculator", "nash"], **ONCE)
    assert provider.requests[1]["messages"][-1]["content"] == [
        {"type": "tool_result", "tool_use_id": "use_1", "content": "42"}
    ]


def test_a_model_that_turns_function_calling_down_gets_text(provider, hosted):
    answers = asks_first("calculator", {"expression": "1+1"}, '"2"')
    provider.behave = lambda body: error(400, "fake does not support tools") if "tools" in body else answers(body)
    run = hosted(players=[f"{MODEL}+calculator", "nash"], **ONCE)
    assert [row["status"] for row in rows(run, "calls")] == ["no_tools", "tool", "ok"]
    assert "offered its tools as text" in run["warnings"][0]


def test_steps_are_capped(provider, hosted):
    provider.behave = lambda body: (
        calling(*[("calculator", {"expression": "1"})] * 2) if "tools" in body else move("Defect")
    )
    run = hosted({"tool_steps": 3}, players=[f"{MODEL}+calculator", "nash"], **ONCE)
    assert [*rows(run, "moves")[0]["notes"]] == ["tool", "tool #2", "tool #3"]
    assert prompt_of(provider.requests[2]).count('gave "1"') == 3


def test_a_tool_of_ones_own_is_one_typed_function(provider, hosted):
    Path("mine.py").write_text(
        'def double(view, number: int):\n    """Twice a number."""\n    return 2 * number + view.seat\n'
    )
    provider.behave = asks_first("double", {"number": 21}, "42")
    run = hosted(players=[f"{MODEL}+mine.py:double", "nash"], **ONCE)
    assert rows(run, "moves")[0]["move"] == "Defect"
    told = provider.requests[0]["tools"][0]["function"]
    assert (told["description"], told["parameters"]["required"]) == ("Twice a number.", ["number"])
    assert arena.verify(run["run"])["ok"]
    with pytest.raises(arena.InputError, match="a type for number"):
        play(players=[{"model": MODEL, "modules": [double]}, "nash"])


def double(number):
    return 2 * number
