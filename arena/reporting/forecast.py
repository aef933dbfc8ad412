"""A dry run's forecast in the terminal."""

import shlex
from collections.abc import Mapping
from typing import Any

from arena.reporting.tables import Table
from arena.reporting.terminal import Terminal
from arena.reporting.text import count, figure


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
    """The price under each value of `evaluate`, with what it buys."""
    if not ways["exact"]:
        return [["evaluate=exact", f"can't be used: {ways['not_exact']}"]]
    within = ways["exact"]["within"]
    buys = {
        "sample": f"intervals from {count(ways['sample']['deals'], 'deal')}",
        "exact": f"payoffs within {figure(within)}" if within else "exact figures, given log-probabilities",
    }
    rows = []
    for name, bought in buys.items():
        dollars = f" and ${figure(ways[name]['usd'])}" if ways[name]["usd"] else ""
        verdict = "; this is the cheaper way" if ways["cheaper"] == name else ""
        rows.append([f"evaluate={name}", f"about {count(ways[name]['calls'], 'call')}{dollars}, for {bought}{verdict}"])
    return rows
