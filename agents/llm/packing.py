"""Score several continuations of one prompt in a single pass."""

from collections.abc import Sequence
from typing import Any

import torch

from arena.agents.llm.prefix_tree import Tokens, additive_mask


def packed_scores(model: Any, options: Sequence[tuple[Tokens, int]]) -> torch.Tensor:
    """The log-probability of each sequence's tokens from the given index on, up to which all are alike.

    They follow the prompt in one row, under a mask that hides each from the others. One alone needs no such mask.
    """
    prompt, start = options[0]
    row, positions = [*prompt[:start]], [*range(start)]
    owners = [-1] * start  # The option to which each token of the row belongs. The prompt is everyone's.
    steps: list[tuple[int, int, int]] = []  # For each token to score: its option, the column before it, and itself.
    for number, (tokens, _) in enumerate(options):
        ending = tokens[start:]
        columns = [start - 1, *range(len(row), len(row) + len(ending) - 1)]
        steps += [(number, column, token) for column, token in zip(columns, ending, strict=False)]
        row += ending[:-1]
        positions += range(start, len(tokens) - 1)
        owners += [number] * len(ending[:-1])
    inputs = {"input_ids": torch.tensor([row], device=model.device)}
    if len(options) > 1:
        owner = torch.tensor(owners)
        inputs["attention_mask"] = additive_mask(((owner[:, None] == owner) | (owner < 0)).tril(), model)
        inputs["position_ids"] = torch.tensor([positions], device=model.device)
    logits = model(**inputs, use_cache=False, logits_to_keep=len(row) - start + 1).logits[0, start - 1 - len(row) :]
    numbers, sources, targets = torch.tensor(steps, dtype=torch.long, device=model.device).reshape(-1, 3).T
    logs: torch.Tensor = logits.float().log_softmax(dim=-1)[sources - start + 1, targets]
    return logs.new_zeros(len(options)).index_add(0, numbers, logs)
