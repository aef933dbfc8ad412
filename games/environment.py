"""The one adapter that makes any game a PettingZoo environment."""

import copy
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.conversions import aec_to_parallel_wrapper

from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Deal, Luck
from arena.games.moves import Choice, MoveKind, Number
from arena.games.rules import Chance, Game, View
from arena.games.text import AnyText

_MAX_TEXT = 10**7


class Environment(AECEnv):  # type: ignore[misc]
    """A game as an AEC environment.

    Seats that move at once are asked in turn, but the state changes only when the last has moved, so none
    can observe another's move. An observation holds the seat's view as a tensor (`observation`) and in words
    (`text`). A game with one kind of move takes that move as the action, and a choice comes with an
    `action_mask`. A game with several takes a dictionary, of which the entry named by `asked` is read, and
    `legal` is the mask of a choice.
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
        self._spaces: dict[str, tuple[spaces.Space[Any], spaces.Space[Any]]] = {}
        self._masks: dict[int, tuple[str, int]] = {}  # By seat: the key and the length of its mask, if it has one.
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

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start a match. Without a seed it is the next deal of the last seed; `options["deal"]` picks one."""
        if seed is not None or self._seed is None:
            self._seed, self._deals = secrets.randbits(63) if seed is None else int(seed), 0
        number = (options or {}).get("deal", self._deals)
        self._deal, self._deals = Deal(self._seed, number), number + 1
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.draws: list[Any] = []  # Chance's outcomes so far, for the record.
        self._paid = [0.0] * self.game.seats
        self._enter(self.game.start())

    def step(self, action: Any) -> None:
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
        self.draws.append(answers)
        self._enter(self.game.after(self.position, answers))

    def copy(self) -> "Environment":
        """The same match, free to go on otherwise."""
        twin = copy.copy(self)
        twin.__dict__.update(
            {name: copy.copy(value) for name, value in vars(self).items() if isinstance(value, list | dict)}
        )
        twin._spaces = {}  # Their samples follow the match that made them.
        return twin

    def view(self, seat: int) -> View:
        return View(self.game, seat, self.game.facts(self.position, seat), self.asked.get(seat))

    def observe(self, agent: str) -> dict[str, Any]:
        game, seat = self.game, self._seat[agent]
        facts, asked = game.facts(self.position, seat), self.asked.get(seat)
        observation: dict[str, Any] = {"observation": game.tensor(facts), "text": str(game.words(facts))}
        if (mask := self._masks.get(seat)) is None:
            mask = self._masks[seat] = _mask(self.game.kinds(seat))
        if mask[0]:
            observation[mask[0]] = flags = np.zeros(mask[1], np.int8)
            for move in asked.legal if isinstance(asked, Choice) else ():
                flags[move] = 1
            if mask[0] == "action_mask" and isinstance(asked, Number):
                flags[:] = 1
        if mask[0] == "legal":
            observation["asked"] = self._kind_name(seat)
        return observation

    def render(self) -> str | None:
        """What the seat to move sees."""
        return str(self.view(self._seat[self.agent_selection]).words) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _enter(self, state: Any) -> None:
        """Go to a state, and on through chance to the next decision or the end."""
        while isinstance(turn := self.game.turn(state), Chance):
            answered = turn.consults and self.consultant
            outcome = answered() if answered else turn.draw(self._deal.chance(turn.purpose, turn.index))
            if answered and outcome is None:
                self.position, self.asked, self.consulting = state, {}, turn
                return
            self.draws.append(outcome)
            state = self.game.after(state, self.draws[-1])
        self.position, self.consulting = state, None
        self.asked = turn
        self._pending: dict[int, Any] = {}
        self.agent_selection = self.possible_agents[next(iter(turn), 0)]
        if not turn:
            self.terminations = dict.fromkeys(self.agents, True)

    def _kind_name(self, seat: int) -> str:
        asked = self.asked.get(seat)
        if not asked:
            return ""
        return self.game.kind_name(self.position, seat) or name_among(self.game.kinds(seat), asked)

    def _spaces_of(self, agent: str) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        if agent not in self._spaces:
            seat = self._seat[agent]
            shape = self.game.view(self.game.start(), seat).tensor.shape
            seen: dict[str, spaces.Space[Any]] = {
                "observation": spaces.Box(-np.inf, np.inf, shape, np.float32),
                "text": AnyText(_MAX_TEXT),
            }
            kinds = self.game.kinds(seat)
            first, *others = kinds.values()
            action = first.space()
            if others:
                seen["asked"] = AnyText(max(map(len, kinds)))
                action = _Moves(kinds, lambda: (self._kind_name(seat), self.asked.get(seat)))
            key, length = _mask(kinds)
            seen |= {key: spaces.MultiBinary(length)} if key else {}
            self._spaces[agent] = spaces.Dict(seen), action
        return self._spaces[agent]


def name_among(kinds: Mapping[str, MoveKind], asked: MoveKind | None) -> str:
    """Of the equal kind, or else of the first alike."""
    alike = {name: kind for name, kind in kinds.items() if type(kind) is type(asked)}
    return next((name for name, kind in alike.items() if kind == asked), next(iter(alike), ""))


def _mask(kinds: Mapping[str, MoveKind]) -> tuple[str, int]:
    """Its key, if there is one, and its length. PettingZoo takes 0 to be legal unless a mask says otherwise."""
    first, *others = kinds.values()
    if not others and isinstance(first, Number) and first.options and 0 not in first.options:
        return "action_mask", len(first.options)
    most = max(len(kind.labels) if isinstance(kind, Choice) else 1 for kind in kinds.values())
    return "legal" if others else "action_mask" * isinstance(first, Choice), most


class _Moves(spaces.Dict):
    """An entry for each kind of move. No mask can say what is legal of them all, so samples see to that."""

    def __init__(self, kinds: Mapping[str, MoveKind], asked: Callable[[], tuple[str, MoveKind | None]]) -> None:
        super().__init__({name: kind.space() for name, kind in kinds.items()})
        self._asked = asked
        self._unasked = {name: kind.random(Luck(0)) for name, kind in kinds.items()}

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        name, kind = self._asked()
        moves = self._unasked | ({name: kind.random(Luck(self.np_random.bit_generator.random_raw()))} if kind else {})
        return {name: self._member(self.spaces[name], move) for name, move in moves.items()}

    @staticmethod
    def _member(space: spaces.Space[Any], move: Any) -> Any:
        if not space.shape:
            return move
        parts = move if isinstance(move, tuple) else (move,)
        return np.array(parts + (0,) * (space.shape[0] - len(parts)), space.dtype)


def replay(game: Game[Any, Any], seed: int, deal: int, draws: Sequence[Any]) -> Environment:
    """At the start of a stored match, whose `draws` hold what any models answered."""
    environment = Environment(game.presented(deal))
    environment.consultant = lambda: next(iter(draws[len(environment.draws) :]), None)
    environment.reset(seed, {"deal": deal})
    return environment


def parallel(environment: Environment) -> Any:
    """The parallel form of an environment in which every seat moves at every turn."""
    if not environment.game.simultaneous:
        raise InputError(f"seats take turns in {environment.game.title}; use arena.make, not make_parallel")
    return aec_to_parallel_wrapper(environment)
