"""Solve a game, and write it for Gambit."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from arena.common.errors import InputError, TooLargeError, unknown
from arena.config.files import Sources
from arena.families.matrix import solution as tables
from arena.formats.tables.options import split_off
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import PayoffTable
from arena.games.rules import Game
from arena.plugins.abilities import Benchmarked
from arena.plugins.games import build_game
from arena.plugins.registry import study_of
from arena.record.outputs import saving
from arena.reporting.progress import say
from arena.solvers.extensive.normal_form import normal_form
from arena.solvers.extensive.tree import Tree, tree_of
from arena.tasks.solve import gambit_writer, theory, trees


@runtime_checkable
class Staged(Protocol):
    """A study of a game that repeats one table of payoffs, which is what is solved."""

    @property
    def stage(self) -> PayoffTable: ...


def solve(
    game: Any,
    /,
    method: str = "exact",
    *,
    concept: str | Iterable[str] = "nash",
    tolerance: float | None = None,
    to: str | PathLike[str] | None = None,
    force: bool = False,
    **parameters: Any,
) -> dict[str, Any]:
    """The Nash equilibria of a game, or of one round of a repeated one. Probabilities and payoffs are exact text.

    `method` picks the algorithm, and `tolerance` is the NashConv at which `cfr_plus` stops. `concept` names one or
    more other solution concepts, or `all`. With `to`, the game is first written as an .nfg or .efg file; `force`
    lets that replace a file that arena didn't write.
    """
    table_options, parameters = split_off(parameters)
    rules = build_game(game, parameters, sources := Sources(table_options=table_options))
    say(sources.accounts)
    known = ["nash", *tables.CONCEPTS]
    concepts = known if concept == "all" else [concept] if isinstance(concept, str) else list(concept)
    for name in concepts:
        if name not in known:
            raise unknown("concept", name, [*known, "all"])
    if tolerance is not None and not (isinstance(tolerance, int | float) and tolerance > 0 and method == "cfr_plus"):
        raise InputError("tolerance is for method=cfr_plus, and takes a number above 0")
    if to is not None:
        _write(rules, Path(to).expanduser(), force)
    try:
        names = [*rules.player_names] if rules.player_names else None
        return {"game": rules.title, "player_names": names, **_solution(rules, concepts, method, tolerance)}
    except InputError as error:
        if to is not None:
            error.add_note(f"{to} was written all the same.")
        raise


def _solution(game: Game[Any, Any], concepts: list[str], method: str, tolerance: float | None) -> Mapping[str, object]:
    study, is_usual = study_of(game), concepts == ["nash"] and method == "exact"
    if isinstance(study, Staged):
        return tables.solution(study.stage, concepts, method)
    if isinstance(study, Benchmarked):
        if not is_usual:
            raise InputError(f"{game.title} is solved for its benchmarks, so it takes no method or concept")
        return study.benchmarks()
    if is_usual and (known := theory.solution(game)):
        return known
    tree = tree_of(game)
    size = {"histories": len(tree.nodes), "ends": len(tree.chances), "information_sets": len(tree.situations)}
    if tree.forgetful and (method == "normal_form" or "nash" not in concepts):
        return {"size": size, **tables.solution(normal_form(tree).table, concepts, "exact")}
    solution: dict[str, object] = {"size": size}
    if others := [concept for concept in concepts if concept != "nash"]:
        solution |= tables.solution(_table(tree, "only concept=nash works on the tree itself"), others, "exact")
    if "nash" in concepts:
        solution |= trees.solution(tree, method, tolerance)
    return solution


def _table(tree: Tree, advice: str) -> PayoffTable:
    try:
        return normal_form(tree).table
    except TooLargeError as error:
        raise TooLargeError(f"{error}; {advice}") from None


def _write(game: Game[Any, Any], path: Path, force: bool) -> None:
    players = game.player_names or [f"Player {seat + 1}" for seat in range(game.seats)]
    if isinstance(game, RepeatedGame) and (game.rounds or 1) == 1:
        stage = {"name": game.title, "actions": game.stage.actions, "payoffs": game.stage.exact.tolist()}
        game = build_game("matrix", stage, Sources())
    if path.suffix.lower() == ".efg":
        lines = gambit_writer.efg(tree_of(game), game.title, players)
    elif path.suffix.lower() == ".nfg":
        table = (
            game.table
            if isinstance(game, RepeatedGame) and game.longest == 1
            else _table(tree_of(game), "write it as .efg")
        )
        lines = gambit_writer.nfg(table, game.title, players)
    else:
        raise InputError(f"can't tell the format of {path}; end its name with .nfg or .efg")
    with saving(path, force) as partial:
        partial.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
