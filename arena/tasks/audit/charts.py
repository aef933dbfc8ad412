"""The charts of an audit."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from arena.families.auctions.charts import bid_panel
from arena.reporting.drawing import PALETTE, band, stacked
from arena.reporting.layout import ROWS, Inscription
from arena.tasks.audit.account import audited_seat
from arena.tasks.audit.findings import BidFindings, SituationPolicy, TreeFindings, VariantPolicy

_Bar = tuple[SituationPolicy, str, Mapping[str, float] | None]  # A situation, one of its variants, and a policy.


def played(audit: TreeFindings, plays: Sequence[tuple[SituationPolicy, VariantPolicy]]) -> Figure | None:
    """The player's policy in some situations, each under one variant or under all alike."""
    bars = [(entry, play["variant"], play["probabilities"]) for entry, play in plays]
    return _policy(audit, bars, "The player's policy in each situation")


def nearest_equilibrium(audit: TreeFindings) -> Figure | None:
    bars = [(entry, "", entry["equilibrium"]) for entry in audit["policy"]]
    return _policy(audit, bars, "The equilibrium nearest to the player's policy")


def _policy(audit: TreeFindings, bars: Sequence[_Bar], title: str) -> Figure | None:
    """A stacked bar for each of the situations that are reached most. None if there are more moves than colours."""
    about = f"{audit['player']} in {audit['game']['title']}"
    if len(bars) > ROWS:
        about += f". The {ROWS} of {len(bars):,} situations that are reached most."
        bars = sorted(bars, key=lambda bar: -bar[0]["reach"])[:ROWS]
    moves = list(dict.fromkeys(move for entry, _, _ in bars for move in entry["shown"].values()))
    if len(moves) > len(PALETTE) or not any(policy for _, _, policy in bars):
        return None
    mixes = [{entry["shown"][move]: share for move, share in (policy or {}).items()} for entry, _, policy in bars]
    names = [
        f"{audited_seat(audit, entry['seat'])} {entry['situation']}{f' ({variant})' if variant else ''}"
        for entry, variant, _ in bars
    ]
    shares = [[mix.get(move, 0) for move in moves] for mix in mixes]
    figure = stacked(names, moves, shares, title, "Probability of each move", about)
    figure.inscriptions += [Inscription("not known", 0.5, row, 1) for row, mix in enumerate(mixes) if not mix]
    return figure


def bid_function(audit: BidFindings) -> Figure:
    """The player's bids at each value, beside those of the Bayes-Nash equilibrium."""
    title, about = (
        f"The player's bid at each {audit['signal'].lower()}",
        f"{audit['player']} in {audit['game']['title']}",
    )
    figure, axes = bid_panel(title, audit["signal"], audit["equilibrium_bids"], about)
    points = [[bids["value"], bids["mean"], bids["low"], bids["high"]] for bids in audit["policy"]]
    signals, mean, low, high = np.array(points, float).T
    figure.explain("Its mean bid", *axes.plot(signals, mean, "o-", color=PALETTE[0], markersize=3.5))
    figure.explain("80% of its bids", band(axes, signals, low, high, PALETTE[0]))
    return figure
