"""From a model's probabilities for the legal moves to the move that is drawn."""

import dataclasses
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from arena.agents.llm.logprobs import Scores, merged, reasons_first
from arena.agents.llm.messages import Reply, Request, UnscorableError
from arena.agents.player import Decision
from arena.games.luck import Luck

_RESOLVING = 12  # The most further calls to tell apart options that share a token.
_NEGLIGIBLE, _TOO_AMBIGUOUS = 0.005, 0.15  # Shares of probability that is still on such tokens.


async def drawn(
    moves: Sequence[Any], request: Request, reply: Reply, call: Callable[[Request], Awaitable[Reply]], luck: Luck
) -> Decision:
    readings = [Scores(reply.probabilities or (), *reply.unseen)]
    # Options that begin with the same token are told apart once a reply goes on from that token.
    is_conditional = reply.follows_thought or reasons_first(reply.text)
    for _ in range(0 if is_conditional else _RESOLVING):
        if merged(readings).ambiguous > _NEGLIGIBLE:
            more = await call(dataclasses.replace(request, purpose="resolve", is_last_try=None))
            if more.probabilities and any(more.probabilities) and not more.follows_thought:
                readings.append(Scores(more.probabilities, *more.unseen))
    direct = request.purpose != "retry" and not is_conditional
    decision = _decision(moves, merged(readings), request.settings.temperature, direct, luck)
    return dataclasses.replace(decision, follows_thought=reply.follows_thought)


def _decision(moves: Sequence[Any], scores: Scores, temperature: float, direct: bool, luck: Luck) -> Decision:
    known = scores.probabilities
    if scores.ambiguous > _TOO_AMBIGUOUS * sum(known):
        raise UnscorableError(
            "decide=score can't tell these moves apart, because they begin with the same token; "
            "use game.labels=neutral or llm.decide=generate"
        )
    guessed = [each or scores.ambiguous / known.count(0) for each in known]
    shares = least = tempered(guessed, temperature)
    if scores.ambiguous or scores.unlisted:
        # A move's share is least if all that is unseen falls on the others.
        raised = [each + scores.ambiguous + scores.unlisted * (not each) for each in known]
        least = [tempered([*raised[:at], each, *raised[at + 1 :]], temperature)[at] for at, each in enumerate(known)]
    by_move = [dict(zip(moves, each, strict=True)) for each in (shares, [direct * each for each in least])]
    return Decision(luck.choice(moves, shares), "model", by_move[0], sum(guessed), by_move[1])


def tempered(probabilities: Sequence[float], temperature: float) -> list[float]:
    """A distribution in proportion to p^(1/T). At 0 the likeliest options share it equally."""
    top = max(probabilities)
    weights = [(each / top) ** (1 / temperature) if temperature else float(each == top) for each in probabilities]
    total = sum(weights)
    return [weight / total for weight in weights]
