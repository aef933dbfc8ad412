"""Which names are aliases or variants of one model."""

import re

_VARIANTS = re.compile(
    r"[-_:@.](?:latest|preview|exp|beta|instruct|chat|it|base|hf|free|online|thinking|instant|versatile|gguf|awq|gptq|[bf]p?f?16|fp8|int[48]"
    r"|q\d\w*|v\d+:\d+|20\d\d-?\d\d-?\d\d|\d\d-(?:20)?\d\d|0(?:\d\d)?|[01]\d[0-3]\d|2[3-9][01]\d)(?=$|[-_:@.])"
)
_VENDOR = re.compile(r"^(?:(?:us|eu|apac|global)\.)?(?:anthropic|meta|mistral|amazon|cohere)\.|^meta-(?=llama)")


def plain_name(model: str) -> str:
    """A model's name without its provider or its folder."""
    return model.rstrip("/").rpartition("/")[2]


def family(model: str) -> str:
    """A key that one model keeps under any provider, date, tag or quantisation. Another size is another model."""
    return re.sub(r"[\W_]+", "", _VARIANTS.sub("", _VENDOR.sub("", plain_name(model).casefold())))
