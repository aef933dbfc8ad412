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
    """A model's sublayers in order, with attention at the even places."""
    parts: list[Any] = []
    for module in text_part(model).modules():
        children = dict(module.named_children())
        pair = [next((children[name] for name in names if name in children), None) for names in _NAMES]
        if None not in pair:
            parts += pair
    if len(parts) != 2 * model.config.get_text_config().num_hidden_layers:
        layers = f"the layers of {type(model).__name__}"
        raise InputError(f"{layers} don't each have an attention and a feed-forward part; use another model")
    return parts


def _silenced(module: torch.nn.Module, inputs: Any, output: Any) -> Any:
    return (torch.zeros_like(output[0]), *output[1:]) if isinstance(output, tuple) else torch.zeros_like(output)


@contextlib.contextmanager
def skipping(model: Any, skipped: Sequence[int]) -> Iterator[None]:
    """A context in which the sublayers with these indices add nothing."""
    with contextlib.ExitStack() as stack:
        modules = sublayers(model) if skipped else []
        for index in skipped:
            stack.enter_context(modules[index].register_forward_hook(_silenced))
        yield
