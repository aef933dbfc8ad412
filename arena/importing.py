"""Turn play that was recorded elsewhere into a run."""

import json
from collections import defaultdict
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np
import yaml
from pydantic import BaseModel

from arena.config.files import Sources, read_text
from arena.config.games import build_game
from arena.formats import play_sheet
from arena.formats.play_sheet import Entry, Match
from arena.formats.sheets import cell_number
from arena.games.errors import InputError, brief, validated
from arena.games.luck import address
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import label_key
from arena.games.numbers import number
from arena.record.design import Condition, Lineup, describe
from arena.record.folder import RunFolder, replacing
from arena.record.history import History, Move, Result, decode, encode, payoffs_of
from arena.record.store import Record

MAX_BYTES = 128 * 2**20
MAX_PAIRINGS = 2000


class _Settings(BaseModel):
    game: dict[str, Any]
    columns: dict[str, Any] = {}
    players: list[str] = []  # The seats' names, where the file has none.
    on_invalid: Literal["error", "void"] = "error"
    out: Any = None


def imported(file: Path, given: Mapping[str, Any]) -> RunFolder:
    if "id" not in given.get("game", {}):
        raise InputError("say which game was played, as in game=prisoners_dilemma or game=my_game.yaml")
    settings = validated(_Settings, given)
    parameters = dict(settings.game)
    game = build_game(parameters.pop("id"), parameters, Sources())
    if not isinstance(game, RepeatedGame) or game.noise or game.talk:
        raise InputError("only play of a matrix game without noise or talk can be imported")
    names = settings.players or [f"player {seat + 1}" for seat in range(game.seats)]
    if len(names) != game.seats:
        raise InputError(f"players names the seats, so it needs {game.seats} names")
    text, results = read_text(file, MAX_BYTES), defaultdict(list)
    try:
        matches, decimal_comma = play_sheet.read(text, game.seats, settings.columns, game.rounds)
        reader = _Reader(game, decimal_comma, settings.on_invalid == "void")
        for deal, match in enumerate(matches):
            seated = tuple(entry.player or name for entry, name in zip(match[0], names, strict=True))
            results[seated].append(reader.result(deal, match))
        if len(results) > MAX_PAIRINGS:
            raise InputError(
                f"it has {len(results):,} pairings, and the limit is {MAX_PAIRINGS:,}; pool the players "
                "with columns.player=null"
            )
    except InputError as error:
        raise InputError(f"{file}{',' if str(error).startswith('line ') else ':'} {error}") from None

    lengths = sorted({*map(len, matches)})
    ends = np.outer([game.table.floats.min(), game.table.floats.max()], [lengths[0], lengths[-1]])
    facts = describe(build_game(game, {} if game.continuation is not None else {"rounds": lengths[-1]}, Sources()))
    facts |= {"bounds": [ends.min(), ends.max()], "uneven": len(lengths) > 1}
    lineups = [Lineup(f"{address(game.fingerprint, seated):016x}", seated) for seated in sorted(results)]
    players = sorted({name for seated in results for name in seated})
    condition = Condition({}, facts, len(matches), 0, "rotate", players, lineups, paired=False)
    config = {
        "task": "import",
        "summary": f"Imported from {file.name}.",
        **settings.model_dump(mode="json", exclude={"out"}),
    }
    return _stored(settings.out, config, condition, results, f"{address(text, json.dumps(config)):016x}")


def _stored(
    out: Any, config: dict[str, Any], condition: Condition, results: Mapping[Any, list[Result]], digest: str
) -> RunFolder:
    folder = RunFolder(str(out)) if out else RunFolder.new()
    folder.check_usable()
    with folder.locked():
        if folder.record.exists():
            with folder.reading() as record:
                if record.note("source") != digest and record.note("config"):
                    raise InputError(f"{folder.path} already holds another run; use another out")
        with folder.writing() as record:
            record.enlist(condition.lineups)
            for lineup in condition.lineups:
                record.add_results(lineup, results[lineup.players])
            record.set_design([condition], config=config, source=digest, versions=[version("nash-arena")])
        with replacing(folder.config) as partial:
            partial.write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return folder


