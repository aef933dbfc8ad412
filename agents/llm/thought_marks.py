"""The marks between which an embedded model writes its thought, and how a prompt is made to end in or after one."""

import re
from dataclasses import dataclass

from arena.games.thoughts import split_thinking


@dataclass(frozen=True)
class ThoughtMarks:
    """The marks with which one family of models writes a thought."""

    opening: str
    closing: str
    inside: str = ""  # What follows the opening.
    padding: str = ""  # What comes before the closing.
    after: str = ""  # What leads from the closing to the reply.

    def opened_in(self, prompt: str) -> bool:
        """Whether the prompt ends in a thought that has just begun."""
        return prompt.rstrip().endswith(self.opening)

    def first_words(self, ending: str) -> str:
        """What the ending of a prompt has put into a thought that it leaves open."""
        _, opening, words = ending.rpartition(self.opening)
        return words.lstrip() if opening and self.closing not in words else ""

    def closed_in(self, prompt: str) -> bool:
        """Whether the prompt ends after a thought."""
        return prompt.rstrip().endswith((self.closing, (self.closing + self.after).rstrip()))

    def opened(self, prompt: str) -> str:
        """The prompt, ending in a thought that has just begun. An empty thought at its end gives way to that."""
        if self.opened_in(prompt):
            return prompt
        empty = rf"(?:{re.escape(self.opening)}\s*)?{re.escape(self.closing)}\s*\Z"
        return re.sub(empty, "", prompt) + self.opening + self.inside

    def closed(self, prompt: str) -> str:
        """The prompt, ending after an empty thought."""
        return prompt if self.closed_in(prompt) else self.opened(prompt) + self.padding + self.closing + self.after


def _tags(name: str) -> ThoughtMarks:
    return ThoughtMarks(f"<{name}>", f"</{name}>", "\n", "\n", "\n\n")


THINK = _tags("think")
# gpt-oss writes every message in a channel, so even a reply without a thought needs one to be named.
_FINAL_CHANNEL = "<|start|>assistant<|channel|>final<|message|>"
CHANNELS = ThoughtMarks("<|channel|>analysis<|message|>", "<|end|>", after=_FINAL_CHANNEL)
_OTHERS = (
    CHANNELS,
    ThoughtMarks("<|channel>thought", "<channel|>", inside="\n"),
    ThoughtMarks("[THINK]", "[/THINK]"),
    ThoughtMarks("◁think▷", "◁/think▷"),
    ThoughtMarks("<|START_THINKING|>", "<|END_THINKING|>"),
    ThoughtMarks("<|begin_of_thought|>", "<|end_of_thought|>", "\n\n", after="\n\n"),
)


def marks_in(text: str) -> list[ThoughtMarks]:
    """The kinds of thought that a text mentions, such as a chat template or a list of tokens, in the text's order."""
    tags = map(_tags, dict.fromkeys(re.findall(r"</?([\w:]+)>", text)))
    positions = {}
    for marks in (*tags, *_OTHERS):
        # The closing of a channel is also the end of a turn in models that don't think.
        signs = [marks.opening] if marks == CHANNELS else [marks.opening, marks.closing]
        is_thought = marks in _OTHERS or split_thinking(f"{marks.opening}a{marks.closing}b") == ("a", "b")
        if is_thought and any(sign in text for sign in signs):
            positions[marks] = min(text.index(sign) for sign in signs if sign in text)
    return sorted(positions, key=positions.__getitem__)
