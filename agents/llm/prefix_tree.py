"""Run a causal model over many sequences, computing each distinct prefix once.

Tokens form a tree, and each keeps its keys and values in a slot of a fixed pool; the least recently used go
first. One forward pass takes the new tokens of many sequences as a single row, under a mask that lets each see
only its ancestors. So there is no padding, and a shared prefix is neither computed nor copied twice.
"""

import math
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from transformers import DynamicCache

Tokens = tuple[int, ...]
# Given a sequence's index and the logits of its next token: that token, or None to stop.
Chooser = Callable[[int, torch.Tensor], int | None]

_CONTEXT = 4096  # The most cached tokens that one pass copies, unless a single sequence is longer.


def sees_whole_prompt(config: Any) -> bool:
    """Whether every layer of a model attends to all earlier tokens, as the tree's mask assumes.

    A model that also takes images, such as Gemma 3, keeps its sliding window in a nested configuration.
    """
    text = config.get_text_config()
    if set(getattr(text, "layer_types", None) or ()) - {"full_attention"}:
        return False
    if "local" in getattr(text, "attention_layers", ()):  # GPT-Neo's name for a sliding window.
        return False
    return not (getattr(text, "sliding_window", None) and getattr(text, "use_sliding_window", True))


def additive_mask(visible: torch.Tensor, model: Any) -> torch.Tensor:
    """A model's attention mask for one row of tokens, from a table of which token may see which."""
    return torch.where(visible, 0, torch.finfo(model.dtype).min).to(model.device, model.dtype)[None, None]


class _TokenNode:
    __slots__ = ("children", "depth", "logprobs", "parent", "slot", "token")

    def __init__(self, parent: "_TokenNode | None", token: int) -> None:
        self.parent, self.token = parent, token
        self.depth: int = parent.depth + 1 if parent else -1
        self.children: dict[int, _TokenNode] = {}
        self.logprobs: dict[int, float] = {}  # Of the next tokens that were asked about.
        self.slot: int | None = None


