"""How often each move is made, beside the equilibrium and beside people."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.plugins.analysis import AnalysisResult, ExhibitAnalysis
from arena.reporting.cells import Cell, share
from arena.reporting.drawing import INK, MUTED, PALETTE, clipped, legend_below, panel
from arena.reporting.tables import Chart, Table
from arena.stats.estimates import Estimate


class DistributionResult(AnalysisResult):
    """Gathers the parts of a distribution, which are the measures with a dot in their names."""

    @property
    def _parts(self) -> dict[str, str]:
        """The title of each part of the distribution, by its name."""
        assert self.general.study is not None
        return {name: measure.title for name, measure in self.general.study.measures.items() if "." in name}

    @property
    def _shares(self) -> dict[str, list[float]]:
        """The distribution of each player, and of each source of references."""
        general = self.general
        figures: dict[str, Mapping[str, Estimate | None]] = {
            **{general.names[name]: player.estimates for name, player in general.players.items()},
            **{source.capitalize(): references for source, references in general.references.items()},
        }
        shares = {
            name: [estimate["mean"] for part in self._parts if (estimate := estimates.get(part))]
            for name, estimates in figures.items()
        }
        return {name: values for name, values in shares.items() if values}

    def tables(self) -> Iterator[Table]:
        shares = self._shares
        sources = [source for source in ("Equilibrium", "People") if source in shares]
        rows: list[list[Cell]] = [
            [name, *map(share, mix), *(float(np.abs(np.subtract(mix, shares[source])).sum()) / 2 for source in sources)]
            for name, mix in shares.items()
        ]
        note = (
            "Distances are total variation, from 0 to 1. Sampling alone makes them larger, most of all in a small run."
        )
        yield Table(
            "How often each", ["", *self._parts.values(), *(f"From {source.lower()}" for source in sources)], rows, note
        )

    def measure_charts(self) -> Sequence[Chart]:
        return [self._chart]

    def _chart(self) -> Figure:
        chart, axes = panel("How often each", "", "")
        moves, colours = np.array([*self._parts.values()], float), itertools.cycle(PALETTE)
        for name, mix in self._shares.items():
            colour, style = {"Equilibrium": (INK, "--"), "People": (MUTED, ":")}.get(name) or (next(colours), "-")
            axes.plot(moves, mix, marker="o", markersize=3, color=colour, linestyle=style, label=clipped(name))
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        legend_below(axes)
        return chart


class DistributionAnalysis(ExhibitAnalysis):
    chart, result_class = "distribution", DistributionResult
