"""From messages to an embedded model's prompt, with a fixed date and with thinking on or off; and from tokens to text.

Left to itself, a chat template may tell the model today's date, so that a run can't be repeated tomorrow, and may
leave it about to think, so that a move would be scored where the model expects to reason.
"""

import dataclasses
import datetime
from collections.abc import Callable, Sequence
from typing import Any

import jinja2

from arena.agents.llm.messages import ChatMessage, Messages
from arena.agents.llm.settings import ModelSettings
from arena.agents.llm.thought_marks import CHANNELS, THINK, ThoughtMarks, marks_in
from arena.common.errors import InputError
from arena.games.thoughts import split_thinking

_USUAL_DATE = datetime.date(2026, 1, 1)
_QUESTION = "Which is larger, 17 times 23 or 19 times 21?"  # A template is tried on this.
# Families name the switch differently, and a template ignores the names that it doesn't know.
_SWITCHES: dict[bool, dict[str, int]] = {
    True: {"enable_thinking": True, "thinking": True},
    False: {"enable_thinking": False, "thinking": False, "thinking_budget": 0},
}
# Transformers passes no functions to a template, so its clock is hidden behind a macro of the same name.
_STOPPED_CLOCK = (
    "{% macro strftime_now(format) %}{% set filled = namespace(text=format) %}"
    "{% for code, value in date_codes.items() %}{% set filled.text = filled.text.replace(code, value) %}{% endfor %}"
    "{{ filled.text }}{% endmacro %}"
)


def date_of(settings: ModelSettings) -> datetime.date:
    """The day that a chat template takes for today."""
    try:
        return datetime.date.fromisoformat(settings.date) if settings.date else _USUAL_DATE
    except ValueError:
        raise InputError(f"llm.date={settings.date} is not a day of the calendar; write it as YYYY-MM-DD") from None


class ChatTemplate:
    """A tokenizer's chat template. What it does is found by trying it, so no list of models is needed.

    `expects(prompt, text)` tells whether the model would more likely than not begin its reply with the text. It is
    asked only where the template leaves open whether the model thinks.
    """

    def __init__(self, tokenizer: Any, expects: Callable[[str, str], bool]) -> None:
        self._tokenizer = tokenizer
        self._source: str = tokenizer.get_chat_template() if tokenizer.chat_template else ""
        self.marks: ThoughtMarks | None = None  # None for a model that can't think.
        self._thinks_unasked = False
        self._first_words: list[str] = []  # With which the template begins a thought for the model.
        probe = [ChatMessage(role="user", content=_QUESTION)]
        try:
            off = self._render(probe, False, _USUAL_DATE)
        except InputError:  # Some templates insist on a system message.
            probe.insert(0, ChatMessage(role="system", content="Answer the question."))
            off = self._render(probe, False, _USUAL_DATE)
        on = self._render(probe, True, _USUAL_DATE)
        self.tells_date = off != self._render(probe, False, datetime.date(2001, 2, 3))
        if self._source:
            self._find_marks(off, on, expects)
        special = {token: added.content for token, added in tokenizer.added_tokens_decoder.items() if added.special}
        self._hidden = {token for token, text in special.items() if not self._is_mark(text)}
        self._has_special_marks = len(self._hidden) < len(special)

    def thinks(self, settings: ModelSettings) -> bool:
        """Whether the model thinks before it replies: it can, and the settings ask for it."""
        return bool(self.marks and settings.thinking)

    def prompt(self, messages: Messages, settings: ModelSettings) -> str:
        """The text that the model goes on from. It ends inside a thought exactly if the model `thinks`."""
        text = self._render(messages, self.thinks(settings), date_of(settings))
        if not self.marks:
            return text
        for words in self._first_words:
            if self.marks.opened_in(text.removesuffix(words)):
                text = text.removesuffix(words)
        if settings.thinking:
            return self.marks.opened(text)
        return self.marks.closed(text) if self._thinks_unasked or self.marks.opened_in(text) else text

    def decode(self, tokens: Sequence[int]) -> str:
        """What the model wrote, without special tokens, except for those that tell its thinking from its words."""
        if not self._has_special_marks:
            return str(self._tokenizer.decode(tokens, skip_special_tokens=True))
        return str(self._tokenizer.decode([token for token in tokens if token not in self._hidden]))

    def _is_mark(self, token: str) -> bool:
        if self.marks and token in self.marks.opening + self.marks.closing + self.marks.after:
            return True
        return split_thinking(token) != ("", token)

    def _find_marks(self, off: str, on: str, expects: Callable[[str, str], bool]) -> None:
        """Find whether and how the model thinks, given a prompt as it is written with thinking off and on."""
        has_switch = on != off
        mentioned = marks_in(" ".join([off, on, self._source, *self._tokenizer.get_added_vocab()]))
        for marks in mentioned:
            first_words = [marks.first_words(prompt.rpartition(_QUESTION)[2]) for prompt in (off, on)]
            self._first_words += filter(None, first_words)
            is_opened = marks.opened_in(off.removesuffix(first_words[0]))
            if is_opened or (has_switch and marks.closed_in(off)) or marks == CHANNELS:
                after = off.rpartition(marks.closing)[2] if marks.closed_in(off) else marks.after
                self.marks, self._thinks_unasked = dataclasses.replace(marks, after=after), True
                return
        # A mention alone proves nothing: models that never think often share a template with others that do.
        for marks in mentioned or ([THINK] if has_switch else []):
            unasked = expects(off, marks.opening)
            if unasked or (has_switch and (marks in mentioned or expects(on, marks.opening))):
                self.marks, self._thinks_unasked = marks, unasked
                return

    def _render(self, messages: Messages, thinking: bool, date: datetime.date) -> str:
        if not self._source:
            return (self._tokenizer.bos_token or "") + "".join(f"{message['content']}\n\n" for message in messages)
        variables: dict[str, Any] = {**_SWITCHES[thinking], "date_string": date.strftime("%d %b %Y")}
        if "strftime_now" in self._source:
            variables |= {"chat_template": _STOPPED_CLOCK + self._source, "date_codes": _date_codes(date)}
        try:
            apply = self._tokenizer.apply_chat_template
            return str(apply(messages, tokenize=False, add_generation_prompt=True, **variables))
        except jinja2.TemplateError as error:
            raise InputError(f"the model's chat template refuses the prompt: {error}") from None


def _date_codes(date: datetime.date) -> dict[str, str]:
    """What each code of strftime stands for at the start of a day."""
    codes = {f"%{letter}": date.strftime(f"%{letter}") for letter in "aAbBcdDeFfGHIjmMpRSTuUVwWxXyYzZ"}
    return codes | {f"%-{letter}": str(int(codes[f"%{letter}"])) for letter in "dHIjmMS"}
