"""A Transformers model in this process: it answers a batch of requests."""

import itertools
import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jinja2
import numpy as np
import torch
import transformers

from arena.agents.llm.forms import Form, Numerals
from arena.agents.llm.loading import base_of, causal_model, loading, version_of
from arena.agents.llm.messages import Messages, Reply, Request
from arena.agents.llm.packing import packed_scores
from arena.agents.llm.prefix_tree import Chooser, PrefixTree, Tokens
from arena.agents.llm.sublayers import skipping
from arena.games.errors import InputError
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Speech
from arena.games.readings import Blend
from arena.solvers import token_auction

_OPENING = '{"move":'


class LocalModel:
    def __init__(self, source: str, dtype: str, device: str | None, cache_mb: float) -> None:
        with loading(source, device) as device:
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(base_of(source), trust_remote_code=False)
            self.model: Any = causal_model(source, getattr(torch, dtype)).to(device).eval()
        self.version = version_of(source)
        self.context: float = getattr(self.model.config, "max_position_embeddings", None) or math.inf
        self._numerals = Numerals(self.tokenizer)
        ends = self.model.generation_config.eos_token_id
        self._ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        with torch.inference_mode():
            self.tree = self._checked_tree(cache_mb)

    @torch.inference_mode()
    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        ways = [
            self._blend
            if isinstance(each.reading, Blend)
            else self._score
            if each.options or each.reading
            else self._write
            for each in requests
        ]
        try:
            replies = {
                way: iter(way([each for each, own in zip(requests, ways, strict=True) if own == way]))
                for way in dict.fromkeys(ways)
            }
        except BaseException:
            if self.tree:
                self.tree.clear()  # It may hold tokens that were never computed.
            raise
        return [next(replies[way]) for way in ways]

    def continuations(self, request: Request) -> list[tuple[Tokens, int]]:
        """Each option after the prompt and the opening of a reply, as tokens, and where the options begin.

        An option is followed by its closing only where it is the beginning of another, as 1 is of 10.
        """
        if request.reading:
            chat, *replies = self._encode([self._chat(request.messages), *request.reading.texts])
            return [(chat + reply, len(chat)) for reply in replies]
        opening = self._chat(request.messages) + _opening(request)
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
        return [(tokens, start) for tokens in sequences]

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
        config = self.model.config
        if set(getattr(config, "layer_types", None) or ["full_attention"]) != {"full_attention"}:
            return None
        if getattr(config, "sliding_window", None) and getattr(config, "use_sliding_window", True):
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

    def _score(self, requests: Sequence[Request]) -> list[Reply]:
        options = [self.continuations(request) for request in requests]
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

    def _write(self, requests: Sequence[Request]) -> list[Reply]:
        guided = [request.settings.decide == "score" and bool(request.schema) for request in requests]
        forms = [
            Form.of(r.asked, self._numerals) if own and r.asked else None
            for r, own in zip(requests, guided, strict=True)
        ]
        openings = [
            form.text if form else _opening(r) * own for r, own, form in zip(requests, guided, forms, strict=True)
        ]
        prompts = [self._encode([self._chat(r.messages) + o])[0] for r, o in zip(requests, openings, strict=True)]
        lucks = [Luck(request.seed) for request in requests]
        written: list[list[int]] = [[] for _ in requests]
        replies = {
            at: self._too_long(len(prompt))
            for at, prompt in enumerate(prompts)
            if len(prompt) + (requests[at].settings.max_tokens or 0) > self.context
        }

        def fill(at: int, form: Form, logits: torch.Tensor) -> int | None:
            token = form.next_token(logits, lambda some: _sample(some, requests[at].settings.temperature, lucks[at]))
            if token is None:
                replies[at] = Reply(form.text, "stop", None, len(prompts[at]), len(written[at]), 0.0, self.version)
            else:
                written[at].append(token)
            return token

        def choose(at: int, logits: torch.Tensor) -> int | None:
            if form := forms[at]:
                return fill(at, form, logits)
            token = _sample(logits, requests[at].settings.temperature, lucks[at])
            written[at].append(token)
            text = openings[at] + self.tokenizer.decode(written[at], skip_special_tokens=True)
            last = token in self._ends or len(written[at]) >= (requests[at].settings.max_tokens or 0)
            closed = _closed(text, requests[at].asked, last) if openings[at] else None
            ended = token in self._ends or closed is not None
            if not ended and not last:
                return token
            usage = len(prompts[at]), len(written[at])
            replies[at] = Reply(closed or text, "stop" if ended else "cut_off", None, *usage, 0.0, self.version)
            return None

        shared = [at for at, prompt in enumerate(prompts) if at not in replies and self._fits_tree(prompt)]
        if self.tree:
            self.tree.generate([prompts[at] for at in shared], lambda index, logits: choose(shared[index], logits))
        for at, prompt in enumerate(prompts):
            if at not in replies:
                self._plain_write(at, prompt, choose)
        return [replies[at] for at in range(len(requests))]

    def _blend(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._auctioned(each, each.reading) for each in requests if isinstance(each.reading, Blend)]

    def _auctioned(self, request: Request, blend: Blend) -> Reply:
        settings, luck, bids = request.settings, Luck(request.seed), np.array(blend.bids, float)
        rows = self._encode(
            [self._chat([*request.messages[:-1], {"role": "user", "content": own}]) for own in blend.texts]
        )
        used, caches, written, figures = sum(map(len, rows)), [None] * len(rows), list[int](), []
        if max(map(len, rows)) + (settings.max_tokens or 0) > self.context:
            return self._too_long(used)
        while len(written) < (settings.max_tokens or 0) and not self._ends.intersection(written[-1:]):
            outputs = [
                self.model(torch.tensor([row], device=self.model.device), cache=cache, use_cache=True, logits_to_keep=1)
                for row, cache in zip(rows, caches, strict=True)
            ]
            logits = torch.stack([each.logits[0, -1] for each in outputs]).cpu().double()
            own = (logits / max(settings.temperature, 1e-6)).softmax(dim=-1).numpy()
            paid = token_auction.payments(own, bids) * blend.linear
            figures.append([*token_auction.gains(own, bids, blend.linear), *paid])
            written.append(_sample(torch.tensor(token_auction.blended(own, bids, blend.linear)).log(), 1, luck))
            rows, caches = [(written[-1],)] * len(rows), [each.cache for each in outputs]
        text, ended = self.tokenizer.decode(written, skip_special_tokens=True), written[-1] in self._ends
        found = Reply(text, "stop" if ended else "cut_off", None, used, len(written), 0.0, self.version)
        return replace(found, numbers=np.mean(figures, axis=0).tolist())

    def _plain_write(self, index: int, prompt: Tokens, choose: Chooser) -> None:
        tokens, cache = list(prompt), None
        while True:
            output = self.model(torch.tensor([tokens], device=self.model.device), cache=cache, use_cache=True)
            token = choose(index, output.logits[0, -1].float().cpu())
            if token is None:
                return
            tokens, cache = [token], output.cache

    def _too_long(self, tokens: int) -> Reply:
        return Reply(f"{tokens} tokens and the reply don't fit in {self.context}", "too_long", usd=0.0)

    def _chat(self, messages: Messages) -> str:
        if not self.tokenizer.chat_template:
            return (self.tokenizer.bos_token or "") + "".join(f"{each['content']}\n\n" for each in messages)
        try:
            return str(self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))
        except jinja2.TemplateError as error:
            raise InputError(f"the model's chat template refuses the prompt: {error}") from None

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


def _sample(logits: torch.Tensor, temperature: float, luck: Luck) -> int:
    if temperature == 0:
        return int(logits.argmax())
    cumulative = (logits.double() / temperature).softmax(dim=-1).cumsum(dim=-1)
    return int(torch.searchsorted(cumulative, luck.random() * cumulative[-1]))
