"""The thought that an embedded model writes before its move is scored or written."""

from collections.abc import Collection
from dataclasses import replace

import torch

from arena.agents.llm.chat_template import ChatTemplate
from arena.agents.llm.messages import Finish, Reply, Request
from arena.agents.llm.prefix_tree import Tokens
from arena.agents.llm.sampling import sample
from arena.games.luck import Luck
from arena.games.thoughts import split_thinking


class Thought:
    """One thought, written a token at a time after a prompt that has opened it, in at most `limit` tokens."""

    def __init__(
        self, request: Request, prompt: Tokens, limit: int, template: ChatTemplate, ends: Collection[int]
    ) -> None:
        assert template.marks is not None
        self.prompt, self.limit = prompt, limit
        self.luck = Luck(request.seed)  # The reply goes on with the same draws.
        self.written: list[int] = []
        self.is_closed = False
        self._request, self._template, self._marks, self._ends = request, template, template.marks, ends

    def next_token(self, logits: torch.Tensor) -> int | None:
        """The next token, or None once the thought is closed, the model has ended its turn, or the limit is reached."""
        token = sample(logits, self._request.settings.temperature, self.luck)
        self.written.append(token)
        self.is_closed = self._closes_within(len(self._marks.closing.encode()))
        return None if self.is_closed or token in self._ends or len(self.written) >= self.limit else token

    def lead(self) -> tuple[Tokens, str]:
        """What the reply follows, once the thought is closed: tokens as they were written, and then a text.

        The text holds the closing, so that it can be tokenized together with the beginning of the reply.
        """
        count = next(count for count in range(1, len(self.written) + 1) if self._closes_within(count))
        last_words = self._template.decode(self.written[-count:]).partition(self._marks.closing)[0]
        return self.prompt + tuple(self.written[:-count]), last_words + self._marks.closing + self._marks.after

    def added_to(self, reply: Reply) -> Reply:
        """The reply that followed, with the thought's text, and with its tokens counted as output."""
        text = self._template.decode(self.written).partition(self._marks.closing)[0]
        return replace(
            reply,
            thinking="\n\n".join(filter(None, [*split_thinking(text), reply.thinking])).strip(),
            thinking_tokens=len(self.written) + reply.thinking_tokens,
            input_tokens=len(self.prompt),
            output_tokens=len(self.written) + (reply.output_tokens or 0),
        )

    def without_move(self, version: str) -> Reply:
        """The reply if nothing follows the thought: the model has ended its turn within it, or no room is left."""
        finish: Finish = "stop" if self.written[-1] in self._ends else "cut_off"
        options = self._request.options
        return self.added_to(Reply("", finish, [0.0] * len(options) if options else None, usd=0.0, version=version))

    def _closes_within(self, count: int) -> bool:
        """Whether the last so many tokens hold the closing, which may be one token or several."""
        return self._marks.closing in self._template.decode(self.written[-count:])
