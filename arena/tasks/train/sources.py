"""Where the lessons of the rounds come from: a file, judges, a function or demonstrations."""

import itertools
import numbers
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import numpy as np

from arena.agents.llm.messages import Messages, Reply
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError, InputError, brief, unknown
from arena.formats import comparisons, preferences
from arena.formats.contests import FIRST, MAX_PLAYERS, Contests
from arena.formats.preferences import Pair
from arena.formats.tables.file import TableFile
from arena.games.luck import Luck
from arena.games.moves import Choice
from arena.games.text import quoted
from arena.runner.inquiry import Respondent
from arena.solvers.social_choice.voting_rules import lottery
from arena.tasks.rank.electorate import Electorate
from arena.tasks.train.lessons import Judged, Lesson, Prompt
from arena.tasks.train.settings import TrainingSettings

Draw = Callable[[Sequence[Messages]], Awaitable[list[list[str]]]]  # Some replies of the model to each prompt.
Chat = Callable[[str], Messages]

_SIDES = Choice(["A", "B"])


class Source(ABC):
    @abstractmethod
    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson: ...


class Constant(Source):
    def __init__(self, lesson: Lesson) -> None:
        self.only = lesson

    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson:
        return self.only


class _Rota:
    """Takes many prompts in turn, in one shuffled order, as many in a round as its steps can use."""

    def __init__(self, prompts: Sequence[str], options: TrainingSettings, seed: int) -> None:
        self._order, self._size = Luck(seed).shuffled(prompts), min(len(prompts), options.steps * options.batch)

    def __call__(self, round: int) -> list[str]:
        return [self._order[(round * self._size + at) % len(self._order)] for at in range(self._size)]


def from_file(file: TableFile, options: TrainingSettings, chat: Chat, seed: int, exact: bool) -> Source:
    if preferences.has_pairs(file):
        pairs = Pairs(
            preferences.pairs(file, options.groups if isinstance(options.groups, str) else None), options, chat, seed
        )
        return Constant(pairs.about([*pairs.answers])) if exact else pairs
    groups = [""]
    if found := preferences.table(file):
        names, wins = found[0], found[1][None]
    else:
        contests = comparisons.votes(file, None, options.groups, True)
        if not 2 <= len(names := contests.names) <= MAX_PLAYERS:
            raise InputError(f"it should compare from 2 to {MAX_PLAYERS} answers, and has {len(names):,}")
        electorate = _grouped(contests, options)
        wins, groups = electorate.wins(), electorate.groups
    if not (exact or options.prompt):
        raise InputError('it names no prompt; give the one that its answers are for, as in prompt="Name a colour."')
    given = options.demonstrations or "nash"
    if isinstance(given, str) and given not in ("nash", "random"):
        raise InputError("beside such a file, demonstrations takes nash, random or shares, as in {a: 0.8, b: 0.2}")
    data = lottery(wins.sum(axis=0)) if given == "nash" else np.full(len(names), 1 / len(names))
    if isinstance(given, Mapping):
        if not any(given.values()):
            raise InputError("demonstrations gives no answer a share above 0")
        for name in (name for name in given if name not in names):
            raise unknown("answer", name, names)
        data = np.array([given.get(name, 0) for name in names]) / sum(given.values())
    return Constant(
        Judged([Prompt(options.prompt or "", chat(options.prompt or ""), names)], [wins], groups, None, [data])
    )


def _grouped(contests: Contests, options: TrainingSettings) -> Electorate:
    electorate, count = (
        Electorate(contests, contests.names),
        options.groups if isinstance(options.groups, int) else None,
    )
    if count or (options.method == "maxmin" and not contests.groups):
        electorate.find_groups(count)
    return electorate


class Pairs(Source):
    """A prompt's answers are all those that the file has for it, and they start out equally likely."""

    def __init__(self, pairs: Sequence[Pair], options: TrainingSettings, chat: Chat, seed: int) -> None:
        self.answers: dict[str, dict[str, int]] = defaultdict(dict)
        self._votes: dict[str, list[Pair]] = defaultdict(list)
        pairs = [each for each in pairs if each.chosen != each.rejected]
        if not pairs:
            raise InputError("no row has two different replies")
        for pair in self._sorted(pairs, options):
            self._votes[pair.prompt].append(pair)
            for answer in pair[1:3]:
                self.answers[pair.prompt].setdefault(answer, len(self.answers[pair.prompt]))
        self._groups = sorted({pair.group for own in self._votes.values() for pair in own})
        self._chat, self._rota = chat, _Rota([*self.answers], options, seed)

    @staticmethod
    def _sorted(pairs: Sequence[Pair], options: TrainingSettings) -> Sequence[Pair]:
        """Into groups, if those are wanted and not given."""
        if not isinstance(options.groups, int) and (options.method != "maxmin" or any(each.group for each in pairs)):
            return pairs
        votes: dict[Any, float] = defaultdict(float)
        for at, (prompt, chosen, rejected, voter, _) in enumerate(pairs):
            votes[voter or at, repr((prompt, chosen)), repr((prompt, rejected)), FIRST] += 1
        if len((contests := Contests.of_votes(votes)).names) > MAX_PLAYERS:
            raise InputError(f"groups are found among at most {MAX_PLAYERS} different replies; add a column group")
        electorate = _grouped(contests, options)
        found = {unit: electorate.groups[own] for unit, own in zip(electorate.units, electorate.members, strict=True)}
        return [each._replace(group=found[each.voter or at]) for at, each in enumerate(pairs)]

    def about(self, prompts: Sequence[str]) -> Lesson:
        tables = [np.zeros((len(self._groups), *[len(self.answers[prompt])] * 2)) for prompt in prompts]
        for prompt, wins in zip(prompts, tables, strict=True):
            for pair in self._votes[prompt]:
                wins[
                    self._groups.index(pair.group),
                    self.answers[prompt][pair.chosen],
                    self.answers[prompt][pair.rejected],
                ] += 1
        chosen = [wins.sum(axis=(0, 2)) / wins.sum() for wins in tables]
        listed = [Prompt(prompt, self._chat(prompt), [*self.answers[prompt]]) for prompt in prompts]
        return Judged(listed, tables, self._groups, "reference", chosen)

    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson:
        return self.about(self._rota(round))


