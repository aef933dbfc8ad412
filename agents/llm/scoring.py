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
    """The move that is drawn from a scored reply. `call` gets further replies, where options share a token."""
    readings = [Scores(reply.probabilities or (), *reply.unseen)]
    # Options that begin with the same token are told apart once a reply goes on from that token.
    is_conditional = reply.follows_thought or reasons_first(reply.text)
    for _ in range(_RESOLVING):
        if not is_conditional and merged(readings).ambiguous > _NEGLIGIBLE:
            more = await call(dataclasses.replace(request, purpose="resolve", is_last_try=None))
            if more.probabilities and any(more.probabilities) and not more.follows_thought:
                readings.append(Scores(more.probabilities, *more.unseen))
    is_direct = request.purpose != "retry" and not is_conditional
    decision = _decision(moves, merged(readings), request.settings.temperature, is_direct, luck)
    return dataclasses.replace(decision, follows_thought=reply.follows_thought)


def _decision(moves: Sequence[Any], scores: Scores, temperature: float, is_direct: bool, luck: Luck) -> Decision:
    """Draw a move. Only a direct reply, with no thought or retry before it, bounds the model's policy from below."""
    known = scores.probabilities
    if scores.ambiguous > _TOO_AMBIGUOUS * sum(known):
        raise UnscorableError(
            "decide=score can't tell these moves apart, because they begin with the same token; "
            "use game.labels=neutral or llm.decide=generate"
        )
    guessed = [share or scores.ambiguous / known.count(0) for share in known]
    shares, least = tempered(guessed, temperature), [0.0] * len(moves)
    if is_direct:
        # A move's share is least if all that is unseen falls on the others. What is on no legal move is unseen too.
        most = [share + scores.ambiguous + (0 if share else scores.unlisted) for share in known]
        most.append(max(0.0, 1 - sum(known) - scores.ambiguous - scores.unlisted))
        least = [tempered([*most[:i], share, *most[i + 1 :]], temperature)[i] for i, share in enumerate(known)]
    probabilities, bounds = (dict(zip(moves, column, strict=True)) for column in (shares, least))
    return Decision(luck.choice(moves, shares), "model", probabilities, sum(guessed), bounds)


def tempered(probabilities: Sequence[float], temperature: float) -> list[float]:
    """A distribution in proportion to p^(1/T). At 0 the likeliest options share it equally."""
    top = max(probabilities)
    weights = [(p / top) ** (1 / temperature) if temperature else float(p == top) for p in probabilities]
    total = sum(weights)
    return [weight / total for weight in weights]
