"""A Transformers model that embeds texts, in this process."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from arena.agents.llm.loading import checked_config, loading, version_of
from arena.agents.llm.messages import Reply, Request


class Encoder:
    """An embedder. Like Sentence Transformers, it pools by the mean unless the model asks for its first token."""

    def __init__(self, source: str, device: str | None) -> None:
        with loading(source, device) as device:
            checked_config(source, transformers.AutoModel, None, device)
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            self._model: Any = transformers.AutoModel.from_pretrained(source, trust_remote_code=False).to(device).eval()
            pooling = transformers.utils.hub.cached_file(
                source, "1_Pooling/config.json", _raise_exceptions_for_missing_entries=False
            )
            self._by_first = bool(pooling and json.loads(Path(pooling).read_bytes()).get("pooling_mode_cls_token"))
        self._version = version_of(source)

    @torch.inference_mode()
    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        """For each request, the cosine of its prompt with each text of its reading."""
        embedded = functools.cache(self._embedded)
        replies = []
        for request in requests:
            texts = [request.messages[-1]["content"], *(request.reading.texts if request.reading else ())]
            (prompt, *vectors), tokens = zip(*map(embedded, texts), strict=True)
            cosines = [float(prompt @ vector) for vector in vectors]
            reply = Reply(input_tokens=sum(tokens), output_tokens=0, usd=0.0, version=self._version, numbers=cosines)
            replies.append(reply)
        return replies

    def _embedded(self, text: str) -> tuple[torch.Tensor, int]:
        """A text's unit vector and its tokens, up to the context. It goes alone, so that no padding can bear on it."""
        tokens = self._tokenizer(text, truncation=True, return_tensors="pt").to(self._model.device)
        states = self._model(**tokens).last_hidden_state[0].float()
        return torch.nn.functional.normalize(states[0] if self._by_first else states.mean(dim=0), dim=0), len(states)
