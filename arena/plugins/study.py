"""The interface of a family of games: how its games are seated, played and measured, and what theory says of them."""

import functools
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel

from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.calls.live import Caller
from arena.common.errors import InputError
from arena.config.files import Sources
from arena.config.layers import Config
from arena.engine.match import Lessons, Match
from arena.engine.matchup import Matchup
from arena.formats.tables.file import TableFile
from arena.games.rules import Game
from arena.plugins.entrant import Entrant
from arena.plugins.exact import ExactMeasures
from arena.plugins.known_play import KnownOnTree, KnownPlay, known_policies, small_tree
from arena.plugins.luck import LuckModel, Terms
from arena.plugins.measuring import Measuring, has_own_measures
from arena.plugins.seating import Seating, usual_seating
from arena.plugins.tree_luck import TreeLuck
from arena.record.history import History, Observation, StoredMatch
from arena.record.measures import Measure
from arena.record.stored_formats import stored_id
from arena.solvers.extensive.outlook import outlook
from arena.solvers.extensive.positions import positions_of
from arena.stats.estimates import Estimate

if TYPE_CHECKING:
    from arena.plugins.roster import Roster

G = TypeVar("G", bound=Game[Any, Any])
Label = dict[str, object]  # What tells a condition from the others of its run.
_KNOWN = weakref.WeakKeyDictionary[Matchup, KnownPlay | None]()
_LUCK = weakref.WeakKeyDictionary[Matchup, LuckModel | None]()


class Published(NamedTuple):
    """A figure from experiments with people."""

    mean: float
    source: str
    range: tuple[float, float] | None = None  # Where the source gives only that.


# By source, such as "equilibrium", and then by measure.
References = dict[str, Mapping[str, float | Estimate | Published]]


class CompiledPlay(Protocol):
    """Plays many matches of one scripted matchup outside Python, with the same draws as the plain path."""

    def play(self, deals: Sequence[int]) -> list[StoredMatch]: ...


