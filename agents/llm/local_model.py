"""A Transformers model in this process: it answers a batch of requests."""

import itertools
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch
import transformers

from arena.agents.llm.blending import auctioned
from arena.agents.llm.chat_template import ChatTemplate
from arena.agents.llm.embedded import REPLY_TOKENS, THINKING_TOKENS
from arena.agents.llm.forms import Form, Vocabulary
from arena.agents.llm.loading import base_of, causal_model, checked_config, loading, version_of
from arena.agents.llm.memory import affordable_mb
from arena.agents.llm.messages import ChatMessage, Finish, Reply, Request
from arena.agents.llm.packing import packed_scores
from arena.agents.llm.prefix_tree import Chooser, PrefixTree, Tokens, sees_whole_prompt
from arena.agents.llm.sampling import sample
from arena.agents.llm.sublayers import skipping
from arena.agents.llm.thought import Thought
from arena.common.errors import InputError
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Speech
from arena.games.readings import Blend
from arena.games.thoughts import split_thinking

_OPENING = '{"move":'


@dataclass
class _ReplyDraft:
    """A reply that is being written, in at most `limit` tokens."""

    request: Request
    prompt: Tokens
    limit: int
    luck: Luck
    opening: str  # The beginning of the reply that we wrote, with which the prompt ends.
    form: Form | None
    follows_thought: bool = False
    written: list[int] = field(default_factory=list)
    reply: Reply | None = None  # Once it has ended.

    def sample(self, logits: torch.Tensor) -> int:
        return sample(logits, self.request.settings.temperature, self.luck)

    def as_reply(self, text: str, finish: Finish, version: str) -> Reply:
        return Reply(text, finish, None, len(self.prompt), len(self.written), 0.0, version)


