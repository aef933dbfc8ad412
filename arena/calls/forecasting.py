"""The tokens and dollars that a call is expected to take: by the model's stored calls, or else by what it is."""

import json
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from arena.agents.llm.messages import Request
from arena.agents.llm.settings import EMBEDDED, Price
from arena.calls.live import ReadyModels, usual_tokens
from arena.record.calls import StoredCall
from arena.record.store import Record

THINKING_TOKENS = 2000  # Assumed for each call of a model that thinks, until some have been seen.
_SAMPLE = 200
_OUTPUT_PER_INPUT = 5  # The usual ratio of prices, by which a cost that a provider reports is split.


class _Measured(NamedTuple):
    """What a model's stored calls show."""

    calls: int
    input_ratio: float  # Of the tokens that were billed to those that we estimate.
    output: Mapping[str | None, float]  # The mean for each purpose, and under None for all.
    price: Price | None


class Forecaster:
    def __init__(self, models: ReadyModels, record: Record | None) -> None:
        self.models = models
        stored = {model: record.latest_calls(model, _SAMPLE) for model, _ in models} if record else {}
        self._measured = {model: own for model, calls in stored.items() if (own := _measured(calls))}
        self._unpriced = False
        self._assumed: dict[str, bool | None] = {}

    def figures(self, request: Request, visible: int, cached: int) -> dict[str, float]:
        """For a call whose reply shows so many tokens, after one whose prompt had `cached` lasting characters."""
        settings, readiness = request.settings, self.models[request.model, request.settings.key]
        measured, longest = self._measured.get(request.model), settings.max_tokens or readiness.max_tokens
        ratio = measured.input_ratio if measured else 1.0
        tokens, output, doubtful = ratio * usual_tokens(request), float(visible), 0
        if measured and not request.reading:
            output = measured.output.get(request.purpose, measured.output[None])
        elif not request.reading:
            self._assumed[request.model] = readiness.thinks
            thought = max(0, min(THINKING_TOKENS, longest - visible))
            output, doubtful = output + (thought if readiness.thinks else 0), thought if readiness.thinks is None else 0
        has_tools = bool(request.tools) or '{"tool": ' in request.messages[-1]["content"]
        tries = 1 + settings.retries * (request.purpose == "move") + (settings.tool_steps + 1) * has_tools
        figures = {"calls": 1, "most_calls": tries, "input_tokens": tokens, "output_tokens": output}
        if not (price := readiness.price or (measured and measured.price)):
            self._unpriced = True
            return figures
        read, kept = (ratio * size / 3.5 for size in (cached, request.lasting[1] if request.lasting else 0))
        read, kept = (
            size if size >= (readiness.caches_from or float("inf")) else 0 for size in (min(read, kept), kept)
        )
        echoed = min(longest, 600) * tries * (tries - 1) / 2  # A question back quotes the earlier replies.
        return figures | {
            "usd": price.of(tokens, output, read, kept - read),
            "usd_if_thinking": price.of(tokens, output + doubtful, read, kept - read),
            "most_usd": price.of(tries * tokens + echoed, tries * max(longest, output)),
        }

    def summary(self, totals: Mapping[str, float]) -> dict[str, Any]:
        """The `calls` of a dry run, from the sums of the figures; and what the forecast of each model rests on."""
        totals = defaultdict(float, totals)
        calls = {
            "planned": round(totals["calls"]),
            "fewest": round(totals.get("fewest_calls", totals["calls"])),
            "most": round(totals["most_calls"]),
            "input_tokens": round(totals["input_tokens"]),
            "output_tokens": round(totals["output_tokens"]),
            **{key: None if self._unpriced else totals[key] for key in ("usd", "usd_if_thinking", "most_usd")},
        }
        notes = [f"{model}: from {own.calls:,} of its stored calls." for model, own in self._measured.items()]
        for model, thinks in self._assumed.items():
            if thinks and not model.startswith(EMBEDDED):
                notes.append(f"{model} thinks, and is taken to use {THINKING_TOKENS:,} tokens for that in each call.")
            elif thinks is None:
                notes.append(f"{model} is not in LiteLLM's list, and is taken not to think.")
        retirements = dict.fromkeys(readiness.retirement for readiness in self.models.values())
        return {"calls": calls, "notes": [*notes, *filter(None, retirements)]}


def _measured(calls: Sequence[StoredCall]) -> _Measured | None:
    """A reply that was cut off says little of how long it would have been, and an embedded model costs nothing."""
    whole = [call for call in calls if call.finish == "stop" and not call.given and not call.model.startswith(EMBEDDED)]
    if not whole:
        return None
    lengths = defaultdict(list)
    for call in whole:
        for purpose in (call.purpose, None):
            lengths[purpose].append(call.output_tokens or 0)
    billed = sum(call.input_tokens or 0 for call in whole)
    messages = [message for call in whole for message in json.loads(call.messages)]
    estimated = sum(round(len(message["content"].encode()) / 3.5) + 4 for message in messages)
    price = None
    if all(call.usd is not None for call in whole):
        rate = 1e6 * sum(call.usd or 0 for call in whole) / (billed + _OUTPUT_PER_INPUT * sum(lengths[None]))
        price = Price(input=rate, output=_OUTPUT_PER_INPUT * rate)
    output = {purpose: statistics.fmean(own) for purpose, own in lengths.items()}
    return _Measured(len(whole), billed / estimated, output, price)
