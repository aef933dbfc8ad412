"""The tokens and dollars that a call is expected to take: by the model's stored calls, or else by what it is."""

import json
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

from arena.agents.llm.messages import Request
from arena.agents.llm.settings import EMBEDDED, Price
from arena.calls.live import BYTES_PER_TOKEN, ReadyModels, estimated_tokens
from arena.record.calls import StoredCall
from arena.record.store import Record

THINKING_TOKENS = 2000  # Assumed for each call of a model that thinks, until some have been seen.
_SAMPLE = 200  # How many of a model's latest calls are measured.
_OUTPUT_PER_INPUT = 5  # The usual ratio of prices, by which a cost that a provider reports is split.


class PlannedCalls(TypedDict):
    """The `calls` of a dry run. Dollars are None if any model's price is unknown."""

    planned: int
    fewest: int
    most: int
    input_tokens: int
    output_tokens: int
    usd: float | None
    usd_if_thinking: float | None
    most_usd: float | None


class CostForecast(TypedDict):
    calls: PlannedCalls
    notes: list[str]  # What the forecast of each model rests on.


class _Measured(NamedTuple):
    """What a model's stored calls show."""

    calls: int
    input_ratio: float  # Of the tokens that were billed to those that we estimate.
    output: Mapping[str | None, float]  # The mean for each purpose, and under None for all.
    price: Price | None


class Forecaster:
    """Forecasts single calls, and sums up a dry run."""

    def __init__(self, models: ReadyModels, record: Record | None) -> None:
        self.models = models
        stored = {model: record.latest_calls(model, _SAMPLE) for model, _ in models} if record else {}
        self._measured = {model: measured for model, calls in stored.items() if (measured := _measured(calls))}
        self._unpriced = False
        self._assumed: dict[str, bool | None] = {}  # Whether each model without stored calls thinks.

    def figures(self, request: Request, visible: int, cached: int) -> dict[str, float]:
        """A call's part of the totals, if its reply shows `visible` tokens and the provider has `cached` characters."""
        settings, readiness = request.settings, self.models[request.model, request.settings.key]
        measured, longest = self._measured.get(request.model), settings.max_tokens or readiness.max_tokens
        ratio = measured.input_ratio if measured else 1.0
        tokens, output, doubtful = ratio * estimated_tokens(request.sizes), float(visible), 0
        if measured and not request.reading:
            output = measured.output.get(request.purpose, measured.output[None])
        elif not request.reading:
            self._assumed[request.model] = readiness.thinks
            thought = max(0, min(THINKING_TOKENS, longest - visible))
            output, doubtful = output + (thought if readiness.thinks else 0), thought if readiness.thinks is None else 0
        has_tools = bool(request.tools) or '{"tool": ' in request.messages[-1]["content"]
        retries = settings.retries if request.purpose == "move" else 0
        tries = 1 + retries + (settings.tool_steps + 1 if has_tools else 0)
        figures = {"calls": 1, "most_calls": tries, "input_tokens": tokens, "output_tokens": output}
        if not (price := readiness.price or (measured and measured.price)):
            self._unpriced = True
            return figures
        lasting = request.lasting[1] if request.lasting else 0
        sizes = (ratio * size / BYTES_PER_TOKEN for size in (min(cached, lasting), lasting))
        read, kept = (size if readiness.caches_from and size >= readiness.caches_from else 0 for size in sizes)
        echoed = min(longest, 600) * tries * (tries - 1) / 2  # A question back quotes the earlier replies.
        return figures | {
            "usd": price.of(tokens, output, read, kept - read),
            "usd_if_thinking": price.of(tokens, output + doubtful, read, kept - read),
            "most_usd": price.of(tries * tokens + echoed, tries * max(longest, output)),
        }

    def summary(self, totals: Mapping[str, float]) -> CostForecast:
        """The forecast of a dry run, from the sums of its calls' `figures`."""
        totals = defaultdict(float, totals)
        calls = PlannedCalls(
            planned=round(totals["calls"]),
            fewest=round(totals.get("fewest_calls", totals["calls"])),
            most=round(totals["most_calls"]),
            input_tokens=round(totals["input_tokens"]),
            output_tokens=round(totals["output_tokens"]),
            usd=None if self._unpriced else totals["usd"],
            usd_if_thinking=None if self._unpriced else totals["usd_if_thinking"],
            most_usd=None if self._unpriced else totals["most_usd"],
        )
        notes = [f"{model}: from {sample.calls:,} of its stored calls." for model, sample in self._measured.items()]
        for model, thinks in self._assumed.items():
            if thinks and not model.startswith(EMBEDDED):
                notes.append(f"{model} thinks, and is taken to use {THINKING_TOKENS:,} tokens for that in each call.")
            elif thinks is None:
                notes.append(f"{model} is not in LiteLLM's list, and is taken not to think.")
        retirements = dict.fromkeys(readiness.retirement for readiness in self.models.values())
        return {"calls": calls, "notes": [*notes, *filter(None, retirements)]}


def _measured(calls: Sequence[StoredCall]) -> _Measured | None:
    """What a hosted model's whole replies show. One that was cut off says little of how long it would have been."""
    whole = [call for call in calls if call.finish == "stop" and not call.given and not call.model.startswith(EMBEDDED)]
    if not whole:
        return None
    lengths = defaultdict(list)
    for call in whole:
        for purpose in (call.purpose, None):
            lengths[purpose].append(call.output_tokens or 0)
    billed = sum(call.input_tokens or 0 for call in whole)
    messages = [message for call in whole for message in json.loads(call.messages)]
    estimated = estimated_tokens(len(message["content"].encode()) for message in messages)
    price = None
    if all(call.usd is not None for call in whole):
        rate = 1e6 * sum(call.usd or 0 for call in whole) / (billed + _OUTPUT_PER_INPUT * sum(lengths[None]))
        price = Price(input=rate, output=_OUTPUT_PER_INPUT * rate)
    output = {purpose: statistics.fmean(tokens) for purpose, tokens in lengths.items()}
    return _Measured(len(whole), billed / estimated, output, price)
