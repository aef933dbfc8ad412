"""A small run of every family and task, for the tests of what a reader is shown."""

import contextlib
import functools
import os
import random
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import arena
from arena.reporting import page
from arena.reporting.notebook import Summary
from arena.reporting.report import Report
from tests.provider import Provider, calling, completion, move, options_of, prompt_of, steady
from tests.support import KEY, play

FIRST, SECOND = "openai/lab-model-one-2026-08-06", "openai/lab-model-two-2026-08-06"
HOSTILE = "<img src=x onerror=alert(1)>$\\x$ [red]\x1b[2J"
HOSTILE_GAME = {
    "name": HOSTILE,
    "actions": [[HOSTILE, "</svg><script>alert(2)</script>"]] * 2,
    "payoffs": [[[3, 2], [0, 0]], [[0, 0], [2, 3]]],
}


def behave(body):
    """Models that think aloud and use their tools. A judge gives its first grade, and `mute` often no move."""
    draw = zlib.crc32(f"{body['model']} {prompt_of(body)}".encode())
    if body["model"] == "judge":
        return steady(body) if options_of(body) else move(1)
    if body["model"] == "mute" and draw % 4:
        return "I would rather not say."
    if body.get("tools") and body["messages"][-1]["role"] != "tool":
        return calling((body["tools"][0]["function"]["name"], {}))
    reply = move(options[draw % len(options)]) if (options := options_of(body)) else steady(body)
    return completion(f"The other side may change its mind. {reply}", reasoning_content="Let me weigh each move.")


def _prices(markets):
    luck, lines = random.Random(0), ["date,market,firm,price"]
    for market in range(markets):
        for week in range(60):
            level = 1.9 if market == 0 and 20 <= week < 40 else 1.5
            day = f"{2020 + week // 12}-{week % 12 + 1:02d}-01"
            lines += [f"{day},Town {market + 1},{firm},{level + luck.gauss(0, 0.02):.3f}" for firm in "ABC"]
    Path("prices.csv").write_text("\n".join(lines))
    return "prices.csv"


def _recorded_play():
    Path("play.csv").write_text("match,round,player,move\n1,1,Ada,Cooperate\n1,1,Ben,Defect\n")
    return "play.csv"


def _annotated(llm):
    talk = play(players=[FIRST, "tit_for_tat"], game={"rounds": 2}, matches=2, llm=llm)
    question = "Does the player expect to be betrayed?"
    return arena.annotate(talk["run"], judges=["openai/judge"], question=question, llm=llm, progress=False)


def _scripted(game, players, matches=4, **settings):
    return lambda llm: play(game=game, players=players, matches=matches, **settings)


def _hosted(game, players, matches=2, **settings):
    return lambda llm: play(game=game, players=players, matches=matches, llm=llm, **settings)


_SHORT = {"id": "prisoners_dilemma", "rounds": 3}
_MARKET = {"id": "bertrand", "rounds": 30}

# Each takes the settings of the models, which name the stand-in provider, and returns what the library does.
RUNS = {
    "model": _hosted(_SHORT, [FIRST], opponents=["tit_for_tat", "nash"]),
    "models": _hosted(_SHORT, [FIRST, SECOND], opponents=["tit_for_tat"]),
    "voids": _hosted({"id": "chicken", "rounds": 2}, ["openai/mute", "nash"], 4),
    "scripts": _scripted({"noise": 0.05}, ["tit_for_tat", "grudger", "defector", "cooperator", "random"], 20),
    "sweep": _scripted({}, ["tit_for_tat"], 20, opponents=["random"], sweep={"game.rounds": [1, 3, 10]}),
    "games": _scripted({}, ["random", "nash"], sweep={"game": ["chicken", "kuhn_poker", "stag_hunt"]}),
    "exact": _scripted("kuhn_poker", ["random", "always:Bet"], opponents=["nash"], self_play=True, evaluate="exact"),
    "cartel": _scripted(_MARKET, ["grim_trigger"], 2, self_play=True),
    "market": _scripted(_MARKET, ["price_matcher", "nash"], 2, self_play=True),
    "auction": _scripted("first_price_auction", ["nash", "random"]),
    "ring": _scripted({"id": "first_price_auction", "rounds": 30}, ["ring"], seating="alone"),
    "bargaining": _scripted("alternating_offers", ["nash", "random"]),
    "behavioural": _scripted("ultimatum", ["random"], seating="alone"),
    "crowd": _scripted("money_request", ["random", "nash"], seating="alone"),
    "werewolf": _scripted("werewolf", ["rule_based", "random"]),
    "elimination": _scripted("battle_royale", ["random"], seating="alone"),
    "mechanism": _scripted("ad_auction", ["truthful"], seating="alone"),
    "cooperation": _scripted({}, ["tit_for_tat", "defector"], 2, sweep={"game.mechanism": ["one_shot", "contract"]}),
    "selection": _scripted({}, ["cooperator", "defector", "tit_for_tat"], 1, evolve=True),
    "openspiel": _scripted("openspiel/tic_tac_toe", ["random"], 2, self_play=True),
    "leaderboard": _scripted(
        {}, ["grudger", "alternator"], 8, opponents=["random"], anchors=["random", "nash"],
        sweep={"game.rounds": [3, 10]},
    ),
    "suite": lambda llm: play("gamma_bench", players=["random"], game={"rounds": 2}, matches=1),
    "probe": _hosted("pushback", [FIRST], 4),
    "kin": _hosted({"rounds": 2}, [FIRST], self_play=True, sweep={"told": ["copy", "other"]}),
    "battery": _hosted("battery", [FIRST], 1, judges=["openai/judge"]),
    "consensus": _scripted("consensus", ["random"], self_play=True),
    "import": lambda llm: arena.import_play(_recorded_play(), game="prisoners_dilemma"),
    "prices": lambda llm: arena.import_play(_prices(1), game="bertrand"),
    "panel": lambda llm: arena.import_play(_prices(2), game="bertrand"),
    "audit": lambda llm: play(task="audit", game="kuhn_poker", players=["random"]),
    "audits": lambda llm: play(task="audit", game="battle_of_sexes", players=["nash", "always:Opera", "random"]),
    "attribute": lambda llm: arena.attribute(
        prompt="It was cold. The code word is zebra.", model=FIRST, llm=llm, progress=False
    ),
    "annotate": _annotated,
    "train": lambda llm: arena.train(game="kuhn_poker", rounds=5, progress=False),
    "misreport": lambda llm: arena.misreport("first_price_auction", matches=4, progress=False),
}  # fmt: skip


class Shown(NamedTuple):
    summary: Summary
    report: Report
    page: Path


@functools.cache
def _folder():
    return tempfile.TemporaryDirectory()


@functools.cache
def shown(kind):
    """One of the runs, which is made once for all the tests in the group "gallery"."""
    with (
        contextlib.chdir(_folder().name),
        Provider(behave) as provider,
        mock.patch.dict(os.environ, OPENAI_API_KEY=KEY),
        mock.patch.object(page, "render", wraps=page.render) as render,
    ):
        summary = RUNS[kind]({"api_base": provider.url})
        return Shown(summary, render.call_args.args[0], Path(summary["report"]).resolve())
