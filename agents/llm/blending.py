"""Write a reply whose every token is auctioned among bidders, each of which prompts the same model in its own way."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import torch

from arena.agents.llm.messages import Request
from arena.agents.llm.prefix_tree import Tokens
from arena.agents.llm.sampling import sample
from arena.games.luck import Luck
from arena.games.readings import Blend
from arena.solvers.mechanisms import token_auction


def auctioned(
    model: Any, request: Request, prompts: Sequence[Tokens], limit: int, ends: Collection[int]
) -> tuple[list[int], list[float]]:
    """The tokens of the reply, and the numbers of the request's `Blend`. `prompts` are the bidders'."""
    blend = request.reading
    assert isinstance(blend, Blend)
    luck = Luck(request.seed)
    bids = np.array(blend.bids, float)
    rows, caches = list(prompts), [None] * len(prompts)
    written: list[int] = []
    figures = []
    while len(written) < limit and not (written and written[-1] in ends):
        outputs = [
            model(torch.tensor([row], device=model.device), cache=cache, use_cache=True, logits_to_keep=1)
            for row, cache in zip(rows, caches, strict=True)
        ]
        logits = torch.stack([output.logits[0, -1] for output in outputs]).cpu().double()
        distributions = (logits / max(request.settings.temperature, 1e-6)).softmax(dim=-1).numpy()
        paid = token_auction.payments(distributions, bids) if blend.linear else np.zeros(len(bids))
        figures.append([*token_auction.gains(distributions, bids, blend.linear), *paid])
        blended = token_auction.blended(distributions, bids, blend.linear)
        written.append(sample(torch.tensor(blended).log(), 1, luck))
        rows, caches = [(written[-1],)] * len(rows), [output.cache for output in outputs]
    return written, np.mean(figures, axis=0).tolist()