class Study(Generic[G]):
    """What is known of a game beyond its rules: its measures, their figures in theory, and its equilibrium player.

    Subclass it, and set `games` to your game's class. It then serves that class and its subclasses, with the game in
    `self.game`. What it measures is stored with each match, so a report never runs its code.
    """

    games: ClassVar[type] = Game
    name: ClassVar[str] = ""  # Stored with each condition, so that a family's analyses know their own.
    chart: ClassVar[str] = ""  # The stored name of the chart that goes with its measures.
    exhibits: ClassVar[int] = 0  # How many matches' details a summary holds.
    keys: ClassVar[tuple[str, ...]] = ()  # The keys of a run that only its games take.
    sections: ClassVar[Mapping[str, type[BaseModel]]] = {}  # The groups of keys that it adds, each with its checks.
    file_parameters: ClassVar[Mapping[str, Callable[[TableFile], object]]] = {}  # Those that may name a file.
    # By name, what builds the players that need a run's settings: from a name, an argument and those settings.
    players: ClassVar[Mapping[str, Callable[[str, str | None, Config, Config, Sources], Entrant]]] = {}
    chooses_deviations: ClassVar[bool] = False  # Whether `deviation.tests` says which deviations it forces.
    reserved: ClassVar[tuple[str, ...]] = ()  # The fields that its analysis adds, which no measure may be called.

    defined: ClassVar[int] = 0  # How many subclasses have been written, so that the registry sees a new one.

    def __init_subclass__(cls, is_written: bool = True) -> None:
        super().__init_subclass__()
        Study.defined += is_written

    def __init__(self, game: G) -> None:
        self.game = game

    @property
    def fits_game(self) -> bool:
        """Whether it holds for this subclass of its games. If not, the game is played as one of no family."""
        return True

    # What is measured.

    def measures(self) -> Mapping[str, Measure]:
        """The titles, bounds and meanings of the game's measures, by name."""
        return {}

    def observe(self, end: Any, match: Match) -> Observation:
        """What is stored with a finished match, beside what `Game.measures` gives. `end` is its last state."""
        return {"measures": {}}

    def still_observed(self, stored: Observation) -> Observation:
        """What `verify` compares of a stored observation: all but what an earlier release defined in another way."""
        return stored

    def forfeited(self, payoffs: Sequence[float], match: Match) -> Observation:
        """What can still be said of a match that a seat gave up."""
        return {"measures": {}}

    def facts(self) -> Mapping[str, object]:
        """What its charts need to know of the game. A summary has these under `game`."""
        return {}

    def rule_facts(self) -> Mapping[str, object]:
        """What its analysis needs to know of the rules, which is stored with the condition."""
        return {}

    def condition_facts(self, roster: "Roster") -> Mapping[str, object]:
        """What its analysis needs to know of a condition's players and settings."""
        return {}

    # What theory says.

    def theory(self) -> str:
        """What the equilibrium is, or why none is known, in a sentence or two."""
        return ""

    def references(self) -> References:
        """Figures to set beside the measures, by their source, as in `{"equilibrium": {"survival": 1}}`."""
        return {}

    def equilibrium_player(self) -> Player | None:
        """The player that `nash` follows. With None, it solves the game's tree. Raise InputError if none is known."""
        game = self.game
        if positions := positions_of(game):
            return RulePlayer(lambda facts, luck: positions.perfect(game.sample(facts, luck)))
        return None

    def solution(self) -> Mapping[str, object]:
        """What `solve` gives beside the theory and its predictions."""
        return {}

    # How its games are built and seated.

    @classmethod
    def completed(cls, game: G) -> G:
        """A game that has just been built, with any parameters that it takes a solver to find."""
        return game

    @classmethod
    def recipe(cls, game: G) -> tuple[object, Mapping[str, object]]:
        """What to give `build_game` for the same game."""
        return type(game), game.model_dump(by_alias=True, exclude_unset=True)

    @classmethod
    def conditions(cls, label: Label, config: Config, sources: Sources) -> Iterable[tuple[Label, Config]]:
        """The conditions that one of a user's stands for, with the files of its `keys` read in."""
        return [(label, config)]

    def audited(self) -> G:
        """The game as an audit takes it. Raises InputError if it has no strategy to audit."""
        return self.game

    def seating(self, roster: "Roster") -> Seating:
        """Who meets whom, and in which seats."""
        return usual_seating(self.game, roster)

    def stranger(self) -> str | None:
        """The scripted player that a single model meets where it is not to meet itself, if it meets anyone."""
        return "random"

    def deals(self, asked: int | None) -> int | None:
        """How many deals each lineup plays, given the key `matches`. None leaves that to the run."""
        return asked

    def check(self, matchup: Matchup) -> None:
        """Raise InputError if a matchup can't be played, before any call."""

    # How its matches are played.

    @property
    def tests_deviations(self) -> bool:
        """Whether its matches are forked, to see what a forced deviation brings."""
        return False

    @property
    def usual_rounds(self) -> float:
        """About how many rounds a match has."""
        return getattr(self.game, "rounds", None) or 20

    @property
    def moves_per_seat(self) -> float | None:
        """How often a seat moves in a match on average, if the rules tell."""
        return None

    @property
    def length_varies(self) -> bool:
        """Whether some matches take more moves than others."""
        return True

    @property
    def lasts_under_lowest_moves(self) -> bool:
        """Whether random moves soon end a match that a model may play out. A dry run then names the lowest numbers."""
        return False

    def compiled(self, matchup: Matchup) -> CompiledPlay | None:
        """A faster way to play a scripted matchup, if there is one."""
        return None

    def plays_in_threads(self, matchup: Matchup) -> bool:
        """Whether a scripted matchup spends its time in compiled code, which leaves Python free for other threads."""
        return False

    def match(self, matchup: Matchup, deal: int, caller: Caller, lessons: Lessons) -> Match:
        """A match with its players seated, and ready for the first move."""
        return Match(matchup, deal, caller, lessons)

    async def try_out(self, match: Match) -> None:
        """Before a lineup's first match: raise InputError if its models can't do what the study needs."""

    async def play(self, match: Match) -> Observation | None:
        """Play a match and observe it. None means that it was given up."""
        await match.play()
        return None if match.faults else self.observe(match.environment.position, match)

    async def stored_match(self, matchup: Matchup, deal: int, caller: Caller, lessons: Lessons) -> StoredMatch:
        """Play one deal, from seating the players to what is stored."""
        match = self.match(matchup, deal, caller, lessons)
        observation = self.measured(match, await self.play(match))
        return await match.result(self.history(match), observation)

    def history(self, match: Match) -> History:
        """The moves of a match that is over, with what they gave away; or, if it is void, what could have followed."""
        history = match.history()
        if match.payoffs is None:
            history["outlook"] = self.outlook(match.environment.position)
        elif known := self.known_play(match.matchup):
            judged = [seat for seat, facts in enumerate(known.seats) if "best" in facts and "value" not in facts]
            if judged:
                counted = () if match.faults else set(judged) - match.replaced
                history["losses"] = [
                    known.losses(match, seat) if seat in counted else None for seat in range(self.game.seats)
                ]
        if terms := self._luck_to_store(match, history):
            history["luck_terms"] = {measure: by_seat.tolist() for measure, by_seat in terms.items()}
        return history

    def _luck_to_store(self, match: Match, history: History) -> Terms | None:
        """A report works a match's luck out for itself, unless that would take a user's code."""
        if self._can_be_rebuilt:
            return None
        if match.matchup not in _LUCK:
            _LUCK[match.matchup] = self.luck_model(match.matchup)
        model = _LUCK[match.matchup]
        return model.terms(match.deal, history) if model else None

    @functools.cached_property
    def _can_be_rebuilt(self) -> bool:
        return stored_id(self.game) is not None

    def luck_model(self, matchup: Matchup) -> LuckModel | None:
        """What tells the luck in a matchup's matches from the play, if anything does. Each call gives a fresh one."""
        tree = small_tree(self.game)
        return TreeLuck(tree, known_policies(matchup, tree)) if tree else None

    @property
    def has_our_rules(self) -> bool:
        """Whether the game is one of ours, and no subclass that may pay otherwise."""
        return type(self.game).__module__.startswith("arena.games.")

    def outlook(self, state: Any) -> list[list[float]]:
        """By seat, the least and the most that a match can still come to."""
        return outlook(self.game, state)

    def known_play(self, matchup: Matchup) -> KnownPlay | None:
        """What follows from those strategies of a matchup that are known."""
        if matchup not in _KNOWN:
            _KNOWN[matchup] = self.work_out_known_play(matchup)
        return _KNOWN[matchup]

    def work_out_known_play(self, matchup: Matchup) -> KnownPlay | None:
        return KnownOnTree.of(matchup)

    def exact_measures(self) -> ExactMeasures:
        """Its measures, for a run that computes their expectations. Raises InputError if the study needs real play."""
        if self.tests_deviations:
            raise InputError("its deviation test needs matches that can be forked")
        return ExactMeasures(self._at_the_end if self.measures_matches else None)

    def _at_the_end(self, match: Match) -> Mapping[str, Any]:
        """The measures of a finished match, without curves and slopes."""
        declared, observed = self.measures(), self.measured(match, self.observe(match.environment.position, match))
        return {
            name: value
            for name, value in observed.get("measures", {}).items()
            if name not in declared or not (declared[name].along or declared[name].slope)
        }

    def measured(self, match: Match, observation: Observation | None) -> Observation:
        """An observation of a match that is over, with the game's own measures, and with only those that count."""
        if observation is None:
            observation = {} if match.payoffs is None else self.forfeited(match.payoffs, match)
        else:
            observation["measures"] = self._measuring.values(observation.get("measures", {}), match)
        if not observation.get("measures"):
            observation.pop("measures", None)
        return observation

    @property
    def measures_matches(self) -> bool:
        """Whether anything is measured as a match ends, so that no shortcut may skip its last state."""
        return bool(self.measures()) or has_own_measures(self.game)

    @functools.cached_property
    def _measuring(self) -> Measuring:
        return Measuring(self.measures(), self.reserved)


def of_seat(seat: int, value: float | None) -> list[float | None]:
    """A measure that only one of two seats has."""
    return [value if other == seat else None for other in (0, 1)]
