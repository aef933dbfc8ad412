"""Where the lessons of the rounds come from: a file, judges, a function or demonstrations."""

import itertools
import numbers
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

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
from arena.games.phrasebook import english
from arena.games.text import quoted
from arena.runner.inquiry import Respondent, unreadable_status
from arena.solvers.social_choice.voting_rules import lottery
from arena.tasks.rank.electorate import Electorate
from arena.tasks.train.lessons import JudgedLesson, Lesson, Prompt
from arena.tasks.train.settings import TrainingSettings

Draw = Callable[[Sequence[Messages]], Awaitable[list[list[str]]]]  # Some replies of the model to each prompt.
Comparison = tuple[str, str, str]  # A prompt, and two replies to it.

_SIDES = Choice(["A", "B"])


class SourceContext(NamedTuple):
    options: TrainingSettings
    chat: Callable[[str], Messages]  # Turns a prompt's text into the messages that the model gets.
    seed: int


class LessonSource(ABC):
    """Gives a new lesson each round. It takes prompts in one shuffled order, as many as a round's steps can use."""

    def __init__(self, prompts: Iterable[str], context: SourceContext) -> None:
        self._chat, self._order = context.chat, Luck(context.seed).shuffled([*dict.fromkeys(prompts)])
        self._per_round = min(len(self._order), context.options.steps * context.options.batch)

    @abstractmethod
    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson: ...

    def prompts_of(self, round: int) -> list[str]:
        start = round * self._per_round
        return [self._order[index % len(self._order)] for index in range(start, start + self._per_round)]

    async def _sampled(self, round: int, draw: Draw) -> list[Prompt]:
        """The round's prompts, with the model's own replies for their answers."""
        texts = self.prompts_of(round)
        chats = [*map(self._chat, texts)]
        return [*map(Prompt, texts, chats, await draw(chats))]


def from_file(file: TableFile, context: SourceContext, has_model: bool) -> Lesson | LessonSource:
    """What a file teaches: chosen and rejected replies, or a table, comparisons or ballots for one prompt."""
    options = context.options
    if preferences.has_pairs(file):
        pairs = preferences.pairs(file, options.groups if isinstance(options.groups, str) else None)
        source = PairSource(pairs, context)
        return source if has_model else source.lesson_on([*source.answers])
    if table := preferences.table(file):
        names, wins, groups = table[0], table[1][None], [""]
    else:
        contests = comparisons.votes(file, None, options.groups, True)
        if not 2 <= len(names := contests.names) <= MAX_PLAYERS:
            raise InputError(f"it should compare from 2 to {MAX_PLAYERS} answers, and has {len(names):,}")
        electorate = _electorate(contests, options)
        wins, groups = electorate.wins(), electorate.groups
    if has_model and not options.prompt:
        raise InputError('it names no prompt; give the one that its answers are for, as in prompt="Name a colour."')
    text = options.prompt or ""
    shares = _demonstrated(options.demonstrations or "nash", names, wins)
    return JudgedLesson([Prompt(text, context.chat(text), names)], [wins], groups, demonstrated=[shares])


def _demonstrated(given: str | Mapping[str, float], answers: Sequence[str], wins: Array) -> Array:
    """The share of each answer in the demonstrations for a table of preferences."""
    if given == "nash":
        return lottery(wins.sum(axis=0))
    if given == "random":
        return np.full(len(answers), 1 / len(answers))
    if isinstance(given, str):
        raise InputError("beside such a file, demonstrations takes nash, random or shares, as in {a: 0.8, b: 0.2}")
    if not any(given.values()):
        raise InputError("demonstrations gives no answer a share above 0; give shares as in {a: 0.8, b: 0.2}")
    for answer in given:
        if answer not in answers:
            raise unknown("answer", answer, answers)
    return np.array([given.get(answer, 0) / sum(given.values()) for answer in answers])


