"""A Transformers model in this process: it answers a batch of requests."""

import itertools
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
import transformers

from arena.agents.llm.blending import auctioned
from arena.agents.llm.chat_template import ChatTemplate
from arena.agents.llm.embedded import REPLY_TOKENS, THINKING_TOKENS
from arena.agents.llm.forms import Form, Numerals
from arena.agents.llm.loading import base_of, causal_model, checked_config, loading, version_of
from arena.agents.llm.memory import affordable_mb
from arena.agents.llm.messages import Reply, Request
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


class LocalModel:
    """A causal language model with its tokenizer, which scores moves and writes replies, thinking first if asked."""

    def __init__(self, source: str, dtype: str, device: str | None, cache_mb: float) -> None:
        with loading(source, device) as device:
            config = checked_config(source, transformers.AutoModelForCausalLM, getattr(torch, dtype), device)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(base_of(source), trust_remote_code=False)
            self.model: Any = causal_model(source, getattr(torch, dtype)).to(device).eval()
        self._source, self.version = source, version_of(source)
        self.context: float = getattr(config.get_text_config(), "max_position_embeddings", None) or math.inf
        self._numerals = Numerals(self.tokenizer)
        ends = self.model.generation_config.eos_token_id
        self._ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        with torch.inference_mode():
            self.template = ChatTemplate(self.tokenizer, self._expects)
            self.tree = self._checked_tree(affordable_mb(cache_mb, device))

    @torch.inference_mode()
    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        try:
            thoughts = self._think(requests)
            replies = {at: reply for at, thought in enumerate(thoughts) if (reply := self._dead_end(thought))}
            ways = {at: self._way(request) for at, request in enumerate(requests) if at not in replies}
            for way in dict.fromkeys(ways.values()):
                places = [at for at in ways if ways[at] == way]
                answers = way([requests[at] for at in places], [thoughts[at] for at in places])
                for at, reply in zip(places, answers, strict=True):
                    replies[at] = self._after(thoughts[at], reply)
        except BaseException:
            if self.tree:
                self.tree.clear()  # It may hold tokens that were never computed.
            raise
        return [replies[at] for at in range(len(requests))]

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
        texts = [
            body + '"' * value.startswith('"') + "}" if sum(other.startswith(body) for other in bodies) > 1 else body
            for body, value in zip(bodies, values, strict=True)
        ]
        # Tokenizing the whole keeps the tokens that the model would use across the seam.
        prompt, *sequences = self._encode([opening, *(opening + text for text in texts)])
        columns = zip(prompt, *sequences, strict=False)
        start = sum(1 for _ in itertools.takewhile(lambda column: len(set(column)) == 1, columns))
        return [(before + tokens, len(before) + start) for tokens in sequences]

    def plain_score(self, tokens: Tokens, start: int) -> float:
        """One forward pass for one option, with nothing reused."""
        row = torch.tensor([tokens], device=self.model.device)
        logits = self.model(row[:, :-1], logits_to_keep=len(tokens) - start).logits[0, start - len(tokens) :]
        return float(logits.float().log_softmax(dim=-1).gather(1, row[0, start:, None]).sum())

    def uncached_scores(self, options: Sequence[tuple[Tokens, int]]) -> torch.Tensor:
        """The log-probabilities of one prompt's options, with nothing kept from before, and so with gradients."""
        if not self.tree:
            return torch.cat([packed_scores(self.model, [each]) for each in options])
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

    def _way(self, request: Request) -> Callable[[Sequence[Request], Sequence[Thought | None]], list[Reply]]:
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
        thoughts = [self._new_thought(each) if self.template.thinks(each.settings) else None for each in requests]
        begun = {at: thought for at, thought in enumerate(thoughts) if thought and thought.limit}
        # Thoughts are long, so only as many are written at once as would fill the cache if all reached their limit.
        longest = max((thought.limit for thought in begun.values()), default=1)
        at_once = max(1, self.tree.capacity // longest) if self.tree else 1
        for first in range(0, len(begun), at_once):
            prompts = {at: begun[at].prompt for at in [*begun][first : first + at_once]}
            self._generate(prompts, lambda at, logits: begun[at].next_token(logits))
        return thoughts

    def _new_thought(self, request: Request) -> Thought:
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
        options = [*map(self.continuations, requests, thoughts)]
        fitting = [all(len(tokens) <= self.context for tokens, _ in own) for own in options]
        whole = (own for own, r, fits in zip(options, requests, fitting, strict=True) if fits and not r.skipped)
        sequences = {*itertools.chain(*whole)}
        shared = [each for each in sequences if self._fits_tree(each[0])]
        scores = dict(zip(shared, self.tree.score(shared), strict=True)) if self.tree else {}
        scores |= {each: self.plain_score(*each) for each in sequences if each not in scores}

        def reply(request: Request, own: list[tuple[Tokens, int]]) -> Reply:
            with skipping(self.model, request.skipped):
                logs = self.uncached_scores(own).tolist() if request.skipped else [scores[each] for each in own]
            found = Reply("", "stop", None, own[0][1], 0, 0.0, self.version)
            if not request.reading:
                return replace(found, probabilities=[*map(math.exp, logs)])
            sizes = [
                max(1, len(tokens) - start) if getattr(request.reading, "per_token", False) else 1
                for tokens, start in own
            ]
            return replace(found, numbers=[log / size for log, size in zip(logs, sizes, strict=True)])

        return [
            reply(request, own) if fits else self._too_long(own[0][1])
            for request, own, fits in zip(requests, options, fitting, strict=True)
        ]

    def _write(self, requests: Sequence[Request], thoughts: Sequence[Thought | None]) -> list[Reply]:
        guided = [request.settings.decide == "score" and bool(request.schema) for request in requests]
        forms = [
            Form.of(r.asked, self._numerals) if own and r.asked else None
            for r, own in zip(requests, guided, strict=True)
        ]
        openings = [
            form.text if form else _opening(r) * own for r, own, form in zip(requests, guided, forms, strict=True)
        ]
        leads = map(self._lead, requests, thoughts)
        prompts = [before + self._encode([lead + o])[0] for (before, lead), o in zip(leads, openings, strict=True)]
        limits = [
            min(thought.limit - len(thought.written), self.context - len(prompt)) if thought else self._limit(r, prompt)
            for r, thought, prompt in zip(requests, thoughts, prompts, strict=True)
        ]
        lucks = [thought.luck if thought else Luck(r.seed) for r, thought in zip(requests, thoughts, strict=True)]
        written: list[list[int]] = [[] for _ in requests]
        replies = {at: self._too_long(len(prompt)) for at, prompt in enumerate(prompts) if limits[at] <= 0}

        def fill(at: int, form: Form, logits: torch.Tensor) -> int | None:
            token = form.next_token(logits, lambda some: sample(some, requests[at].settings.temperature, lucks[at]))
            if token is None:
                replies[at] = Reply(form.text, "stop", None, len(prompts[at]), len(written[at]), 0.0, self.version)
            else:
                written[at].append(token)
            return token

        def choose(at: int, logits: torch.Tensor) -> int | None:
            if form := forms[at]:
                return fill(at, form, logits)
            token = sample(logits, requests[at].settings.temperature, lucks[at])
            written[at].append(token)
            thinking, said = split_thinking(self.template.decode(written[at]))
            text = openings[at] + said
            last = token in self._ends or len(written[at]) >= limits[at]
            # A speech that a thought left too little room for is cut off, so that it can be tried with more.
            final = token in self._ends if thoughts[at] else last
            closed = _closed(text, requests[at].asked, final) if openings[at] else None
            ended = token in self._ends or closed is not None
            if not ended and not last:
                return token
            usage = len(prompts[at]), len(written[at])
            reply = Reply(closed or text, "stop" if ended else "cut_off", None, *usage, 0.0, self.version)
            replies[at] = self._with_inline(thinking, reply)
            return None

        self._generate({at: prompt for at, prompt in enumerate(prompts) if at not in replies}, choose)
        return [replies[at] for at in range(len(requests))]

    def _with_inline(self, thinking: str, reply: Reply) -> Reply:
        """A reply with the thinking that the model put among its words, unasked."""
        if not thinking:
            return reply
        count = min(len(self._encode([thinking])[0]), reply.output_tokens or 0)
        return replace(reply, thinking=thinking, thinking_tokens=count)

    def _blend(self, requests: Sequence[Request], _: Sequence[Thought | None]) -> list[Reply]:
        return [self._auctioned(each, each.reading) for each in requests if isinstance(each.reading, Blend)]

    def _auctioned(self, request: Request, blend: Blend) -> Reply:
        chats = [[*request.messages[:-1], {"role": "user", "content": text}] for text in blend.texts]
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
        shared = [at for at, prompt in prompts.items() if self._fits_tree(prompt)]
        if self.tree:
            self.tree.generate([prompts[at] for at in shared], lambda index, logits: choose(shared[index], logits))
        for at, prompt in prompts.items():
            if at not in shared:
                self._plain_write(at, prompt, choose)

    def _plain_write(self, index: int, prompt: Tokens, choose: Chooser) -> None:
        tokens, cache = list(prompt), None
        while True:
            row = torch.tensor([tokens], device=self.model.device)
            output = self.model(row, cache=cache, use_cache=True, logits_to_keep=1)
            token = choose(index, output.logits[0, -1].float().cpu())
            if token is None:
                return
            tokens, cache = [token], output.cache

    def _too_long(self, tokens: int) -> Reply:
        return Reply(f"{tokens} tokens and the reply don't fit in {self.context}", "too_long", usd=0.0)

    def _encode(self, texts: list[str]) -> list[Tokens]:
        return [tuple(row) for row in self.tokenizer(texts, add_special_tokens=False)["input_ids"]]


def _opening(request: Request) -> str:
    return _OPENING + ' "' * (request.schema.get("type") == "string")


def _closed(text: str, asked: MoveKind | None, last: bool) -> str | None:
    """The reply up to the end of its move, once the model has written past that. A speech also ends at its limit."""
    value = text[len(_OPENING) :].lstrip()
    if isinstance(asked, Speech):
        body = re.match(r'"((?:[^"\\]|\\.)*)("?)', value, re.S)
        assert body is not None
        said = re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), body[1], flags=re.S)
        return asked.write(said[: asked.limit]) if body[2] or last or len(said) >= asked.limit else None
    try:
        _, end = json.JSONDecoder(strict=False).raw_decode(value)
    except ValueError:
        return None
    return f"{_OPENING} {value[:end]}}}" if value[0] in '"[{' or re.match(r"\s*}|,\s", value[end:]) else None
