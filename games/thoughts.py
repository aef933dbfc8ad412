"""Tell a model's private thinking from what it says, where both come in one text."""

import re

_NAMES = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|scratchpad|analysis|inner_monologue)"
_OPENING = rf"<{_NAMES}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought"
_CLOSING = rf"</{_NAMES}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
_MARK = re.compile(rf"(?P<opening>{_OPENING})|{_CLOSING}", re.I)
# The channels of gpt-oss, with their special tokens or as they read once a server has dropped those.
_ANALYSIS = re.compile(r"\s*(?:(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>|analysis(?=[A-Za-z]))")
_FINAL = re.compile(r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final.{0,40}?<\|message\|>|assistantfinal")
_LAST_TOKEN = re.compile(r"<\|(?:return|end)\|>\s*$")


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking in a text, and the rest. A text without any comes back as it is.

    A thought that is never closed runs to the end. One that is closed but never opened began with the text, since many
    chat templates open it themselves.
    """
    analysis, finals = _ANALYSIS.match(text), [*_FINAL.finditer(text)]
    if analysis or finals:
        start, end = finals[-1].span() if finals else (len(text), len(text))
        return text[analysis.end() if analysis else 0 : start].strip(), _LAST_TOKEN.sub("", text[end:]).strip()
    thoughts, said, is_open, position = list[str](), list[str](), False, 0
    for mark in _MARK.finditer(text):
        piece, position = text[position : mark.start()], mark.end()
        if is_open:
            thoughts.append(piece)
        elif mark["opening"]:
            said.append(piece)
        else:
            thoughts, said = [*thoughts, *said, piece], []
        is_open = bool(mark["opening"])
    if not position:
        return "", text
    (thoughts if is_open else said).append(text[position:])
    return "\n\n".join(filter(None, map(str.strip, thoughts))), "".join(said).strip()


def begins_in_thought(text: str) -> bool:
    """Whether a text closes a thought that it never opened."""
    first = _MARK.search(text)
    return bool(first and not first["opening"])
