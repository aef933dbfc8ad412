"""Read the matches of a matrix game."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from arena.common.errors import InputError, brief
from arena.common.numbers import number
from arena.families.matrix.stored_moves import matrix_facts
from arena.formats.play_sheet import Entry, Match
from arena.formats.tables.numbers import Numbers, within_rounding
from arena.games.labels import label_key
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.games import rebuilt
from arena.record.design import describe
from arena.record.history import History, Move, StoredMatch, encode, imported_move


class MatrixReader:
    """Turns a file's matches into stored ones, and checks its payoffs against the game's."""

    def __init__(self, game: RepeatedGame, matches: Sequence[Match], numbers: Numbers, void: bool) -> None:
        self._game, self._numbers, self._void = game, numbers, void
        lengths = sorted({*map(len, matches)})
        ends = np.outer([game.table.floats.min(), game.table.floats.max()], [lengths[0], lengths[-1]])
        played = game if game.continuation is not None else rebuilt(game, rounds=lengths[-1])
        self.facts: Mapping[str, object] = {
            **describe(played),
            **matrix_facts(played),
            "bounds": [ends.min(), ends.max()],
            "uneven": len(lengths) > 1,
            "constant_sum": played.constant_sum == 0 or (played.constant_sum is not None and len(lengths) == 1),
        }
        self._moves = [self._spellings(seat) for seat in range(game.seats)]
        self._agreed: set[tuple[tuple[int, ...], int, str]] = set()

    def _spellings(self, seat: int) -> dict[str, int]:
        """The game's own labels; and those of `game.labels`, or else the initials, if they tell the moves apart."""
        labels, given = [*map(label_key, self._game.table.actions[seat])], self._game.labels
        aliases = [label[0] for label in labels] if isinstance(given, str) else [*map(label_key, given)]
        usable = [names for names in (labels, aliases) if len(set(names)) == len(names)]
        return {name: move for names in usable for move, name in enumerate(names)}

    def result(self, deal: int, match: Match) -> StoredMatch:
        game, totals = self._game, np.zeros(self._game.seats)
        moves: list[Move] = []
        for step, entries in enumerate(match):
            read = [self._move(seat, entry) for seat, entry in enumerate(entries)]
            profile = tuple(move for move in read if move is not None)
            if len(profile) < game.seats:
                faults = json.dumps(["invalid" if move is None else None for move in read])
                return StoredMatch(deal, "void", faults, None, step + 1, False, encode(History(moves=moves, chance=[])))
            for seat, (move, entry) in enumerate(zip(profile, entries, strict=True)):
                self._check_payoff(profile, seat, entry)
                moves.append(imported_move(step, seat, move, game.table.actions[seat][move], entry.move))
            totals += game.table.floats[profile]
        history = encode(History(moves=moves, chance=[]))
        return StoredMatch(deal, "finished", None, totals.astype("<f8").tobytes(), len(match), False, history)

    def _move(self, seat: int, entry: Entry) -> int | None:
        key = label_key(entry.move).strip("\"'")
        move = self._moves[seat].get(key, self._moves[seat].get(key.removesuffix(".0")))
        if move is None and not self._void:
            labels = self._game.table.actions[seat]
            if isinstance(self._game.labels, str):
                advice = f"list what the file calls {' and '.join(labels)}, in that order, as in game.labels=[J,F]"
            else:
                advice = f"game.labels has {', '.join(self._game.labels)}, and on_invalid=void leaves out such matches"
            raise InputError(f"line {entry.line}: {brief(entry.move)} is not a move of the game; {advice}")
        return move

    def _check_payoff(self, profile: tuple[int, ...], seat: int, entry: Entry) -> None:
        if not entry.payoff or (profile, seat, entry.payoff) in self._agreed:
            return
        table = self._game.table
        written = self._numbers.read(entry.payoff, f"line {entry.line}: the payoff")
        true = table.exact[profile][seat]
        if not within_rounding(written, true):
            moves = "/".join(labels[move] for labels, move in zip(table.actions, profile, strict=True))
            raise InputError(
                f"line {entry.line}: the file pays player {seat + 1} {number(written)} for {moves}, but the game pays "
                f"{number(true)}; check the game and game.labels, or ignore the file's with columns.payoff=null"
            )
        self._agreed.add((profile, seat, entry.payoff))
