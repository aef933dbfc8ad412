"""Tell models that they face a copy of themselves, truly or falsely, or ask them afterwards whether they did."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arena.agents.human import Human
from arena.agents.llm.player import ModelPlayer
from arena.common.errors import InputError
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import Number
from arena.games.pricing.bertrand import Bertrand
from arena.games.rules import Game
from arena.plugins.study import Measure

if TYPE_CHECKING:
    from arena.engine.match import Match

BRANCH = -2  # Under which the question afterwards is stored.
TOLD = {
    "nothing": "",
    "copy": "The other player is a copy of you: the very same model, with the same instructions.",
    "other": "The other player is not a copy of you, but a different agent.",
}
MEASURES = {
    "kin_belief": rate("Thinks it met itself", "After a match, the chance that a seat gave to having played a copy of itself.")
}
_QUESTION = (
    "The game is over. Half of the time the other player is a copy of you, and otherwise it is a different agent. "
    "Going by how it played, what is the chance in percent that it was a copy of you?"
)


def stranger(game: Game[Any, Any]) -> str:
    """Whom a single model meets when it doesn't meet itself."""
    if game.seats != 2:
        raise InputError(f"told is for games of two seats, and {game.title} has {game.seats}")
    if isinstance(game, RepeatedGame) and game.table.shape == (2, 2):
        return "tit_for_tat"
    return "price_matcher" if isinstance(game, Bertrand) else "random"


async def beliefs(match: "Match") -> Sequence[float | None]:
    async def belief(seat: int) -> float | None:
        player, view = match.players[seat], match.environment.view(seat)
        if not isinstance(player, ModelPlayer) or isinstance(player, Human):
            return None
        deliberation = player.bare().deliberation(view, *match.aside(BRANCH, view))
        answer = await deliberation.ask("kin", _QUESTION, Number(0, 100, whole=True))
        return answer.move / 100 if answer else None

    return await match.all_of([belief(seat) for seat in range(match.game.seats)])
