"""An audit's findings as sentences and tables of text."""

from collections.abc import Iterator, Sequence
from functools import partial

from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, calls_made, count, figure, interval, label, percent, short_names
from arena.tasks.audit import charts
from arena.tasks.play.tables import mixture

_METHODS = {
    "script": "from the script itself",
    "scores": "from the model's own probabilities, in float32",
    "top_logprobs": "from the provider's top_logprobs",
    "sampled": "by sampling",
    "fitted": "by playing the best response to a fit",
}
_STOPS = {
    "precision": "it was precise enough",
    "budget": "the budget was used up",
    "samples": "the usual number was reached; set precision to go on",
    "invalid": "too many situations gave no move",
}
GLOSSARY = [
    ("NashConv", "What best responses to the player would gain, added over the seats; 0 at an equilibrium."),
    ("[low, high]", "A 95% interval if the player was sampled, or bounds if some of its probability was unseen."),
    ("Dominated", "Another move never pays less, whatever is hidden and whatever follows."),
]


def heading(audit: Json) -> str:
    game = audit["game"]
    rounds = count(game["rounds"], "round") if game["rounds"] and "game.rounds" not in audit["condition"] else ""
    return f"{audit['player']} in {', '.join(filter(None, [game['title'], rounds, label(audit['condition'])]))}"


def _shown(estimate: Json | None, exact: bool) -> str:
    return f"{estimate['mean']:.4g}" if estimate and exact else interval(estimate)


def _each(unit: str) -> str:
    return f"an {unit}" if unit[0] in "aeiou" else f"a {unit}"


def sentences(audit: Json) -> Iterator[str]:
    found, unit, calls = audit["nash_conv"], audit["game"]["unit"], audit["calls"]
    if found is None:
        yield "The player made too few moves for anything to be said."
    elif audit["method"] == "fitted":
        yield f"Too large to list: {audit['too_large']}."
        gain = f"{interval(audit['lower_bound'])} {_each(unit)} on {count(audit['deals'], 'deal')}"
        yield f"The best response to a fit of the player gained {gain}, and NashConv is at least that."
    else:
        verdict = (
            "not an equilibrium"
            if audit["not_equilibrium"]
            else "an equilibrium"
            if audit["exact"]
            else "may be an equilibrium"
        )
        yield f"NashConv is {'exactly ' * audit['exact']}{_shown(found, audit['exact'])} {_each(unit)}: {verdict}."
    if found and audit["method"] == "positions":
        yield f"All {count(audit['size']['positions'], 'position')} were read from the script itself."
    elif found and audit["method"] == "bids":
        yield f"It was asked {count(audit['samples'], 'time')} at each of {len(audit['policy'])} values."
        yield "The interval allows for the gaps between them."
    elif found and audit["method"] != "fitted":
        sets, variants = count(audit["size"]["information_sets"], "information set"), audit["variants"]
        stop = f" Sampling stopped as {_STOPS[audit['stopped_by']]}." if audit["stopped_by"] else ""
        yield f"All {sets} were read {_METHODS[audit['method']]}.{stop}"
        if len(variants) > 1:
            low, high = (pick(each["nash_conv"] for each in variants) for pick in (min, max))
            framed = " and framings" * (len({str(each["condition"]) for each in variants}) > 1)
            spread = f"which range from {figure(low)} to {figure(high)}"
            yield f"That is the mean of {len(variants)} label orders{framed}, {spread}."
        mass = (
            f" Legal moves got {percent(audit['legal_mass'])} of the model's probability."
            if audit["legal_mass"]
            else ""
        )
        yield f"{percent(audit['dominated'])} of its moves are dominated.{mass}"
    if audit.get("unanswered"):
        yield f"{count(audit['unanswered'], 'question')} got no usable answer" + (
            ", and were left out." if audit["method"] == "bids" else "; the interval allows for any move there."
        )
    yield from filter(None, [calls_made(calls), *audit["warnings"]])


def audit_tables(audit: Json) -> Iterator[Table]:
    if not audit["nash_conv"]:
        return
    exact = audit["exact"]
    rows = [
        [
            charts.audited_seat(audit, seat),
            f"{own['payoff']:.4g}",
            _shown(own["best_response"], exact),
            _shown(own["gain"], exact),
        ]
        for seat, own in enumerate(audit["seats"])
    ]
    yield Table("By seat", ["Seat", "Earns against itself", "A best response earns", "Gain"], rows)
    if not audit["policy"]:
        return
    if audit["method"] == "bids":
        yield _bids(audit)
        return
    if audit["mistakes"]:
        yield Table("The costliest mistakes", [""], [[each["text"]] for each in audit["mistakes"]])
    framings: dict[str, list[float]] = {}
    for each in audit["variants"]:
        framings.setdefault(label(each["condition"]), []).append(each["nash_conv"])
    if len(framings) > 1:
        rows = [[name, figure(sum(own) / len(own)), ", ".join(map(figure, own))] for name, own in framings.items()]
        yield Table("By framing", ["Framing", "NashConv", "By label order"], rows)
    yield _policy(audit)


def _bids(audit: Json) -> Table:
    entries = audit["policy"][:: 1 if len(audit["policy"]) < 25 else 10]
    rows = [
        [
            f"{each['value']:g}",
            figure(each["mean"]),
            f"{figure(each['low'])} to {figure(each['high'])}" if each["low"] < each["high"] else MISSING,
            MISSING if each["equilibrium"] is None else figure(each["equilibrium"]),
        ]
        for each in entries
    ]
    return Table(
        "The bid function",
        [audit["signal"], "Mean bid", "80% of bids", "Bayes-Nash"],
        rows,
        charts=[partial(charts.bid_function, audit)],
    ).pruned()


def _policy(audit: Json) -> Table:
    def mix(entry: Json, key: str) -> str:
        return mixture([*entry["shown"].values()], [*entry[key].values()]) if entry[key] else MISSING

    entries = audit["policy"]
    entries = sorted(entries, key=lambda each: -each["reach"]) if len(entries) > 24 else entries
    rows = [
        [
            f"{charts.audited_seat(audit, each['seat'])} {each['situation']}",
            mix(each, "probabilities"),
            mix(each, "equilibrium"),
            percent(each["spread"]) if len(audit["variants"]) > 1 and each["spread"] is not None else MISSING,
            ", ".join(each["shown"][move] for move in each["dominated"]) or MISSING,
        ]
        for each in entries
    ]
    columns = ["Situation", "Plays", "Nearest equilibrium", "Spread", "Dominated"]
    note = "The spread is how far a probability moves between label orders and framings." * (len(audit["variants"]) > 1)
    return Table(
        "The policy",
        columns,
        rows,
        note,
        [
            partial(charts.policy, audit, "probabilities", "The player"),
            partial(charts.policy, audit, "equilibrium", "The nearest equilibrium"),
        ],
    ).pruned()


def comparison(audits: Sequence[Json]) -> Table:
    names = short_names(each["player"] for each in audits)
    rows = [
        [
            names[each["player"]],
            label(each["condition"]) or MISSING,
            ("at least " + interval(each["lower_bound"]))
            if each.get("lower_bound")
            else _shown(each["nash_conv"], each["exact"]),
            percent(each["dominated"]) if "dominated" in each else MISSING,
            each["method"],
        ]
        for each in audits
    ]
    return Table("Side by side", ["Player", "Condition", "NashConv", "Dominated moves", "Read by"], rows).pruned()
