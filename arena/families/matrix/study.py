"""How matrix games are played, audited, imported and solved. Their measures follow from the moves, in `analysis`."""

from collections.abc import Mapping, Sequence

from arena.engine.matchup import Matchup
from arena.families.matrix.compiled import CompiledMatches
from arena.families.matrix.importing import MatrixReader
from arena.families.matrix.stored_moves import matrix_facts
from arena.formats.play_sheet import Match as SheetMatch
from arena.formats.tables.numbers import Numbers
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import PayoffTable
from arena.plugins.games import rebuilt
from arena.plugins.study import Study


class MatrixStudy(Study[RepeatedGame]):
    games = RepeatedGame
    reserved = (
        "by_round", "cooperation", "first_letter", "first_offered", "fits", "frequencies", "joint", "nash_conv",
        "not_equilibrium", "regret", "rounds", "sampling_alone", "score",
    )  # fmt: skip
    move_columns = ()

    def rule_facts(self) -> Mapping[str, object]:
        return matrix_facts(self.game)

    def audited(self) -> RepeatedGame:
        """Like `solve`, an audit is of one round unless it is told otherwise."""
        game = self.game
        return rebuilt(game, rounds=1) if game.rounds is None and game.continuation is None else game

    def stranger(self) -> str:
        return "tit_for_tat" if self.game.table.shape == (2, 2) else "random"

    @property
    def usual_rounds(self) -> float:
        game = self.game
        return game.longest if game.continuation is None else 1 / (1 - game.continuation)

    @property
    def moves_per_seat(self) -> float:
        return self.usual_rounds * (1 + self.game.talk)

    @property
    def length_varies(self) -> bool:
        return self.game.continuation is not None

    def compiled(self, matchup: Matchup) -> CompiledMatches | None:
        game = self.game
        if game.seats != 2 or game.talk or game.overrides(RepeatedGame, "turn", "after", "payoffs"):
            return None
        if matchup.observers or self.measures_matches:
            return None
        automata = [player.automaton(game, seat) for seat, player in enumerate(matchup.players)]
        return CompiledMatches(game, matchup.seed, automata) if all(automata) else None

    @property
    def stage(self) -> PayoffTable:
        return self.game.stage

    @property
    def is_importable(self) -> bool:
        return not self.game.noise and not self.game.talk

    def reader(self, matches: Sequence[SheetMatch], numbers: Numbers, void: bool) -> MatrixReader:
        return MatrixReader(self.game, matches, numbers, void)