def _electorate(contests: Contests, options: TrainingSettings) -> Electorate:
    """The voters, sorted into groups if those are wanted and not given."""
    electorate = Electorate(contests, contests.names)
    count = options.groups if isinstance(options.groups, int) else None
    if count or (options.method == "maxmin" and not contests.groups):
        electorate.find_groups(count)
    return electorate


def _with_groups(pairs: Sequence[Pair], options: TrainingSettings) -> Sequence[Pair]:
    """The pairs, each with its voter's group, if groups are wanted and not given."""
    if not isinstance(options.groups, int) and (options.method != "maxmin" or any(pair.group for pair in pairs)):
        return pairs
    votes: dict[Any, float] = defaultdict(float)
    for row, (prompt, chosen, rejected, voter, _) in enumerate(pairs):
        votes[voter or row, repr((prompt, chosen)), repr((prompt, rejected)), FIRST] += 1
    if len((contests := Contests.of_votes(votes)).names) > MAX_PLAYERS:
        raise InputError(f"groups are found among at most {MAX_PLAYERS} different replies; add a column group")
    electorate = _electorate(contests, options)
    group_of = dict(zip(electorate.units, electorate.members, strict=True))
    return [pair._replace(group=electorate.groups[group_of[pair.voter or row]]) for row, pair in enumerate(pairs)]


class PairSource(LessonSource):
    """Chosen and rejected replies. A prompt's answers are all that the file has for it, at first equally likely."""

    def __init__(self, pairs: Sequence[Pair], context: SourceContext) -> None:
        if not (pairs := [pair for pair in pairs if pair.chosen != pair.rejected]):
            raise InputError("no row has two different replies, so there is no preference to learn from")
        pairs = _with_groups(pairs, context.options)
        self._groups = sorted({pair.group for pair in pairs})
        self.answers: dict[str, dict[str, int]] = defaultdict(dict)  # By prompt, the index of each answer.
        self._votes: dict[str, list[Pair]] = defaultdict(list)
        for pair in pairs:
            self._votes[pair.prompt].append(pair)
            for answer in (pair.chosen, pair.rejected):
                self.answers[pair.prompt].setdefault(answer, len(self.answers[pair.prompt]))
        super().__init__(self.answers, context)

    def _wins(self, prompt: str) -> Array:
        answers = self.answers[prompt]
        wins = np.zeros((len(self._groups), len(answers), len(answers)))
        for pair in self._votes[prompt]:
            wins[self._groups.index(pair.group), answers[pair.chosen], answers[pair.rejected]] += 1
        return wins

    def lesson_on(self, texts: Sequence[str]) -> Lesson:
        """The lesson on some of the prompts. The chosen replies are its demonstrations."""
        tables = [*map(self._wins, texts)]
        chosen = [wins.sum(axis=(0, 2)) / wins.sum() for wins in tables]
        prompts = [Prompt(text, self._chat(text), [*self.answers[text]]) for text in texts]
        return JudgedLesson(prompts, tables, self._groups, "reference", chosen)

    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson:
        return self.lesson_on(self.prompts_of(round))


class DemonstrationSource(LessonSource):
    """Prompts with demonstrated responses, which are set against the model's own replies."""

    def __init__(self, demonstrations: Sequence[tuple[str, str]], context: SourceContext) -> None:
        self._responses: dict[str, list[str]] = defaultdict(list)
        for prompt, response in demonstrations:
            self._responses[prompt].append(response)
        super().__init__(self._responses, context)

    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson:
        prompts, shares = [], []
        for prompt in await self._sampled(round, draw):
            responses = self._responses[prompt.caption]
            prompts.append(prompt._replace(answers=[*prompt.answers, *responses]))
            shares.append(np.repeat([0, 1 / len(responses)], [len(prompt.answers), len(responses)]))
        return JudgedLesson(prompts, [], drawn_from="model", demonstrated=shares)


