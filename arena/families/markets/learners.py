"""Build the players that learn: those that are to be trained, and Q-learners that an earlier run trained."""

import itertools
import json
import zlib

from arena.agents.pricing.bandit import Bandit
from arena.agents.pricing.learning_firm import Learning
from arena.agents.pricing.q_learning import QLearning
from arena.agents.pricing.strategy import Strategy
from arena.common.errors import InputError, validated
from arena.config.files import Sources
from arena.config.layers import Config
from arena.formats.text import read_text
from arena.games.luck import address
from arena.plugins.entrant import Entrant
from arena.record import exports
from arena.record.folder import RunFolder

_SAVED = 10_000  # The most trials that are loaded.
_OF_A_BANDIT = ("points", "margin", "periods", "max_mb")


def learner(name: str, run: str | None, settings: Config, config: Config, sources: Sources) -> Entrant:
    learning = validated(Learning, {**config["learning"], **settings}, "learning.")
    if run is None:
        identity = {
            f"learning.{key}": value for key, value in learning.model_dump(mode="json", exclude_defaults=True).items()
        }
        return Entrant(name, QLearning(learning, []), {"player": QLearning.name, **identity})
    saved = _learners(run, sources)
    return Entrant(name, QLearning(learning, saved), {"player": QLearning.name, "strategies": f"{address(saved):016x}"})


def bandit(name: str, run: str | None, settings: Config, config: Config, sources: Sources) -> Entrant:
    if run is not None:
        raise InputError(f"{Bandit.name} never stops learning, so none is saved; leave out :{run}")
    if unused := settings.keys() - {*_OF_A_BANDIT}:
        raise InputError(f"{Bandit.name} has no setting {min(unused)}; it takes {', '.join(_OF_A_BANDIT)}")
    learning = validated(Learning, {**config["learning"], **settings}, "learning.")
    identity = {f"learning.{key}": getattr(learning, key) for key in _OF_A_BANDIT}
    return Entrant(name, Bandit(learning), {"player": Bandit.name, **identity})


def _learners(argument: str, sources: Sources) -> list[list[Strategy | None]]:
    """The trained firms of a run, or of its exported matches, by trial and seat."""
    path = sources.locate(argument)
    try:
        if path.is_dir():
            with RunFolder.existing(path).reading() as record:
                rows = list(
                    itertools.islice(filter(lambda row: row["learning"], exports.rows(record, "matches")), _SAVED)
                )
        else:
            rows = [json.loads(line) for line in read_text(path, 2**30).splitlines() if line.strip()]
        rows = [row for row in rows if row.get("learning")][:_SAVED]
        if len({json.dumps([row["condition"], row["players"]]) for row in rows}) > 1:
            raise InputError(
                f"{argument} holds several conditions or pairings; export its matches, and keep the lines of one"
            )
        saved = [[stored and Strategy.loaded(stored) for stored in row["learning"]["strategies"]] for row in rows]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
        raise InputError(f"{argument} is neither a run nor its matches as JSON Lines ({error})") from None
    if not any(map(any, saved)):
        raise InputError(f"{argument} holds no trained q_learning firm")
    return saved
