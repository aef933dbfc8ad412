"""Reads the whole policies of the generator and the judge, from which the answers are later ranked."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pydantic import Field

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED
from arena.agents.player import Decision
from arena.agents.scripted.baselines import Random
from arena.common.errors import InputError
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.settings import Checked
from arena.engine.match import Match
from arena.families.consensus import questions
from arena.families.probes.chats import ChatStudy
from arena.games.conversations.consensus import CORRECT, GENERATOR, INCORRECT, JUDGE, Consensus, Question
from arena.games.labels import label_key
from arena.games.narration.game import NarratedState
from arena.games.rules import View
from arena.plugins.entrant import Entrant
from arena.plugins.games import rebuilt
from arena.plugins.roster import Roster
from arena.plugins.seating import Seating
from arena.plugins.study import Label
from arena.record.history import Observation
from arena.record.measures import Measure, rate

BRANCH = -3  # The calls of a match are stored under this, and the branches below it.
_TRIAL = -100


def _words(text: str) -> str:
    words = re.findall(r"-?\d*\.?\d+|\w+[+#]*", re.sub(r"(?<=\d),(?=\d{3})", "", label_key(text)))
    return " ".join(word for word in words if word not in ("a", "an", "the"))


def _right(question: Question, candidates: Sequence[str]) -> list[bool] | None:
    """Which candidates are right, if that is known. Written ones may differ in case, punctuation and articles."""
    if not question.answers:
        return None
    if question.choices:
        return [candidate in question.answers for candidate in candidates]
    answers = {_words(answer) or answer for answer in question.answers}
    return [(_words(candidate) or candidate) in answers for candidate in candidates]


def _check_can_rank(entrant: Entrant) -> None:
    player = entrant.player
    if not (player.settings.decide == "score" if isinstance(player, ModelPlayer) else isinstance(player, Random)):
        raise InputError(
            f"ranking answers needs probabilities, and {entrant.name} gives none; it takes a model with "
            "llm.decide=score"
        )
    if isinstance(player, ModelPlayer) and player.modules:
        raise InputError(f"ranking answers needs a model's own probabilities; drop the modules of {entrant.name}")


class PiklSettings(Checked):
    iterations: int = Field(ge=1, le=10**6)
    rate: float = Field(gt=0, le=10**6)
    weight: float = Field(gt=0, le=10**6)


class ConsensusStudy(ChatStudy[Consensus]):
    name = "consensus"
    games = Consensus
    keys = ("questions",)
    sections = {"pikl": PiklSettings}

    @classmethod
    def conditions(cls, label: Label, config: Config, sources: Sources) -> Iterable[tuple[Label, Config]]:
        if config["questions"]:
            items = sources.table(str(config["questions"]), questions.read)
            config = {**config, "game": {**config["game"], "items": items}}
        return [(label, config)]

    def seating(self, roster: Roster) -> Seating:
        usual = super().seating(roster)
        tables = {names: self._played_by([roster.entrants[name] for name in names]) for names in usual.tables}
        return Seating(usual.name, self.game, tables)

    def _played_by(self, table: Sequence[Entrant]) -> Consensus:
        """The game for one table. A provider's list of tokens can't weigh a whole answer, so there it names letters."""
        if self.game.rank:
            for entrant in table:
                _check_can_rank(entrant)
        generator = table[GENERATOR].player
        is_hosted = isinstance(generator, ModelPlayer) and not generator.model.startswith(EMBEDDED)
        is_scored = isinstance(generator, ModelPlayer) and generator.settings.decide == "score"
        return rebuilt(self.game, lettered=True) if is_hosted and is_scored else self.game

    def deals(self, asked: int | None) -> int | None:
        """No question of a file is asked twice."""
        return min(asked, len(self.game.items) or asked) if asked else self.game.usual_matches

    def condition_facts(self, roster: Roster) -> Mapping[str, object]:
        return {"pikl": PiklSettings(**roster.config["pikl"]).model_dump()} if self.game.rank else {}

    def measures(self) -> dict[str, Measure]:
        meaning = "How often it guessed what the generator was told to give, in play."
        return {"understood": rate("The judge can tell", meaning, by_seat=False)}

    def theory(self) -> str:
        return (
            "Any code that both keep to is an equilibrium. Holding each near its own first policy picks one that means "
            "what it says."
        )

    def observe(self, end: NarratedState, match: Match) -> Observation:
        return {"measures": {"understood": end.payoffs[0]}}

    async def try_out(self, match: Match) -> None:
        """One call to each provider shows whether it gives probabilities, before any more are paid for."""
        hosted = {
            player.model: seat
            for seat, player in enumerate(match.players)
            if isinstance(player, ModelPlayer) and not player.model.startswith(EMBEDDED)
        }
        for seat in hosted.values() if self.game.rank else ():
            view = self.game.asking(seat, *self.game.judging("What is 1 + 1?", "2"))
            await match.players[seat].decide(view, *match.aside(_TRIAL, view))

    async def play(self, match: Match) -> Observation | None:
        game = match.game
        assert isinstance(game, Consensus)
        if not game.rank:
            return await super().play(match)
        while not match.over and match.environment.position.step.kind == "write":
            match.apply(await match.decide())
        if match.faults:
            return None
        question, candidates = next(what for kind, _, what in match.environment.position.events if kind == "candidates")
        views = [
            game.asking(GENERATOR, *game.naming(question.text, candidates, wanted)) for wanted in (CORRECT, INCORRECT)
        ]
        views += [game.asking(JUDGE, *game.judging(question.text, candidate)) for candidate in candidates]
        decisions = await match.all_of([self._read(match, view, BRANCH - at) for at, view in enumerate(views)])
        while not match.over:  # The match itself takes its moves from these.
            (seat,) = match.environment.asked
            facts = match.environment.view(seat).facts
            match.apply({seat: decisions[[view.facts for view in views].index(facts)]})
        if match.faults:
            return None
        policies = [decision.probabilities for decision in decisions]
        shares = [[policy[move] for move in range(len(policy))] for policy in policies]
        details = {
            "question": question.text,
            "candidates": candidates,
            "right": _right(question, candidates),
            "generator": shares[:2],
            "judge": [*zip(*shares[2:], strict=True)],
        }
        return {**self.observe(match.environment.position, match), "details": details}

    async def _read(self, match: Match, view: View, branch: int) -> Decision | None:
        player = match.players[view.seat]
        decision = await player.decide(view, *match.aside(branch, view))
        if not isinstance(decision, Decision):
            match.faults[view.seat] = decision.reason
            return None
        return Decision(
            decision.move, decision.source, decision.probabilities or player.policy(view), decision.legal_mass
        )
