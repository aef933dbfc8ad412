"""A Transformers model that embeds texts, in this process."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from arena.agents.llm.loading import checked_config, loading, version_of
from arena.agents.llm.messages import Reply, Request


class Encoder:
    """It pools as Sentence Transformers would: by the mean, unless the model asks for its first token."""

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
        asked = [[each.messages[-1]["content"], *(each.reading.texts if each.reading else ())] for each in requests]
        found = {text: self._embedded(text) for text in {text for own in asked for text in own}}
        return [
            Reply(
                input_tokens=sum(found[text][1] for text in own),
                output_tokens=0,
                usd=0.0,
                version=self._version,
                numbers=[float(found[own[0]][0] @ found[text][0]) for text in own[1:]],
            )
            for own in asked
        ]

    def _embedded(self, text: str) -> tuple[torch.Tensor, int]:
        """By itself, so that no padding can make it depend on the others. What is past the context is dropped."""
        tokens = self._tokenizer(text, truncation=True, return_tensors="pt").to(self._model.device)
        states = self._model(**tokens).last_hidden_state[0].float()
        return torch.nn.functional.normalize(states[0] if self._by_first else states.mean(dim=0), dim=0), len(states)
