"""How matrix games are played, audited, imported and solved. Their measures follow from the moves, in `analysis`."""

import contextlib
from collections.abc import Mapping, Sequence

from arena.common.errors import TooLargeError
from arena.engine.matchup import Matchup
from arena.families.matrix.compiled import CompiledMatches
from arena.families.matrix.exact import ExactMatrixMeasures
from arena.families.matrix.importing import MatrixReader
from arena.families.matrix.known_play import KnownAutomata, automaton_of, mean_length
from arena.families.matrix.luck import MatrixLuck
from arena.families.matrix.rotating_labels import check_users_words
from arena.families.matrix.stored_moves import matrix_facts
from arena.formats.play_sheet import Match as SheetMatch
from arena.formats.tables.numbers import Numbers
from arena.games.matrix.repeated import RepeatedGame, RepeatedState
from arena.games.matrix.table import PayoffTable
from arena.plugins.exact import ExactMeasures
from arena.plugins.games import rebuilt
from arena.plugins.luck import LuckModel
from arena.plugins.study import Study


class MatrixStudy(Study[RepeatedGame]):
    games = RepeatedGame
    reserved = (
        "by_round", "cooperation", "fingerprint", "first_letter", "first_offered", "fits", "frequencies", "joint",
        "nash_conv", "not_equilibrium", "regret", "rounds", "sampling_alone", "score",
    )  # fmt: skip
    move_columns = ()

    def rule_facts(self) -> Mapping[str, object]:
        return {**matrix_facts(self.game), **({"own_rules": True} if self._has_own_rules else {})}

    @property
    def _has_own_rules(self) -> bool:
        """Whether a subclass plays or pays otherwise than its table says."""
        return self.game.overrides(RepeatedGame, "turn", "after", "payoffs")

    def check(self, matchup: Matchup) -> None:
        check_users_words(self.game, matchup.players)

    def work_out_known_play(self, matchup: Matchup) -> KnownAutomata | None:
        return None if self._has_own_rules else KnownAutomata(self.game, matchup.players)

    def luck_model(self, matchup: Matchup) -> LuckModel | None:
        game = self.game
        if self._has_own_rules:
            return super().luck_model(matchup)
        known = [automaton_of(player, game, seat) for seat, player in enumerate(matchup.players)]
        for automata in (known, [None] * game.seats):  # A script with too many states counts as unknown.
            with contextlib.suppress(TooLargeError):
                return MatrixLuck(game, automata)
        return None

    def exact_measures(self) -> ExactMeasures:
        if self._has_own_rules:
            return super().exact_measures()
        return ExactMatrixMeasures(self.game, self._at_the_end if self.measures_matches else None)

    def outlook(self, state: RepeatedState) -> list[list[float]]:
        game = self.game
        if self._has_own_rules:
            return super().outlook(state)
        # Where chance ends a match, the rounds that are left are as many on average as at its start.
        left = mean_length(game) - (len(state.played) if game.continuation is None else 0)
        payoffs = game.table.floats.reshape(-1, game.seats)
        return [
            [total + left * min(paid), total + left * max(paid)]
            for total, paid in zip(state.totals, payoffs.T.tolist(), strict=True)
        ]

    def audited(self) -> RepeatedGame:
        """Like `solve`, an audit is of one round unless it is told otherwise."""
        game = self.game
        return rebuilt(game, rounds=1) if game.rounds is None and game.continuation is None else game

    def stranger(self) -> str:
        return "tit_for_tat" if self.game.table.shape == (2, 2) else "random"

    @property
    def usual_rounds(self) -> float:
        return mean_length(self.game)

    @property
    def moves_per_seat(self) -> float:
        return self.usual_rounds * (1 + self.game.talk)

    @property
    def length_varies(self) -> bool:
        return self.game.continuation is not None

    def compiled(self, matchup: Matchup) -> CompiledMatches | None:
        game = self.game
        if game.seats != 2 or game.talk or self._has_own_rules:
            return None
        if matchup.observers or self.measures_matches:
            return None
        automata = [automaton_of(player, game, seat) for seat, player in enumerate(matchup.players)]
        return CompiledMatches(game, matchup.seed, automata) if all(automata) else None

    @property
    def stage(self) -> PayoffTable:
        return self.game.stage

    @property
    def is_importable(self) -> bool:
        return not self.game.noise and not self.game.talk

    def reader(self, matches: Sequence[SheetMatch], numbers: Numbers, void: bool) -> MatrixReader:
        return MatrixReader(self.game, matches, numbers, void)
