"""Hide the names of models and of their makers, by which a text could give its author away."""

import functools
import re

MASK = "[name]"
_MODELS = (
    "chat ?gpt|gpt|claude|gemini|gemma|bard|grok|llama|mistral|mixtral|qwen|deepseek|smol ?lm|copilot|kimi|ernie|olmo"
    "|nemotron|granite(?=[- ]?\\d)|phi(?=[- ]?\\d)|glm|command[- ][ra]\\b"
)
_EDITION = (
    r"(?:[- .:]?(?:v?\d+[a-z]?|opus|sonnet|haiku|mini|nano|pro|flash|turbo|ultra|instruct|chat|large|small)(?![a-z]))*"
)
_MAKERS = (
    "open ?ai|anthropic|google(?: deepmind)?|deepmind|x\\.?ai|meta(?: ai| platforms)?(?!-)|mistral ai"
    "|alibaba(?: cloud)?|hugging ?face|microsoft|moonshot(?: ai)?|cohere|baidu|nvidia|ibm|zhipu"
)
_SHORTEST = 3  # A player's name that is shorter is too likely to be a word.


@functools.lru_cache(maxsize=256)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    given = "".join(f"{re.escape(name)}|" for name in sorted(names, key=len, reverse=True) if len(name) >= _SHORTEST)
    return re.compile(rf"(?<![a-z\d])(?:{given}{_MAKERS}|(?:{_MODELS}){_EDITION})(?![a-z])", re.I)


def masked(text: str, names: tuple[str, ...] = ()) -> str:
    """The text with a mask in place of these names, and of those of well-known models and makers."""
    return _pattern(names).sub(MASK, text)
