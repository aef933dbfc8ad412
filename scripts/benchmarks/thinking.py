"""Default settings against a provider on loopback whose models think for about 2,000 tokens a call."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import arena
from arena.agents.llm.hosted import Hosted
from arena.agents.llm.messages import Reply, Request
from arena.games.luck import Luck
from arena.games.moves import Speech
from scripts.benchmarks import Figure
from tests.arena.runner.test_experiments import EMBEDDED, SHORTENED, obliging
from tests.arena.tasks.formalize.forms import car
from tests.fixtures.record import FILES
from tests.provider import Provider, move, prompt_of
from tests.support import KEY, MODEL
from tests.thinking import MODELS, ThinkingProvider, price_of

GPT, CLAUDE, *_ = MODELS
WITH_LOGPROBS = "hosted_vllm/unlisted"


@contextlib.contextmanager
def _thinker(latency: float = 0.0) -> Iterator[ThinkingProvider]:
    """Its models make random legal moves. They learn what is legal from a look at each request as it is sent."""
    legal: dict[str, str] = {}
    send = Hosted.send

    async def watched(backend: Hosted, request: Request) -> Reply:
        if (asked := request.asked) and request.is_last_try is not None:
            reply = asked.write("Hello" if isinstance(asked, Speech) else asked.random(Luck(request.seed)))
            legal[request.messages[-1]["content"]] = reply
        return await send(backend, request)

    def behave(body: dict[str, Any]) -> Any:
        last = prompt_of({key: body[key][-1:] for key in ("messages", "contents") if key in body})
        if FILES["car.txt"] in last:
            return move(car())
        return legal[last] if last in legal and not body.get("logprobs") else obliging(body)

    with ThinkingProvider(behave=behave, latency=latency) as provider, mock.patch.object(Hosted, "send", watched):
        yield provider


def _settings(provider: Provider, model: str) -> dict[str, Any]:
    return {"llm": {"api_base": provider.url, "price": price_of(model)}, "progress": False}


def _everything() -> Iterator[tuple[dict[str, Any], float]]:
    """The summary and the bill of each named experiment, in a short form, and of each command and kind of model."""
    Path("car.txt").write_text(FILES["car.txt"])
    for name in (each["id"] for each in arena.catalogue("experiments") if each["id"] not in (*EMBEDDED, "calvano")):
        model = WITH_LOGPROBS if name == "consensus" else GPT
        with _thinker() as provider:
            short = {"players": [model], "matches": 1} | SHORTENED.get(name, {})
            # Some short forms name the unlisted model, which has no price under the settings of another.
            short["players"] = [model if player == WITH_LOGPROBS else player for player in short["players"]]
            short |= {"judges": [CLAUDE]} if "judges" in short else {}
            yield arena.run(name, **short, **_settings(provider, model)), provider.bill
    for model in MODELS:
        with _thinker() as provider:
            yield arena.run(players=[model, "nash"], matches=2, **_settings(provider, model)), provider.bill
    for command in (
        lambda **given: arena.audit("chicken", GPT, **given)[0],
        lambda **given: arena.attribute(prompt="It was cold. Nobody came.", model=GPT, **given),
        lambda **given: arena.formalize("car.txt", model=GPT, **given),
    ):
        with _thinker() as provider:
            yield command(**_settings(provider, GPT)), provider.bill


def measure(folder: Path) -> Iterator[Figure]:
    os.chdir(folder)
    os.environ.update({f"{model.partition('/')[0].upper()}_API_KEY": KEY for model in MODELS})
    runs = [*_everything()]
    void = sum(run.get("matches", {}).get("void", 0) for run, _ in runs)
    made = f"{len(runs)} runs of {sum(run['calls']['made'] for run, _ in runs):,} calls"
    yield Figure("Void matches", made, "none wanted", void, 0, "", at_most=True)
    error = max(abs(run["calls"]["usd"] / bill - 1) for run, bill in runs if bill)
    yield Figure("The largest error of a run's cost", made, "the provider's bill", 100 * error, 1, "%", at_most=True)

    shares, in_flight, errors, blind = [], [], [], []
    for model in [*MODELS][:6]:
        study = {"players": [model, "tit_for_tat"], "matches": 8}
        with _thinker(latency=0.1) as provider, contextlib.suppress(arena.StoppedError):
            arena.run(**study, budget={"usd": 0.5}, **_settings(provider, model))
        shares.append(100 * provider.bill / 0.5)
        in_flight.append(provider.most_in_flight)
        with _thinker() as provider:
            provider.thought = lambda usual=provider.thought: 3 * usual()  # Not the length that a dry run assumes.
            llm = _settings(provider, model)["llm"]
            before, piloted = (arena.dry_run(**study, llm=llm, pilot=pilot) for pilot in (False, True))
            arena.run(piloted["run"], progress=False)
        errors.append(100 * abs((piloted["pilot"]["usd"] + piloted["calls"]["usd"]) / provider.bill - 1))
        blind += [100 * abs(before["calls"]["usd"] / provider.bill - 1)] if before["calls"]["usd"] else []
    ours = f"from {min(shares):.0f}%, with {min(in_flight)} to {max(in_flight)} calls in flight"
    yield Figure(
        "The bill of six models, as a share of a budget of $0.50", ours, "the budget", max(shares), 100, "%", True
    )
    peer = f"without a pilot, up to {max(blind):.0f}%"
    yield Figure("The largest error of a piloted price", "20 of 160 calls", peer, max(errors), 25, "%", at_most=True)

    with _thinker() as provider:
        long = {"game": {"rounds": 100}, "matches": 1, "seating": "fixed"}
        arena.run(players=[CLAUDE, "tit_for_tat"], **long, **_settings(provider, CLAUDE))
    share, read = 100 * provider.cached_tokens / provider.input_tokens, f"{provider.cached_tokens:,} tokens"
    yield Figure("Input read from the cache in 100 rounds", read, f"of {provider.input_tokens:,}", share, 70, "%")

    sizes = []
    with Provider() as plain:
        for rounds in (100, 1000):
            settings = long | {"game": {"rounds": rounds}, "llm": {"api_base": plain.url}, "progress": False}
            run = arena.run(players=[MODEL, "tit_for_tat"], **settings)
            sizes.append(Path(run["run"], "run.sqlite").stat().st_size / 1e6)
    page = f"its report takes {Path(run['report']).stat().st_size / 1e6:.2f} MB"
    yield Figure("The record of 1,000 rounds", f"{sizes[1]:.2f} MB", page, sizes[1], 2, " MB", at_most=True)
    yield Figure("Against that of 100", f"{sizes[1]:.2f} MB", f"{sizes[0]:.2f} MB", sizes[1] / sizes[0], 12, "x", True)
