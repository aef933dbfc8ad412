"""Choose the turns of a stored run that judges are to read, and make each blind and of bounded length."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.agents.llm.kinship import family
from arena.common.errors import InputError, unknown
from arena.games.luck import address
from arena.record.design import Condition, ConditionIdentity, Lineup, identity_key
from arena.record.history import StoredMatch
from arena.record.store import Record
from arena.runner.views import stored_game
from arena.tasks.annotate.blinding import NameMask
from arena.tasks.annotate.questions import AnnotationQuestion, TextKind
from arena.tasks.annotate.turns import MatchTexts, SeatTurn

MAX_EXCERPTS = 100_000  # Turns, times the questions that are asked about each.
MAX_CHARACTERS = 300_000_000  # Of them all.

Deals = Mapping[str, Sequence[int]]  # By the key of a lineup.
_Place = tuple[str, int, int, int]  # A lineup's key, a deal, a step and a seat.


class Excerpt(NamedTuple):
    """What a judge is shown of one turn for one question, with where that is in the run."""

    match: str
    deal: int
    step: int
    seat: int
    round: int | None
    role: str | None
    texts: Mapping[TextKind, str]
    view: str | None  # None if the question needs none, or if it can't be had.
    is_shortened: bool


@dataclass(eq=False)
class Stratum:
    """One player in one condition, under one question. Each has a rate, and a sample, of its own."""

    question: AnnotationQuestion
    condition: Condition
    player: str
    turns: int = 0
    with_text: int = 0  # The turns that have text of a kind that the question reads.
    kinds: Counter[TextKind] = field(default_factory=Counter)
    excerpts: list[Excerpt] = field(default_factory=list)


class CorpusScope(NamedTuple):
    """Which turns are read, and how much of each."""

    players: Collection[str]  # None named means all.
    sample: int | None
    seed: int
    max_characters: int


class Corpus:
    """The excerpts of a run, by stratum. It is made from the record alone, so none of the run's settings are used."""

    def __init__(
        self, record: Record, questions: Sequence[AnnotationQuestion], scope: CorpusScope, only: Deals | None = None
    ) -> None:
        """With `only`, the run is taken as it was when it had just those matches."""
        self._record, self._questions, self._scope = record, questions, scope
        self._identities: dict[str, ConditionIdentity] = record.note("identity", {})
        self.deals: dict[str, list[int]] = {}
        self.strata: list[Stratum] = []
        self.kinds: set[TextKind] = set()  # Those that the chosen players have, whether a question reads them or not.
        self.families: dict[str, str] = {}  # Of the players that are models, by name.
        self._count = self._characters = 0
        conditions = [*record.conditions()]
        names = {name for condition in conditions for name in condition.names}
        if strangers := [name for name in scope.players if name not in names]:
            raise unknown("player of that run:", strangers[0], sorted(names))
        for condition in conditions:
            lineups = [lineup for lineup in condition.lineups if only is None or lineup.key in only]
            self._excerpt(condition, self._choose(condition, lineups, only))

    def _matches(self, condition: Condition, lineup: Lineup, only: Deals | None) -> Iterator[StoredMatch]:
        wanted = None if only is None else set(only[lineup.key])
        for match in self._record.results(lineup, range(condition.matches)):
            if match.packed:  # The lineup is one of scripts that can't speak.
                return
            if wanted is None or match.deal in wanted:
                yield match

    def _choose(
        self, condition: Condition, lineups: Sequence[Lineup], only: Deals | None
    ) -> Mapping[_Place, list[Stratum]]:
        """Count a condition's turns, and return those that are to be read, each with the strata that want it.

        A sample is the turns with the lowest hashes, so a larger one holds every smaller one.
        """
        players, sample, seed, _ = self._scope
        names = sorted({name for lineup in lineups for name in lineup.players if not players or name in players})
        strata = {name: [Stratum(question, condition, name) for question in self._questions] for name in names}
        kept: dict[Stratum, list[tuple[int, _Place]]] = defaultdict(list)  # Heaps, with the highest hash on top.
        for lineup in lineups:
            self.deals[lineup.key] = []
            for match in self._matches(condition, lineup, only) if strata.keys() & {*lineup.players} else ():
                self.deals[lineup.key].append(match.deal)
                for turn in MatchTexts(self._record, condition, lineup, match).turns():
                    place = lineup.key, match.deal, turn.step, turn.seat
                    for stratum in strata.get(lineup.players[turn.seat], ()):
                        if self._tally(stratum, turn):
                            entry = -address("annotate", seed, place), place
                            if len(kept[stratum]) == sample:
                                heapq.heappushpop(kept[stratum], entry)
                            else:
                                heapq.heappush(kept[stratum], entry)
                                self._grow(excerpts=1)
        self.strata += [stratum for name in names for stratum in strata[name]]
        chosen = defaultdict(list)
        for stratum, entries in kept.items():
            for _, place in entries:
                chosen[place].append(stratum)
        return dict(chosen)

    def _tally(self, stratum: Stratum, turn: SeatTurn) -> bool:
        """Count a turn, and return whether the stratum's question has anything to read in it."""
        kinds = [kind for kind in stratum.question.read if kind in turn.texts]
        self.kinds.update(turn.texts)
        stratum.turns += 1
        stratum.with_text += bool(kinds)
        stratum.kinds.update(kinds)
        return bool(kinds)

    def _grow(self, excerpts: int = 0, characters: int = 0) -> None:
        self._count, self._characters = self._count + excerpts, self._characters + characters
        if self._count > MAX_EXCERPTS or self._characters > MAX_CHARACTERS:
            raise InputError(
                f"that is more than a judge may be given: the limits are {MAX_EXCERPTS:,} questions about turns, and "
                f"{MAX_CHARACTERS:,} characters; take a sample, as in sample=200, or ask fewer questions"
            )

    def _excerpt(self, condition: Condition, chosen: Mapping[_Place, Sequence[Stratum]]) -> None:
        """Give each stratum its excerpts. Only the matches that have any are read again."""
        identity = self._identities.get(identity_key(condition.label)) or ConditionIdentity(settings={}, players={})
        self.families |= {name: family(own["model"]) for name, own in identity["players"].items() if "model" in own}
        needs_views = any(question.context == "view" for question in self._questions)
        game = stored_game(identity["settings"]) if needs_views else None
        lineups = {lineup.key: lineup for lineup in condition.lineups}
        for key, deal in sorted({place[:2] for place in chosen}):
            lineup = lineups[key]
            (match,) = self._record.results(lineup, range(deal, deal + 1))
            texts = MatchTexts(self._record, condition, lineup, match)
            blind, views = NameMask(lineup, identity), texts.views(game)
            for turn in texts.turns():
                # A view is the same whoever plays. A prompt also has a player's own additions, so it comes second.
                view = views[turn.step][turn.seat] if turn.step < len(views) else turn.prompt
                for stratum in chosen.get((key, deal, turn.step, turn.seat), ()):
                    stratum.excerpts.append(self._shown(stratum.question, lineup.match(deal), deal, turn, view, blind))

    def _shown(
        self,
        question: AnnotationQuestion,
        match: str,
        deal: int,
        turn: SeatTurn,
        view: str | None,
        blind: NameMask,
    ) -> Excerpt:
        limit = self._scope.max_characters
        whole = {kind: blind(turn.texts[kind]) for kind in question.read if kind in turn.texts}
        view = blind(view) if view and question.context == "view" else None
        lengths = [len(text) for text in [*whole.values(), view or ""]]
        self._grow(characters=sum(min(length, limit) for length in lengths))
        texts = {kind: _without_middle(text, limit) for kind, text in whole.items()}
        view = view and _without_middle(view, limit)
        return Excerpt(match, deal, turn.step, turn.seat, turn.round, turn.role, texts, view, max(lengths) > limit)


def _without_middle(text: str, limit: int) -> str:
    """A text's beginning and end, if it is too long. A view begins with the rules, and a thought ends in its upshot."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]} [... {len(text) - limit:,} characters left out ...] {text[limit // 2 - limit :]}"
