"""The chance that one tit for tat takes over nine defectors in the ten-round dilemma, beside Axelrod's simulation."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import axelrod

import arena
from arena.families.selection.meetings import Meetings
from arena.families.selection.population import FieldGame
from arena.record.folder import RunFolder
from arena.runner.stored_design import conditions_of
from arena.tasks.evolve.evolve import EvolutionSettings
from arena.tasks.evolve.invasion import fixation_chances
from arena.tasks.play.condition import ConditionReader
from scripts.benchmarks import Figure, timed

ROUNDS, POPULATION, ERROR = 10, 10, 0.01
SIMULATED = 30  # Processes. Their time is scaled to the number that the error takes.
NAMES = ["tit_for_tat", "defector"]


def _from_the_record(run: str) -> float:
    """All that `evolve` does for fixation chances, from opening the record. It leaves out the rest, and the page."""
    with RunFolder.existing(run).reading() as record:
        reader = ConditionReader(record, conditions_of(record)[0])
        reader.read()
    population = FieldGame(Meetings(reader.tallies, NAMES), EvolutionSettings())
    return fixation_chances(population, POPULATION)["tit_for_tat"]["defector"]["mean"]


def _simulated(runs: int) -> float:
    """The processes share a cache of matches, which is the library's fastest way with these players."""
    cache, wins = axelrod.DeterministicCache(), 0
    for seed in range(runs):
        players = [axelrod.TitForTat(), *(axelrod.Defector() for _ in range(POPULATION - 1))]
        process = axelrod.MoranProcess(players, turns=ROUNDS, deterministic_cache=cache, seed=seed)
        process.play()
        wins += process.winning_strategy_name == "Tit For Tat"
    return wins / runs


def measure(folder: Path) -> Iterator[Figure]:
    def whole(name: str) -> str:
        run = arena.run(players=NAMES, self_play=True, game={"rounds": ROUNDS}, out=folder / name, progress=False)
        return str(arena.evolve(run["run"], population=POPULATION)["run"])

    whole("imports")
    in_all, run = timed(lambda: whole("run"), time.process_time)
    seconds, chance = timed(lambda: _from_the_record(run), time.process_time)
    runs = math.ceil(chance * (1 - chance) / ERROR**2)  # For that standard error.
    taken, simulated = timed(lambda: _simulated(SIMULATED), time.process_time)
    peer_seconds = taken * runs / SIMULATED
    peer = f"Axelrod {simulated:.3f} from {SIMULATED} processes in {taken:.1f} s, so {peer_seconds:.0f} s for {runs:,}"
    ours = f"{chance:.6f} in {1000 * seconds:.1f} ms; {in_all:.2f} s with the tournament, all of evolve and both pages"
    yield Figure("Speed to a standard error of 0.01", ours, peer, peer_seconds / seconds, 100)
