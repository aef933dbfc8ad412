"""The models that a game's rules consult, as entrants of a condition."""

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED, EmbeddingSettings
from arena.common.errors import InputError
from arena.config.files import Sources
from arena.config.layers import Config
from arena.games.readings import Assistant
from arena.plugins.entrant import Entrant
from arena.plugins.players import build_entrant


def engaged(role: str, wanted: Assistant, config: Config, sources: Sources) -> Entrant:
    """The model for a role, under the settings that the role needs."""
    limit = config["assistant_tokens"]
    limited = {**config, "llm": {**config["llm"], "max_tokens": config["llm"]["max_tokens"] or limit}}
    entrant = build_entrant(wanted.model, limited, sources)
    if not str(entrant.identity.get("model")).startswith(EMBEDDED):  # Its limit has to hold its thinking too.
        entrant = build_entrant(wanted.model, config, sources)
    player = entrant.player
    if "model" not in entrant.identity or not isinstance(player, ModelPlayer):
        raise InputError(f"game.{role} takes a model, but {entrant.name} is not one; name one with its provider")
    if wanted.gives == "probabilities" and not player.model.startswith(EMBEDDED):
        raise InputError(
            f"the {role} must give the probability of any token, which {player.model} can't; name a model that begins "
            "with hf/"
        )
    player = player.under(decide="generate", json_schema=False)
    if wanted.gives == "embeddings":
        player.settings = EmbeddingSettings(**player.settings.model_dump())
        return Entrant(entrant.name, player, {"model": entrant.identity["model"]})
    return Entrant(entrant.name, player, entrant.identity)
