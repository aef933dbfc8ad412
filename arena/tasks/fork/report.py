"""A fork beside its twin, as a table of text."""

from collections.abc import Sequence

from arena.reporting.tables import Json, Table
from arena.reporting.terminal import Terminal
from arena.reporting.text import count, figure


def fork_table(fork: Json) -> Table:
    def by_turn(moves: Sequence[Json]) -> dict[tuple[int, int], str]:
        turns: dict[tuple[int, int], list[str]] = {}
        for each in moves:
            move = f"{each['move']:.4g}" if isinstance(each["move"], float) else str(each["move"])
            turns.setdefault((each["step"], each["round"]), []).append(
                f"{each['seat']}: {move}" + " (forced)" * (each["source"] == "forced")
            )
        return {key: "; ".join(own) for key, own in turns.items()}

    twin, forked = (by_turn(fork[key]["moves"]) for key in ("twin", "fork"))
    rows = [[str(key[1]), twin.get(key, ""), forked.get(key, "")] for key in sorted({*twin, *forked})]
    paid = [
        ", ".join(map(figure, fork[key]["payoffs"])) if fork[key]["payoffs"] else "void" for key in ("twin", "fork")
    ]
    note = (
        f"Payoffs by seat: {paid[0]} unforced, and {paid[1]} in the fork. {count(fork['calls']['made'], 'new call')}."
    )
    title = f"{' v '.join(fork['players'])}, match {fork['match']}, forked in round {fork['round']}"
    return Table(title, ["Round", "Unforced, by seat", "Fork"], rows, note)


def print_fork(fork: Json) -> None:
    Terminal().table(fork_table(fork), 40, "in the JSON")
