"""Draw an embedded model's next token."""

import torch

from arena.games.luck import Luck


def sample(logits: torch.Tensor, temperature: float, luck: Luck) -> int:
    """A token from the whole distribution at a temperature. No top_p, top_k or min_p cuts off its tail."""
    if temperature == 0:
        return int(logits.argmax())
    cumulative = (logits.double() / temperature).softmax(dim=-1).cumsum(dim=-1)
    return int(torch.searchsorted(cumulative, luck.random() * cumulative[-1]))