class _Reader:
    def __init__(self, game: RepeatedGame, decimal_comma: bool, void: bool) -> None:
        self._game, self._decimal_comma, self._void = game, decimal_comma, void
        self._moves = [self._spellings(seat) for seat in range(game.seats)]
        self._agreed: set[Any] = set()

    def _spellings(self, seat: int) -> dict[str, int]:
        """The game's own labels; and those of `game.labels`, or else the initials, if they tell the moves apart."""
        own = [*map(label_key, self._game.table.actions[seat])]
        other = (
            [label[0] for label in own] if isinstance(self._game.labels, str) else [*map(label_key, self._game.labels)]
        )
        return {label: move for each in (own, other) if len(set(each)) == len(each) for move, label in enumerate(each)}

    def result(self, deal: int, match: Match) -> Result:
        game, totals = self._game, np.zeros(self._game.seats)
        moves: list[Move] = []
        if game.rounds not in (None, len(match)):
            raise InputError(
                f"line {match[0][0].line}: this match has {len(match)} rounds, but game.rounds={game.rounds}"
            )
        for step, entries in enumerate(match):
            read = [self._move(seat, entry) for seat, entry in enumerate(entries)]
            profile = tuple(move for move in read if move is not None)
            if len(profile) < game.seats:
                faults = json.dumps(["invalid" if move is None else None for move in read])
                return Result(deal, "void", faults, None, step + 1, False, encode(History(moves=moves, chance=[])))
            for seat, (move, entry) in enumerate(zip(profile, entries, strict=True)):
                self._check_payoff(profile, seat, entry)
                name = game.table.actions[seat][move]
                moves.append(
                    Move(
                        step=step,
                        round=step + 1,
                        seat=seat,
                        action=move,
                        move=name,
                        shown=entry.move,
                        source="imported",
                    )
                )
            totals += game.table.floats[profile]
        history = encode(History(moves=moves, chance=[]))
        return Result(deal, "finished", None, totals.astype("<f8").tobytes(), len(match), False, history)

    def _move(self, seat: int, entry: Entry) -> int | None:
        key = label_key(entry.move).strip("\"'")
        move = self._moves[seat].get(key, self._moves[seat].get(key.removesuffix(".0")))
        if move is None and not self._void:
            own = self._game.table.actions[seat]
            if isinstance(self._game.labels, str):
                advice = f"list what the file calls {' and '.join(own)}, in that order, as in game.labels=[J,F]"
            else:
                advice = f"game.labels has {', '.join(self._game.labels)}, and on_invalid=void leaves out such matches"
            raise InputError(f"line {entry.line}: {brief(entry.move)} is no move of the game; {advice}")
        return move

    def _check_payoff(self, profile: tuple[int, ...], seat: int, entry: Entry) -> None:
        if not entry.payoff or (profile, seat, entry.payoff) in self._agreed:
            return
        table = self._game.table
        written, true = (
            cell_number(entry.payoff, f"line {entry.line}: the payoff", self._decimal_comma),
            table.exact[profile][seat],
        )
        places = len(number(written).partition(".")[2])
        if written != true and not (places and abs(written - true) <= max(0.5 * 10.0**-places, 1e-12)):
            moves = "/".join(own[move] for own, move in zip(table.actions, profile, strict=True))
            raise InputError(
                f"line {entry.line}: the file pays player {seat + 1} {number(written)} for {moves}, but the game pays "
                f"{number(true)}; check the game and game.labels, or ignore the file's with columns.payoff=null"
            )
        self._agreed.add((profile, seat, entry.payoff))


def verify(record: Record) -> dict[str, Any]:
    """There are no replies to play again, but the payoffs must follow from the moves."""
    (condition,) = record.conditions()
    assert condition.matrix is not None
    table, checked, differences = condition.matrix.table, 0, []
    for lineup in condition.lineups:
        for result in record.results(lineup, range(condition.matches)):
            checked, paid = checked + 1, payoffs_of(result)
            actions = np.reshape([move["action"] for move in decode(result.history)["moves"]], (-1, table.seats))
            if paid is not None and not np.allclose(table.floats[tuple(actions.T)].sum(axis=0), paid):
                differences.append(
                    {"match": lineup.match(result.deal), "difference": "its moves don't give its payoffs"}
                )
    return {
        "ok": not differences,
        "matches": {"checked": checked, "different": len(differences)},
        "differences": differences[:100],
    }