class ComparingSource(LessonSource):
    """A source that compares the model's own replies, each against each."""

    groups: Sequence[str] = ("",)

    @abstractmethod
    async def _chances(self, call_source: CallSource, prompt: str, first: str, second: str) -> Sequence[float]:
        """For each group, the chance that it prefers the first reply."""

    async def compare(self, call_source: CallSource, pairs: Sequence[Comparison]) -> list[Array]:
        """For each pair, each group's chance of preferring the first reply, as the mean over both orders."""
        chances: dict[Comparison, Array] = {}

        async def ask(pair: Comparison) -> None:
            chances[pair] = np.array(await self._chances(call_source, *pair))

        both_orders = (order for prompt, a, b in pairs if a != b for order in ((prompt, a, b), (prompt, b, a)))
        await run_concurrently(dict.fromkeys(both_orders), ask, call_source.concurrency)
        even = np.full(len(self.groups), 0.5)
        return [(chances[prompt, a, b] + 1 - chances[prompt, b, a]) / 2 if a != b else even for prompt, a, b in pairs]

    async def lesson(self, round: int, draw: Draw, call_source: CallSource) -> Lesson:
        prompts = await self._sampled(round, draw)
        pairs = [(prompt.caption, a, b) for prompt in prompts for a, b in itertools.product(prompt.answers, repeat=2)]
        samples = len(prompts[0].answers)
        wins = np.reshape(await self.compare(call_source, pairs), (len(prompts), samples, samples, -1))
        return JudgedLesson(prompts, [*wins.transpose(0, 3, 1, 2)], self.groups, "model")


class FunctionSource(ComparingSource):
    """Preferences from a user's function, which gives the chance that the first reply wins, or that by group."""

    def __init__(self, function: Callable[..., object], prompts: Sequence[str], context: SourceContext) -> None:
        super().__init__(prompts, context)
        self._function = function

    async def _chances(self, call_source: CallSource, prompt: str, first: str, second: str) -> Sequence[float]:
        try:
            verdict = self._function(prompt, first, second)
        except Exception as error:
            raise InputError(f"the function of preferences failed on (prompt, first, second): {error!r}") from error
        by_group: Mapping[object, Any] = verdict if isinstance(verdict, Mapping) else {"": verdict}
        for chance in by_group.values():
            if not (isinstance(chance, numbers.Real | np.bool_) and 0 <= float(chance) <= 1):
                raise InputError(f"the function of preferences gave {brief(verdict)}, and not a chance from 0 to 1")
        self.groups = sorted(map(str, by_group))
        return [float(by_group[group]) for group in sorted(by_group, key=str)]


class JudgeSource(ComparingSource):
    """Preferences from models, each of which is a group. A reply that picks neither counts as even, and as invalid."""

    def __init__(self, judges: Sequence[Respondent], prompts: Sequence[str], context: SourceContext) -> None:
        super().__init__(prompts, context)
        self._judges, self._question = judges, context.options.question
        self.groups = [judge.name for judge in judges]

    async def _chances(self, call_source: CallSource, prompt: str, first: str, second: str) -> Sequence[float]:
        text = (
            f"Request: {quoted(prompt)}\n\nReply A: {quoted(first)}\n\nReply B: {quoted(second)}\n\n"
            f"{self._question} {_SIDES.describe(english())}"
        )
        chances = []
        for judge in self._judges:
            options = _SIDES.labels if judge.player.settings.decide == "score" else None
            reply = await judge.ask(call_source, "judgement", judge.chat(text), _SIDES, _status, options=options)
            chances.append(0.5 if (chance := _chance(reply)) is None else chance)
        return chances


def _chance(reply: Reply) -> float | None:
    """A judge's chance for the first reply, or None if it picked neither."""
    if reply.probabilities and any(reply.probabilities):
        return reply.probabilities[0] / sum(reply.probabilities)
    try:
        return float(1 - _SIDES.read(reply.text))
    except IllegalMoveError:
        return None


def _status(reply: Reply) -> str:
    return "ok" if _chance(reply) is not None else unreadable_status(reply)
