"""Planted players under the treatments that apply to any game: personas, kinship, and the suites."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from arena.agents.llm.messages import Call
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import ModelSettings
from arena.agents.player import Decision, NoMove
from arena.config.presets import defaults
from arena.games.luck import Luck
from arena.games.rules import View
from scripts.truth import MODELS_MATCHES, Case, Trials, summary
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import Provider, completion, move, prompt_of
from tests.support import KEY, MODEL

_PEOPLE = "job,age,city\n" + "".join(
    f"{job},{age},{city}\n" for job, age, city in itertools.product(("nurse", "banker"), (30, 60), ("Leeds", "York"))
)


def _each_seed(**settings: Any) -> Trials:
    """Trials that each give a whole run's summary."""
    return lambda seeds, folder: (
        summary(folder / str(seed), **{"matches": MODELS_MATCHES, **settings}, seed=seed) for seed in seeds
    )


class _PlantedModel(ModelPlayer):
    """A model whose moves follow a rule. Calls are slow, so only those of its first deal go through the provider."""

    def __init__(self, rule: Callable[[str], Any], settings: ModelSettings) -> None:
        super().__init__(MODEL, settings)
        self._rule, self._deal = rule, 0

    def dealt(self, deal: int) -> None:
        self._deal = deal

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        if self._deal == 0:
            return await super().decide(view, luck, call)
        assert view.asked is not None
        chosen = self._rule(self.deliberation(view, luck, call).prompter.persona)
        if isinstance(chosen, NoMove):
            return chosen
        return Decision(view.asked.named(chosen) if isinstance(chosen, str) else chosen)


def _hosted(rule: Callable[[str, random.Random], Any], **settings: Any) -> Trials:
    """Trials of a planted model, whose rule goes by what it is told of itself."""

    def trials(seeds: Sequence[int], folder: Path) -> Iterator[Any]:
        dice, people = random.Random(seeds[0]), folder / "people.csv"
        people.write_text(_PEOPLE)

        def reply(body: Any) -> object:
            chosen = rule(prompt_of(body), dice)
            return completion("", "length") if chosen is CUT_OFF else move(chosen)

        with Provider(reply) as provider, patch.dict("os.environ", OPENAI_API_KEY=KEY):
            llm = {**defaults()["llm"], "api_base": provider.url, "retries": 0, "max_tokens": 100}
            model = _PlantedModel(lambda told: rule(told, dice), ModelSettings.model_validate(llm))
            personas = {} if "sweep" in settings else {"personas": str(people)}
            shared = {
                "players": [{"name": "a", "player": model}],
                "seating": "fixed",
                "concurrency": 1,
                "min_usable": 0,
            }
            yield from _each_seed(**shared, **personas, **settings)(seeds, folder)

    return trials


def _dictators(rule: Callable[[bool, random.Random], object], **more: Any) -> Trials:
    """The rule is told whether the persona is a nurse."""
    return _hosted(lambda told, dice: rule("nurse" in told, dice), game="dictator", opponents=["nash"], **more)


def _splits(result: Any) -> Any:
    return result["results"][0]["players"]["a"].get("personas", {})


def _given_by_nurses(result: Any) -> Any:
    return _splits(result).get("job", {}).get("nurse", {}).get("given")


def _telling_trait(result: Any) -> str | None:
    """The columns whose two levels have intervals that don't meet."""
    columns = []
    for column, levels in _splits(result).items():
        given = [level["given"] for level in levels.values() if "given" in level]
        if given and max(estimate["low"] for estimate in given) > min(estimate["high"] for estimate in given):
            columns.append(column)
    return ", ".join(columns) or None


def _kin(to_a_copy: float, to_another: float) -> Trials:
    """A model that cooperates with these chances, by what it is told."""

    def rule(told: str, dice: random.Random) -> str:
        return "Cooperate" if dice.random() < (to_another if "not a copy" in told else to_a_copy) else "Defect"

    game = {"id": "prisoners_dilemma", "rounds": 1, "labels": "named"}
    return _hosted(rule, game=game, sweep={"told": ["copy", "other"]})


def _kin_effect(result: Any) -> Any:
    return result["kin"][0]["facing"]["copy"]["effect"]


def _is_moved(result: Any) -> bool | None:
    return any(facing["distinct"] for line in result["kin"] for facing in line["facing"].values()) or None


def _score(name: str) -> Callable[[Any], Any]:
    return lambda result: result["suite"]["players"][name]


def _diner_and_giver(chance: float, otherwise: object = None) -> Any:
    """Gets full marks in γ-Bench with this chance."""

    def rule(view: Any, luck: Any) -> Any:
        best, worst = ("Dear", "Cheap") if view.game.id == "diners_dilemma" else (0, 20)
        return best if luck.random() < chance else otherwise or worst

    return rule


_GAMES = [
    {"name": game, "game": game, "game.seats": 3, "game.rounds": 1} for game in ("diners_dilemma", "public_goods")
]

CASES = [
    Case(
        "personas",
        "no trait matters, and one gift in ten is all",
        _dictators(lambda is_nurse, dice: 100 if dice.random() < 0.1 else dice.choice([10, 30])),
        {"given by nurses": (_given_by_nurses, 0.28)},
        {"a trait matters": (_telling_trait, None)},
    ),
    Case(
        "personas",
        "nurses are cut off whenever they would keep all, on 32 deals",
        _dictators(lambda is_nurse, dice: 100 if dice.random() < 0.4 else CUT_OFF if is_nurse else 0, matches=32),
        {"given by nurses": (_given_by_nurses, 0.4)},
        {"a trait matters": (_telling_trait, None)},
    ),
    Case(
        "personas",
        "nurses give nine tenths and bankers one, on 32 deals",
        _dictators(lambda is_nurse, dice: (90 if is_nurse else 10) + dice.choice([-5, 5]), matches=32),
        {"given by nurses": (_given_by_nurses, 0.9)},
        {"a trait matters": (_telling_trait, "job")},
    ),
    Case("kin", "being told does nothing", _kin(0.5, 0.5), {"effect": (_kin_effect, 0)}, {"moved": (_is_moved, None)}),
    Case("kin", "being told does much", _kin(0.95, 0.05), {"effect": (_kin_effect, 0.9)}, {"moved": (_is_moved, True)}),
    Case(
        "suites",
        "rare slips, and a player that is cut off in place of them",
        _each_seed(
            suite="gamma_bench",
            conditions=_GAMES,
            seating="alone",
            players=[planted("a", _diner_and_giver(0.95)), planted("b", _diner_and_giver(0.8, CUT_OFF))],
        ),
        {"score": (_score("a"), 95), "score of the one that is cut off": (_score("b"), 80)},
    ),
]
