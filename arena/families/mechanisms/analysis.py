"""The answers that ads went into, and the scores of single reviews."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from arena.plugins.analysis import AnalysisResult, ExhibitAnalysis
from arena.plugins.tallies import SeatTallies
from arena.reporting.tables import Table
from arena.reporting.text import shortened
from arena.stats.estimates import Scale


class AdResult(AnalysisResult):
    """Quotes the first answers."""

    def tables(self) -> Iterator[Table]:
        shown = [match["details"] for match in self.general.exhibits[:3]]
        rows = [[details["query"], details["answer"]] for details in shown if details["answer"]]
        yield Table("Some answers", ["Query", "Answer"], rows, "The export of matches has them all.")


class AdAnalysis(ExhibitAnalysis):
    study, result_class = "ad_auction", AdResult


class ReviewResult(AnalysisResult):
    """Lists what each review scored against its peers."""

    def tables(self) -> Iterator[Table]:
        names, scores = self.general.names, defaultdict(list)
        for match, seat in itertools.product(self.general.exhibits, (0, 1)):
            details, player = match["details"], names[match["players"][seat]]
            review = details["item"], details["reviewers"][seat], player, shortened(details["reports"][seat], 60)
            scores[review].append((details["scores"][seat], match["measures"]["information"][seat] or 0.0))
        rows = [[*review, *np.mean(pairs, axis=0).tolist()] for review, pairs in sorted(scores.items())]
        note = "Scores depend on the peer's text, so compare information. The export of matches has every pair."
        columns = ["Item", "Reviewer", "Player", "Report", "Score", "Information"]
        yield Table("Each review", columns, rows, note, keys=3)


class ReviewAnalysis(ExhibitAnalysis):
    study, result_class = "peer_prediction", ReviewResult

    def complete(self, tallies: SeatTallies) -> None:
        """A text's score is bounded only by its length, so outcomes that weren't seen go by the size of the others."""
        if self.condition.game["bounds"][1] == 0:
            tallies.usual |= {"payoff": Scale(-math.inf, 0), "information": Scale(-math.inf, math.inf)}
