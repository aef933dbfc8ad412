"""A dry run's forecast in the terminal."""

import shlex
from collections.abc import Mapping
from typing import Any

from arena.reporting.tables import Table
from arena.reporting.terminal import Terminal
from arena.reporting.text import figure


def print_forecast(plan: Mapping[str, Any]) -> None:
    matches, calls = plan.get("matches"), plan["calls"]
    priced = calls["usd"] is not None
    rows = (
        [["Matches", f"{matches['planned'] - matches['stored']:,} to play, {matches['stored']:,} stored"]]
        if matches and matches["planned"]
        else []
    )
    rows += [
        ["Calls", f"about {calls['planned']:,}; from {calls['fewest']:,} to {calls['most']:,} with questions back"],
        ["Tokens", f"about {calls['input_tokens']:,} in and {calls['output_tokens']:,} out"],
        [
            "Dollars",
            f"about ${figure(calls['usd'])}, or up to ${figure(calls['most_usd'])} if all are long and invalid"
            if priced
            else "unknown; give llm.price.input and llm.price.output",
        ],
    ]
    if priced and calls["usd_if_thinking"] > calls["usd"]:
        rows.append(["", f"about ${figure(calls['usd_if_thinking'])} if the unlisted models think"])
    rows += _ways(plan["ways"]) if "ways" in plan else []
    closing = "Nothing was called or written. With --pilot, 20 real calls for each model sharpen these figures."
    if pilot := plan.get("pilot"):
        cost = "" if pilot["usd"] is None else f" for ${figure(pilot['usd'])}"
        rows.insert(0, ["Pilot", f"{pilot['made']:,} calls made{cost}; the rest is below"])
        closing = f"The run reuses the pilot's calls. Go on with: arena run {shlex.quote(plan['run'])}"
    Terminal().table(Table("", ["Dry run", ""], rows, " ".join([*plan["notes"], closing])))


def _ways(ways: Mapping[str, Any]) -> list[list[str]]:
    """The price of the whole run under each value of `evaluate`."""

    def priced(name: str) -> list[str]:
        way = ways[name]
        dollars = f" and ${figure(way['usd'])}" if way["usd"] else ""
        gives = (
            "figures with intervals" if way["has_intervals"] else "exact figures, if the models give log-probabilities"
        )
        verdict = "; this is the cheaper way" if ways["exact"] and ways["cheaper"] == name else ""
        return [f"evaluate={name}", f"about {way['calls']:,} calls{dollars} in all, for {gives}{verdict}"]

    return (
        [priced("sample"), priced("exact")]
        if ways["exact"]
        else [["evaluate=exact", f"can't be used: {ways['not_exact']}"]]
    )
