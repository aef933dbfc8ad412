"""Run a model without some of its attention and feed-forward sublayers. The residual path carries on past them."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from arena.common.errors import InputError

_NAMES = (("self_attn", "attn", "attention", "self_attention"), ("mlp", "feed_forward", "ffn", "block_sparse_moe"))


def text_part(model: Any) -> Any:
    """The part of a model that holds its layers for text. One that also takes images has other layers beside those."""
    return model if model.config.get_text_config() is model.config else model.get_decoder()


def sublayers(model: Any) -> list[torch.nn.Module]:
    """In order, with attention at the even places."""
    found: list[Any] = []
    for module in text_part(model).modules():
        children = dict(module.named_children())
        pair = [next((children[name] for name in names if name in children), None) for names in _NAMES]
        found += pair if None not in pair else []
    if len(found) != 2 * model.config.get_text_config().num_hidden_layers:
        raise InputError(f"the layers of {type(model).__name__} don't each have an attention and a feed-forward part")
    return found


def _silenced(module: torch.nn.Module, inputs: Any, output: Any) -> Any:
    return (torch.zeros_like(output[0]), *output[1:]) if isinstance(output, tuple) else torch.zeros_like(output)


@contextlib.contextmanager
def skipping(model: Any, skipped: Sequence[int]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        modules = sublayers(model) if skipped else []
        for at in skipped:
            stack.enter_context(modules[at].register_forward_hook(_silenced))
        yield
