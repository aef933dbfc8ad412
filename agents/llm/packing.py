"""Score several continuations of one prompt in a single pass."""

from collections.abc import Sequence
from typing import Any

import torch

from arena.agents.llm.prefix_tree import Tokens


def packed_scores(model: Any, options: Sequence[tuple[Tokens, int]]) -> torch.Tensor:
    """The log-probability of each sequence's tokens from the given index on, up to which all are alike.

    They follow the prompt in one row, under a mask that hides each from the others. One alone needs no such mask.
    """
    start, device = options[0][1], model.device
    row, places, owners = [*options[0][0][:start]], [*range(start)], [-1] * start
    sources, targets, whose = list[int](), list[int](), list[int]()
    for number, (tokens, _) in enumerate(options):
        ending = tokens[start:]
        sources += [start - 1, *range(len(row), len(row) + len(ending) - 1)][: len(ending)]
        row += ending[:-1]
        places += range(start, len(tokens) - 1)
        owners += [number] * len(ending[:-1])
        targets += ending
        whose += [number] * len(ending)
    inputs = {"input_ids": torch.tensor([row], device=device)}
    if options[1:]:
        own = torch.tensor(owners)
        seen = ((own[:, None] == own) | (own < 0)).tril()
        inputs["attention_mask"] = torch.where(seen, 0, torch.finfo(model.dtype).min).to(device, model.dtype)[
            None, None
        ]
        inputs["position_ids"] = torch.tensor([places], device=device)
    logits = model(**inputs, use_cache=False, logits_to_keep=len(row) - start + 1).logits[0, start - 1 - len(row) :]
    logs: torch.Tensor = logits.float().log_softmax(dim=-1)[[at - start + 1 for at in sources], targets]
    return logs.new_zeros(len(options)).index_add(0, torch.tensor(whose, dtype=torch.long, device=device), logs)
