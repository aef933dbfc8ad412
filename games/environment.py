"""The one adapter that makes any game a PettingZoo environment."""

import copy
import functools
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.conversions import aec_to_parallel_wrapper

from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Deal, Luck
from arena.games.moves import Choice, MoveKind, Number
from arena.games.rules import Chance, Game, View
from arena.games.spaces import AnyText

_MAX_TEXT = 10**7

ObservationDict = dict[str, NDArray[Any] | str]
Action = int | str | NDArray[Any]
Spaces = tuple[spaces.Dict, spaces.Space[Any]]  # Of a seat's observations, and of its actions.


class Environment(AECEnv):  # type: ignore[misc]
    """A game as an AEC environment.

    Seats that move at once are asked in turn, but the state changes only when the last has moved, so none
    can observe another's move. An observation holds the seat's view as a tensor (`observation`) and in words
    (`text`). A game with one kind of move takes that move as the action, and a choice comes with an
    `action_mask`. A game with several takes a dictionary, of which the entry named by `asked` is read, and
    `legal` is the mask of a choice. It can be pickled and copied at any point of a match.
    """

    def __init__(self, game: Game[Any, Any], render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise InputError(f"unknown render_mode {render_mode!r}; the only one is 'ansi'")
        self.game = game
        self.render_mode = render_mode
        self.metadata = {
            "name": f"{game.title}_v{game.version}",
            "render_modes": ["ansi"],
            "is_parallelizable": game.simultaneous,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(game.seats)]
        self.agents: list[str] = []
        self.agent_selection = self.possible_agents[0]
        self._seat = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._spaces: dict[str, Spaces] = {}
        self._masks: dict[int, tuple[str | None, int]] = {}  # By seat: the key of its mask, if any, and its length.
        self._kind_names: dict[int, str] = {}  # By seat: which of its kinds it is asked for in this turn.
        self.asked: Mapping[int, MoveKind] = {}
        self._seed: int | None = None
        self._deals = 0
        self.consulting: Chance | None = None
        # Gives the outcome of a turn that consults models, or None to wait for `resume`. Only a run has one.
        self.consultant: Callable[[], Any] | None = None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._spaces_of(agent)[0]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._spaces_of(agent)[1]

    def reset(self, seed: int | None = None, options: Mapping[str, int] | None = None) -> None:
        """Start a match. Without a seed it is the next deal of the last seed; `options["deal"]` picks one."""
        if seed is not None or self._seed is None:
            self._seed = secrets.randbits(63) if seed is None else int(seed)
            self._deals = 0
        number = (options or {}).get("deal", self._deals)
        self._deal = Deal(self._seed, number)
        self._deals = number + 1
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, str]] = {agent: {} for agent in self.agents}
        self.draws: list[Any] = []  # Chance's outcomes so far, for the record.
        self._paid = [0.0] * self.game.seats
        self._enter(self.game.start())

    def step(self, action: Any) -> None:
        """Make the selected agent's move. An illegal one raises IllegalMoveError, and changes nothing."""
        if not self.agents or (not self.asked and action is not None):
            raise IllegalMoveError("the match is over or has not begun; call reset()")
        if not self.asked:
            self._was_dead_step(action)
            return
        seat = self._seat[self.agent_selection]
        if isinstance(action, Mapping):
            action = action.get(self._kind_name(seat))
        self._pending[seat] = self.asked[seat].check(action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._clear_rewards()
        waiting = [other for other in self.asked if other not in self._pending]
        if waiting:
            self.agent_selection = self.possible_agents[waiting[0]]
            return
        self._enter(self.game.after(self.position, self._pending))
        for seat, total in enumerate(self.game.payoffs(self.position)):
            self.rewards[self.possible_agents[seat]] = float(total) - self._paid[seat]
            self._paid[seat] = float(total)
        self._accumulate_rewards()

    def resume(self, answers: Any) -> None:
        """Go on from the turn in `consulting`, with what the models answered."""
        self.draws.append(answers)
        self._enter(self.game.after(self.position, answers))

    def copy(self) -> "Environment":
        """A cheap copy of the match, which can go on in another way."""
        twin = copy.copy(self)
        twin.__dict__.update(
            {name: copy.copy(value) for name, value in vars(self).items() if isinstance(value, list | dict)}
        )
        twin._spaces = {}  # Their samples follow the match that made them.
        return twin

    def view(self, seat: int) -> View:
        return View(self.game, seat, self.game.facts(self.position, seat), self.asked.get(seat))

    def observe(self, agent: str) -> ObservationDict:
        game, seat = self.game, self._seat[agent]
        facts = game.facts(self.position, seat)
        observation: ObservationDict = {"observation": game.tensor(facts), "text": str(game.words(facts))}
        if seat not in self._masks:
            self._masks[seat] = _mask_layout(game.kinds(seat))
        key, length = self._masks[seat]
        if key:
            asked = self.asked.get(seat)
            observation[key] = mask = np.zeros(length, np.int8)
            if isinstance(asked, Choice):
                for move in asked.legal:
                    mask[move] = 1
            elif key == "action_mask" and isinstance(asked, Number):
                mask[:] = 1
        if key == "legal":
            observation["asked"] = self._kind_names[seat] = kind_name(game, facts, seat, asked)
        return observation

    def render(self) -> str | None:
        """What the seat to move sees."""
        return str(self.view(self._seat[self.agent_selection]).words) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _enter(self, state: Any) -> None:
        """Go to a state, and on through chance to the next decision or the end."""
        while isinstance(turn := self.game.turn(state), Chance):
            if turn.consults and self.consultant:
                outcome = self.consultant()
                if outcome is None:
                    self.position, self.asked, self.consulting = state, {}, turn
                    return
            else:
                outcome = turn.draw(self._deal.chance(turn.purpose, turn.index))
            self.draws.append(outcome)
            state = self.game.after(state, outcome)
        self.position, self.asked, self.consulting = state, turn, None
        self._kind_names = {}
        self._pending: dict[int, Any] = {}
        self.agent_selection = self.possible_agents[next(iter(turn), 0)]
        if not turn:
            self.terminations = dict.fromkeys(self.agents, True)

    def _kind_name(self, seat: int) -> str:
        if seat not in self._kind_names:
            facts = self.game.facts(self.position, seat)
            self._kind_names[seat] = kind_name(self.game, facts, seat, self.asked.get(seat))
        return self._kind_names[seat]

    def _question(self, seat: int) -> tuple[str, MoveKind] | None:
        return (self._kind_name(seat), self.asked[seat]) if seat in self.asked else None

    def _spaces_of(self, agent: str) -> Spaces:
        if agent not in self._spaces:
            seat = self._seat[agent]
            shape = self.game.view(self.game.start(), seat).tensor.shape
            self._spaces[agent] = self._new_spaces(seat, spaces.Box(-np.inf, np.inf, shape, np.float32))
        return self._spaces[agent]

    def _new_spaces(self, seat: int, tensor: spaces.Box) -> Spaces:
        # The text flattens to nothing, since the tensor holds the same facts.
        entries: dict[str, spaces.Space[Any]] = {"observation": tensor, "text": AnyText(_MAX_TEXT, flat_length=0)}
        kinds = self.game.kinds(seat)
        key, length = _mask_layout(kinds)
        if key:
            entries[key] = spaces.MultiBinary(length)
        first, *others = kinds.values()
        if not others:
            return spaces.Dict(entries), first.space()
        entries["asked"] = AnyText(max(map(len, kinds)))
        return spaces.Dict(entries), _MovesByKind(kinds, functools.partial(self._question, seat))


def kind_name(game: Game[Any, Any], facts: Any, seat: int, asked: MoveKind | None) -> str:
    """Which of its kinds of move a seat is asked for. It is empty if the seat doesn't move."""
    if asked is None:
        return ""
    return game.kind_name(facts, seat) or name_among(game.kinds(seat), asked)


def name_among(kinds: Mapping[str, MoveKind], asked: MoveKind | None) -> str:
    """The name of the kind that equals `asked`; or else of the first of its class, or of a base class of it."""
    alike = [name for name, kind in kinds.items() if type(kind) is type(asked)]
    if not alike:
        alike = [name for name, kind in kinds.items() if isinstance(asked, type(kind))] or [*kinds]
    return next((name for name in alike if kinds[name] == asked), alike[0])


def _mask_layout(kinds: Mapping[str, MoveKind]) -> tuple[str | None, int]:
    """The key of a seat's mask in its observations, if it has one, and the mask's length."""
    first, *others = kinds.values()
    if others:
        return "legal", max(len(kind.labels) if isinstance(kind, Choice) else 1 for kind in kinds.values())
    if isinstance(first, Choice):
        return "action_mask", len(first.labels)
    if isinstance(first, Number) and first.options and 0 not in first.options:
        return "action_mask", len(first.options)  # PettingZoo takes 0 to be legal unless a mask says otherwise.
    return None, 0


class _MovesByKind(spaces.Dict):
    """An action space with an entry for each kind of move. No one mask covers them all, so its samples are legal."""

    def __init__(self, kinds: Mapping[str, MoveKind], question: Callable[[], tuple[str, MoveKind] | None]) -> None:
        super().__init__({name: kind.space() for name, kind in kinds.items()})
        self._question = question
        self._unasked = {name: kind.random(Luck(0)) for name, kind in kinds.items()}

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Action]:  # type: ignore[override]
        moves = dict(self._unasked)
        if question := self._question():
            name, kind = question
            moves[name] = kind.random(Luck(self.np_random.bit_generator.random_raw()))
        return {name: self._member(self.spaces[name], move) for name, move in moves.items()}

    @staticmethod
    def _member(space: spaces.Space[Any], move: Any) -> Any:
        if not space.shape:
            return move
        parts = move if isinstance(move, tuple) else (move,)
        return np.array(parts + (0,) * (space.shape[0] - len(parts)), space.dtype)


def replay(game: Game[Any, Any], seed: int, deal: int, draws: Sequence[Any]) -> Environment:
    """An environment at the start of a stored match, whose `draws` hold what any models answered."""
    environment = Environment(game.presented(deal))
    environment.consultant = lambda: next(iter(draws[len(environment.draws) :]), None)
    environment.reset(seed, {"deal": deal})
    return environment


def parallel(environment: Environment) -> Any:
    """The parallel form of an environment in which every seat moves at every turn."""
    if not environment.game.simultaneous:
        raise InputError(f"seats take turns in {environment.game.title}; use arena.make, not make_parallel")
    return aec_to_parallel_wrapper(environment)