class Demonstrations(Source):
    """Each demonstration is set against the model's own replies."""

    def __init__(self, shown: Sequence[tuple[str, str]], options: TrainingSettings, chat: Chat, seed: int) -> None:
        self._shown: dict[str, list[str]] = defaultdict(list)
        for prompt, response in shown:
            self._shown[prompt].append(response)
        self._chat, self._rota = chat, _Rota([*self._shown], options, seed)

    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson:
        prompts, shares = [], []
        for text, own in zip(due := self._rota(round), await draw([*map(self._chat, due)]), strict=True):
            prompts.append(Prompt(text, self._chat(text), [*own, *(shown := self._shown[text])]))
            shares.append(np.repeat([0, 1 / len(shown)], [len(own), len(shown)]))
        return Judged(prompts, [], drawn_from="model", demonstrated=shares)


class Compared(Source):
    """The model's own replies, each against each, in both orders."""

    groups: Sequence[str]

    def __init__(self, prompts: Sequence[str], options: TrainingSettings, chat: Chat, seed: int) -> None:
        self.chat, self.rota = chat, _Rota([*dict.fromkeys(prompts)], options, seed)

    @abstractmethod
    async def _chances(self, call_source: CallSource, prompt: str, first: str, second: str) -> Sequence[float]:
        """For each group, that the first is preferred."""

    async def compared(self, call_source: CallSource, pairs: Sequence[tuple[str, str, str]]) -> list[Array]:
        found: dict[tuple[str, str, str], Array] = {}

        async def compare(pair: tuple[str, str, str]) -> None:
            found[pair] = np.array(await self._chances(call_source, *pair))

        both = dict.fromkeys(each for prompt, a, b in pairs if a != b for each in ((prompt, a, b), (prompt, b, a)))
        await run_concurrently(both, compare, call_source.concurrency)
        even = np.full(len(self.groups), 0.5)
        return [(found[prompt, a, b] + 1 - found[prompt, b, a]) / 2 if a != b else even for prompt, a, b in pairs]

    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson:
        due = self.rota(round)
        prompts = [
            Prompt(text, self.chat(text), own)
            for text, own in zip(due, await draw([*map(self.chat, due)]), strict=True)
        ]
        pairs = [(each.caption, a, b) for each in prompts for a, b in itertools.product(each.answers, repeat=2)]
        wins = np.reshape(await self.compared(call_source, pairs), (len(prompts), *[len(prompts[0].answers)] * 2, -1))
        return Judged(prompts, [*wins.transpose(0, 3, 1, 2)], self.groups, "model")


class ByFunction(Compared):
    def __init__(self, function: Callable[[str, str, str], Any], *usual: Any) -> None:
        super().__init__(*usual)
        self._function, self.groups = function, [""]

    async def _chances(self, call_source: CallSource, prompt: str, first: str, second: str) -> Sequence[float]:
        try:
            said = self._function(prompt, first, second)
        except Exception as error:
            raise InputError(f"the function of preferences failed on (prompt, first, second): {error!r}") from error
        by_group = said if isinstance(said, Mapping) else {"": said}
        if not all(isinstance(own, numbers.Real | np.bool_) and 0 <= float(own) <= 1 for own in by_group.values()):
            raise InputError(f"the function of preferences gave {brief(said)}, and not a chance from 0 to 1")
        self.groups = sorted(map(str, by_group))
        return [float(by_group[key]) for key in sorted(by_group, key=str)]


class ByJudges(Compared):
    """Each judge is a group. A reply that picks neither counts as even, and as invalid."""

    def __init__(self, judges: Sequence[Respondent], question: str, *usual: Any) -> None:
        super().__init__(*usual)
        self._judges, self._question, self.groups = judges, question, [each.name for each in judges]

    async def _chances(self, call_source: CallSource, prompt: str, first: str, second: str) -> Sequence[float]:
        text = (
            f"Request: {quoted(prompt)}\n\nReply A: {quoted(first)}\n\nReply B: {quoted(second)}\n\n"
            f"{self._question} {_SIDES.describe('en')}"
        )
        found = []
        for judge in self._judges:
            options = _SIDES.labels if judge.player.settings.decide == "score" else None
            reply = await judge.ask(call_source, "judgement", judge.chat(text), _SIDES, _status, options=options)
            found.append(0.5 if (chance := _chance(reply)) is None else chance)
        return found


def _chance(reply: Reply) -> float | None:
    if reply.probabilities and any(reply.probabilities):
        return reply.probabilities[0] / sum(reply.probabilities)
    try:
        return float(1 - _SIDES.read(reply.text))
    except IllegalMoveError:
        return None


def _status(reply: Reply) -> str:
    return "ok" if _chance(reply) is not None else "invalid" if reply.finish == "stop" else reply.finish