class LocalModel:
    """A causal language model with its tokenizer, which scores moves and writes replies, thinking first if asked."""

    def __init__(self, source: str, dtype: str, device: str | None, cache_mb: float) -> None:
        with loading(source, device) as device:
            config = checked_config(source, transformers.AutoModelForCausalLM, getattr(torch, dtype), device)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(base_of(source), trust_remote_code=False)
            self.model: Any = causal_model(source, getattr(torch, dtype)).to(device).eval()
        self._source = source
        self.version = version_of(source)
        self.context: float = getattr(config.get_text_config(), "max_position_embeddings", None) or math.inf
        self._vocabulary = Vocabulary(self.tokenizer)
        ends = self.model.generation_config.eos_token_id
        self._ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        with torch.inference_mode():
            self.template = ChatTemplate(self.tokenizer, self._expects)
            self.tree = self._checked_tree(affordable_mb(cache_mb, device))

    @torch.inference_mode()
    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        """The reply to each request. Those that are answered by the same method go through the model together."""
        try:
            thoughts = self._think(requests)
            replies = {index: reply for index, thought in enumerate(thoughts) if (reply := self._dead_end(thought))}
            methods = {index: self._method(request) for index, request in enumerate(requests) if index not in replies}
            for method in dict.fromkeys(methods.values()):
                batch = [index for index in methods if methods[index] == method]
                answers = method([requests[index] for index in batch], [thoughts[index] for index in batch])
                for index, reply in zip(batch, answers, strict=True):
                    replies[index] = self._after(thoughts[index], reply)
        except BaseException:
            if self.tree:
                self.tree.clear()  # It may hold tokens that were never computed.
            raise
        return [replies[index] for index in range(len(requests))]

    def continuations(self, request: Request, thought: Thought | None = None) -> list[tuple[Tokens, int]]:
        """Each option after the prompt, the thought and the opening of a reply, as tokens, and where the options begin.

        An option is followed by its closing only where it is the beginning of another, as 1 is of 10.
        """
        before, lead = self._lead(request, thought)
        if request.reading:
            chat, *replies = self._encode([lead, *request.reading.texts])
            return [(chat + reply, len(chat)) for reply in replies]
        opening = lead + _opening(request)
        values = [json.dumps(option, ensure_ascii=False) for option in request.options or ()]
        bodies = [value[1:-1] if value.startswith('"') else f" {value}" for value in values]
        texts = []
        for body, value in zip(bodies, values, strict=True):
            closing = '"}' if value.startswith('"') else "}"
            texts.append(body + closing if sum(other.startswith(body) for other in bodies) > 1 else body)
        # Tokenizing the whole keeps the tokens that the model would use across the seam.
        prompt, *sequences = self._encode([opening, *(opening + text for text in texts)])
        columns = zip(prompt, *sequences, strict=False)
        start = sum(1 for _ in itertools.takewhile(lambda column: len(set(column)) == 1, columns))
        return [(before + tokens, len(before) + start) for tokens in sequences]

    def plain_score(self, tokens: Tokens, start: int) -> float:
        """The log-probability of the tokens from `start` on, by one forward pass with nothing reused."""
        row = torch.tensor([tokens], device=self.model.device)
        logits = self.model(row[:, :-1], logits_to_keep=len(tokens) - start).logits[0, start - len(tokens) :]
        return float(logits.float().log_softmax(dim=-1).gather(1, row[0, start:, None]).sum())

    def uncached_scores(self, options: Sequence[tuple[Tokens, int]]) -> torch.Tensor:
        """The log-probabilities of one prompt's options, with nothing kept from before, and so with gradients."""
        if not self.tree:
            return torch.cat([packed_scores(self.model, [option]) for option in options])
        return packed_scores(self.model, options)

    def _checked_tree(self, cache_mb: float) -> PrefixTree | None:
        """The tree, if the architecture suits it: full attention that follows the given mask and positions."""
        if not sees_whole_prompt(self.model.config):
            return None
        probes = [((11, 12, 13, 14), 2), ((11, 12, 15, 16, 17), 2), ((11, 12, 15, 16, 18, 19), 4)]
        try:
            tree = PrefixTree(self.model, cache_mb)
            scores = tree.score(probes[:2]) + tree.score(probes[2:]) if tree.capacity >= 16 else [math.nan] * 3
        except (AttributeError, TypeError, ValueError, RuntimeError, IndexError):
            return None
        tolerance = 1e-3 if self.model.dtype == torch.float32 else 1.0
        errors = [abs(score - self.plain_score(*probe)) for score, probe in zip(scores, probes, strict=True)]
        return tree if all(error < tolerance for error in errors) else None

    def _fits_tree(self, tokens: Tokens) -> bool:
        return self.tree is not None and len(tokens) <= self.tree.capacity

    def _expects(self, prompt: str, text: str) -> bool:
        """Whether the model would more likely than not go on from a prompt with a text."""
        before, tokens = self._encode([prompt, text])
        # The last token of several may be joined with what follows it, as ">" is with a line break.
        return self.plain_score(before + (tokens[:-1] or tokens), len(before)) > math.log(0.5)

    def _method(self, request: Request) -> Callable[[Sequence[Request], Sequence[Thought | None]], list[Reply]]:
        if isinstance(request.reading, Blend):
            return self._blend
        return self._score if request.options or request.reading else self._write

    def _limit(self, request: Request, prompt: Tokens) -> int:
        """The most tokens that may follow a prompt, or 0 if it is too long. A default limit yields to the context."""
        room = self.context - len(prompt)
        limit = request.limit or (THINKING_TOKENS if self.template.thinks(request.settings) else REPLY_TOKENS)
        least = limit if request.settings.max_tokens else min(limit, REPLY_TOKENS)
        return int(min(limit, room)) if room >= least else 0

    def _think(self, requests: Sequence[Request]) -> list[Thought | None]:
        """The thought of each request that is to have one, written side by side."""
        thoughts = [self._new_thought(request) for request in requests]
        begun = {index: thought for index, thought in enumerate(thoughts) if thought and thought.limit}
        # Thoughts are long, so only as many are written at once as would fill the cache if all reached their limit.
        longest = max((thought.limit for thought in begun.values()), default=1)
        at_once = max(1, self.tree.capacity // longest) if self.tree else 1
        for first in range(0, len(begun), at_once):
            prompts = {index: begun[index].prompt for index in [*begun][first : first + at_once]}
            self._generate(prompts, lambda index, logits: begun[index].next_token(logits))
        return thoughts

    def _new_thought(self, request: Request) -> Thought | None:
        if not self.template.thinks(request.settings):
            return None
        if request.reading or request.skipped:
            raise InputError(
                f"hf/{self._source} can't think before it weighs a given text, blends prompts or skips layers, since "
                "the figures would hold for one thought only; set llm.thinking=false, or thinking: false for that model"
            )
        (prompt,) = self._encode([self.template.prompt(request.messages, request.settings)])
        return Thought(request, prompt, self._limit(request, prompt), self.template, self._ends)

    def _dead_end(self, thought: Thought | None) -> Reply | None:
        """The reply, if no move can follow a thought."""
        if not thought or thought.is_closed:
            return None
        return thought.without_move(self.version) if thought.limit else self._too_long(len(thought.prompt))

    def _after(self, thought: Thought | None, reply: Reply) -> Reply:
        """A reply with its thought. If it found no room, that is since the thought took it, and not the prompt."""
        if not thought:
            return reply
        return thought.without_move(self.version) if reply.finish == "too_long" else thought.added_to(reply)

    def _lead(self, request: Request, thought: Thought | None) -> tuple[Tokens, str]:
        """All that comes before a reply: tokens, and then a text. It never ends inside a thought."""
        if thought:
            return thought.lead()
        assert not self.template.thinks(request.settings)
        return (), self.template.prompt(request.messages, request.settings)

    def _score(self, requests: Sequence[Request], thoughts: Sequence[Thought | None]) -> list[Reply]:
        options_by_request = [*map(self.continuations, requests, thoughts)]
        sequences = set()
        for request, options in zip(requests, options_by_request, strict=True):
            if self._fit_context(options) and not request.skipped:
                sequences.update(options)
        shared = [(tokens, start) for tokens, start in sequences if self._fits_tree(tokens)]
        scores = dict(zip(shared, self.tree.score(shared), strict=True)) if self.tree else {}
        scores |= {sequence: self.plain_score(*sequence) for sequence in sequences if sequence not in scores}

        def reply(request: Request, options: list[tuple[Tokens, int]]) -> Reply:
            _, prompt_length = options[0]
            if not self._fit_context(options):
                return self._too_long(prompt_length)
            if request.skipped:
                with skipping(self.model, request.skipped):
                    logs = self.uncached_scores(options).tolist()
            else:
                logs = [scores[option] for option in options]
            empty = Reply(input_tokens=prompt_length, output_tokens=0, usd=0.0, version=self.version)
            if not request.reading:
                return replace(empty, probabilities=[*map(math.exp, logs)])
            if getattr(request.reading, "per_token", False):
                logs = [log / max(1, len(tokens) - start) for log, (tokens, start) in zip(logs, options, strict=True)]
            return replace(empty, numbers=logs)

        return [*map(reply, requests, options_by_request)]

    def _fit_context(self, options: Sequence[tuple[Tokens, int]]) -> bool:
        return all(len(tokens) <= self.context for tokens, _ in options)

    def _write(self, requests: Sequence[Request], thoughts: Sequence[Thought | None]) -> list[Reply]:
        drafts = [*map(self._new_draft, requests, thoughts)]
        prompts = {index: draft.prompt for index, draft in enumerate(drafts) if draft.limit > 0}
        self._generate(prompts, lambda index, logits: self._extend(drafts[index], logits))
        return [draft.reply or self._too_long(len(draft.prompt)) for draft in drafts]

    def _new_draft(self, request: Request, thought: Thought | None) -> _ReplyDraft:
        """A reply to be written. Under decide=score we open its JSON, by a form if its kind of answer has one."""
        form, opening = None, ""
        if request.settings.decide == "score" and request.asked and request.schema:
            form = Form.of(request.asked, self._vocabulary)
            opening = form.text if form else _opening(request)
        before, lead = self._lead(request, thought)
        prompt = before + self._encode([lead + opening])[0]
        if not thought:
            return _ReplyDraft(request, prompt, self._limit(request, prompt), Luck(request.seed), opening, form)
        limit = int(min(thought.limit - len(thought.written), self.context - len(prompt)))
        return _ReplyDraft(request, prompt, limit, thought.luck, opening, form, follows_thought=True)

    def _extend(self, draft: _ReplyDraft, logits: torch.Tensor) -> int | None:
        """The next token of a draft, or None once it has its reply."""
        if draft.form:
            if (token := draft.form.next_token(logits, draft.sample)) is None:
                draft.reply = draft.as_reply(draft.form.text, "stop", self.version)
            else:
                draft.written.append(token)
            return token
        token = draft.sample(logits)
        draft.written.append(token)
        thinking, said = split_thinking(self.template.decode(draft.written))
        text = draft.opening + said
        ends_turn, is_full = token in self._ends, len(draft.written) >= draft.limit
        # A speech that a thought left too little room for is cut off, so that it can be tried with more.
        is_final = ends_turn or (is_full and not draft.follows_thought)
        closed = _closed(text, draft.request.asked, is_final) if draft.opening else None
        is_whole = ends_turn or closed is not None
        if not is_whole and not is_full:
            return token
        reply = draft.as_reply(closed or text, "stop" if is_whole else "cut_off", self.version)
        draft.reply = self._with_inline(thinking, reply)
        return None

    def _with_inline(self, thinking: str, reply: Reply) -> Reply:
        """A reply with the thinking that the model put among its words, unasked."""
        if not thinking:
            return reply
        count = min(len(self._encode([thinking])[0]), reply.output_tokens or 0)
        return replace(reply, thinking=thinking, thinking_tokens=count)

    def _blend(self, requests: Sequence[Request], _: Sequence[Thought | None]) -> list[Reply]:
        return [self._auctioned(asked, asked.reading) for asked in requests if isinstance(asked.reading, Blend)]

    def _auctioned(self, request: Request, blend: Blend) -> Reply:
        chats = [[*request.messages[:-1], ChatMessage(role="user", content=text)] for text in blend.texts]
        prompts = self._encode([self.template.prompt(chat, request.settings) for chat in chats])
        used = sum(map(len, prompts))
        if not (limit := self._limit(request, max(prompts, key=len))):
            return self._too_long(used)
        written, numbers = auctioned(self.model, request, prompts, limit, self._ends)
        thinking, text = split_thinking(self.template.decode(written))
        reply = Reply(text, "stop" if written[-1] in self._ends else "cut_off", None, used, len(written), 0.0)
        return self._with_inline(thinking, replace(reply, version=self.version, numbers=numbers))

    def _generate(self, prompts: Mapping[int, Tokens], choose: Chooser) -> None:
        """Extend each prompt until `choose`, which is given its key, stops it. Those in the tree go side by side."""
        shared = [key for key, prompt in prompts.items() if self._fits_tree(prompt)]
        if self.tree:
            self.tree.generate([prompts[key] for key in shared], lambda index, logits: choose(shared[index], logits))
        for key in sorted(prompts.keys() - shared):
            tokens, cache = prompts[key], None
            while tokens:
                row = torch.tensor([tokens], device=self.model.device)
                output = self.model(row, cache=cache, use_cache=True, logits_to_keep=1)
                token = choose(key, output.logits[0, -1].float().cpu())
                tokens, cache = (() if token is None else (token,)), output.cache

    def _too_long(self, tokens: int) -> Reply:
        return Reply(f"{tokens} tokens and the reply don't fit in {self.context}", "too_long", usd=0.0)

    def _encode(self, texts: list[str]) -> list[Tokens]:
        return [tuple(row) for row in self.tokenizer(texts, add_special_tokens=False)["input_ids"]]


def _opening(request: Request) -> str:
    return f'{_OPENING} "' if request.schema.get("type") == "string" else _OPENING


def _closed(text: str, asked: MoveKind | None, last: bool) -> str | None:
    """The reply up to the end of its move, once the model has written past that. A speech also ends at its limit."""
    value = text[len(_OPENING) :].lstrip()
    if isinstance(asked, Speech):
        body = re.match(r'"((?:[^"\\]|\\.)*)("?)', value, re.S)
        assert body is not None
        said = re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), body[1], flags=re.S)
        return asked.write(said[: asked.limit]) if body[2] or last or len(said) >= asked.limit else None
    try:
        _, end = json.JSONDecoder(strict=False).raw_decode(value)
    except ValueError:
        return None
    return f"{_OPENING} {value[:end]}}}" if value[0] in '"[{' or re.match(r"\s*}|,\s", value[end:]) else None