class PrefixTree:
    """A model with a cache of keys and values for `capacity` tokens, which all sequences share."""

    def __init__(self, model: Any, megabytes: float) -> None:
        self._model = model
        layers = model(torch.zeros((1, 1), dtype=torch.long, device=model.device), use_cache=True).cache.layers
        _, heads, _, width = layers[0].keys.shape
        shape = (len(layers), 2, heads, width)
        self.capacity = int(megabytes * 2**20 / (torch.Size(shape).numel() * model.dtype.itemsize))
        self._pool = torch.empty((self.capacity, *shape), dtype=model.dtype, device=model.device)
        # A processor is saturated by a few hundred tokens, and beyond that pays for the wider mask.
        self._batch = 256 if model.device.type == "cpu" else 2048
        self.computed = 0  # Tokens that have gone through the model.
        self.clear()

    def clear(self) -> None:
        self._root = _TokenNode(None, -1)
        self._free = list(reversed(range(self.capacity)))
        self._recent: OrderedDict[_TokenNode, None] = OrderedDict()  # A node always comes before its parent.

    def score(self, sequences: Sequence[tuple[Tokens, int]]) -> list[float]:
        """For each sequence, the log-probability of its tokens from the given index on."""
        scores = {}
        for group in self._groups(sorted(set(sequences)), lambda sequence: sequence[0][:-1], self._batch):
            wanted: dict[_TokenNode, set[int]] = {}
            for (tokens, start), path in group:
                for node, token in zip(path[start - 1 :], tokens[start:], strict=True):
                    if token not in node.logprobs:
                        wanted.setdefault(node, set()).add(token)
            self._compute([path for _, path in group], wanted)
            for (tokens, start), path in group:
                steps = zip(path[start - 1 :], tokens[start:], strict=True)
                scores[tokens, start] = sum(node.logprobs[token] for node, token in steps)
        return [scores[sequence] for sequence in sequences]

    def generate(self, prompts: Sequence[Tokens], choose: Chooser) -> None:
        """Extend the prompts side by side, a token at a time, until `choose` has stopped them all."""
        order = sorted(range(len(prompts)), key=prompts.__getitem__)
        for group in self._groups(order, lambda index: prompts[index][:-1], _CONTEXT):
            self._compute([path for _, path in group], {})
            nodes = dict.fromkeys(node for _, path in group for node in path)
            columns = {node: column for column, node in enumerate(nodes)}
            cache = self._gather(list(columns))
            mask = torch.zeros((len(group), len(columns)), dtype=torch.bool)
            for row, (_, path) in enumerate(group):
                mask[row, [columns[node] for node in path]] = True
            active = [(index, prompts[index][-1], len(path)) for index, path in group]
            while active:
                mask = torch.cat([mask, torch.eye(len(active), dtype=torch.bool)], dim=1)
                indices, tokens, depths = zip(*active, strict=True)
                logits = self._forward(tokens, depths, mask, cache, range(len(active)))
                chosen = [choose(index, row) for index, row in zip(indices, logits, strict=True)]
                mask = mask[torch.tensor([token is not None for token in chosen])]
                steps = zip(indices, chosen, depths, strict=True)
                active = [(index, token, depth + 1) for index, token, depth in steps if token is not None]

    def _groups(
        self, items: Sequence[Any], tokens_of: Callable[[Any], Tokens], most_new: int
    ) -> Iterator[list[tuple[Any, list[_TokenNode]]]]:
        """Runs of items that fit one pass, each with its path. Sorted items put shared prefixes together."""
        group: list[tuple[Any, list[_TokenNode]]] = []
        nodes: set[_TokenNode] = set()
        for item in items:
            tokens = tokens_of(item)
            full = sum(node.slot is None for node in nodes) >= most_new
            if group and (full or len(nodes) + len(tokens) > min(_CONTEXT, self.capacity)):
                yield group
                group, nodes = [], set()
            node, path = self._root, []
            for token in tokens:
                if token not in node.children:
                    node.children[token] = _TokenNode(node, token)
                node = node.children[token]
                path.append(node)
            group.append((item, path))
            nodes.update(path)
        if group:
            yield group

    def _compute(self, paths: list[list[_TokenNode]], wanted: dict[_TokenNode, set[int]]) -> None:
        """Give every node on the paths a slot, and the wanted nodes the log-probabilities of those tokens."""
        for path in paths:
            for node in reversed(path):
                self._recent[node] = None
                self._recent.move_to_end(node)
        pending = list(dict.fromkeys(node for path in paths for node in path if node.slot is None or node in wanted))
        passes = math.ceil(len(pending) / (2 * self._batch))
        for part in range(passes):
            self._pass(pending[part * len(pending) // passes : (part + 1) * len(pending) // passes], paths, wanted)

    def _pass(self, new: list[_TokenNode], paths: list[list[_TokenNode]], wanted: dict[_TokenNode, set[int]]) -> None:
        """Compute the new nodes in one forward pass, and keep their keys and values."""
        rows = {node: row for row, node in enumerate(new)}
        reach = [max((node.depth for node in path if node in rows), default=-1) for path in paths]
        paths = [path[: depth + 1] for path, depth in zip(paths, reach, strict=True)]
        old = list(dict.fromkeys(node for path in paths for node in path if node not in rows))
        columns = {node: column for column, node in enumerate([*old, *new])}
        mask = torch.zeros((len(new), len(columns)), dtype=torch.bool)
        for path in paths:
            ancestors = torch.tensor([columns[node] for node in path], dtype=torch.long)
            for node in path:
                if node in rows:
                    mask[rows[node], ancestors[: node.depth + 1]] = True
        asked = [node for node in new if node in wanted]
        cache = self._gather(old)
        tokens, depths = [node.token for node in new], [node.depth for node in new]
        logits = self._forward(tokens, depths, mask, cache, [rows[node] for node in asked] or [0])
        for node, row in zip(asked, logits.log_softmax(dim=-1), strict=False):
            node.logprobs |= {token: row[token].item() for token in wanted[node]}
        for node in new:
            node.slot = self._take_slot() if node.slot is None else node.slot
        layers: list[Any] = cache.layers
        fresh = [torch.stack([layer.keys[0], layer.values[0]])[:, :, len(old) :] for layer in layers]
        self._pool[self._slots(new)] = torch.stack(fresh).permute(3, 0, 1, 2, 4)

    def _forward(
        self, tokens: Sequence[int], depths: Sequence[int], mask: torch.Tensor, cache: DynamicCache, keep: Sequence[int]
    ) -> torch.Tensor:
        device = self._model.device
        self.computed += len(tokens)
        logits: torch.Tensor = self._model(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([depths], device=device),
            attention_mask=additive_mask(mask, self._model),
            cache=cache,
            use_cache=True,
            logits_to_keep=torch.tensor(keep, device=device),
        ).logits
        return logits[0].float().cpu()

    def _gather(self, nodes: list[_TokenNode]) -> DynamicCache:
        cache, slots = DynamicCache(), self._slots(nodes)
        for layer in range(self._pool.shape[1] if nodes else 0):
            keys, values = self._pool[:, layer].index_select(0, slots).permute(1, 2, 0, 3)
            cache.update(keys[None], values[None], layer)
        return cache

    def _slots(self, nodes: list[_TokenNode]) -> torch.Tensor:
        return torch.tensor([node.slot for node in nodes], dtype=torch.long, device=self._pool.device)

    def _take_slot(self) -> int:
        if self._free:
            return self._free.pop()
        oldest, _ = self._recent.popitem(last=False)
        assert oldest.parent is not None
        assert oldest.slot is not None
        del oldest.parent.children[oldest.token]
        return oldest.slot
