"""What must be known of a model before it is loaded: its tokens and its layers."""

from typing import Any

from arena.agents.llm.embedded import checked_source
from arena.agents.llm.hosted import usual_tokenizer
from arena.agents.llm.settings import EMBEDDED
from arena.tasks.attribute.prompts import Cutter


def _pretrained(model: str, auto_class: str) -> Any:
    """The tokenizer or the configuration of an embedded model, loaded without its weights."""
    source = checked_source(model)
    import transformers

    from arena.agents.llm.loading import base_of, loading

    with loading(source):
        return getattr(transformers, auto_class).from_pretrained(base_of(source), trust_remote_code=False)


def token_cutter(model: str) -> Cutter:
    """A cutter into the model's tokens. A hosted model's own tokenizer can't be had, so OpenAI's cl100k stands in."""
    if not model.startswith(EMBEDDED):
        encoding = usual_tokenizer()
        return lambda text: encoding.decode_with_offsets(encoding.encode(text, disallowed_special=()))[1]
    tokenizer = _pretrained(model, "AutoTokenizer")
    return lambda text: [
        start for start, _ in tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    ]


def sublayer_names(model: str) -> list[str]:
    layers = _pretrained(model, "AutoConfig").get_text_config().num_hidden_layers
    return [f"{kind} {layer}" for layer in range(layers) for kind in ("attention", "feed-forward")]
