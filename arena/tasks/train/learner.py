"""An embedded model with a LoRA adapter, which weighs answers, writes replies and takes gradient steps."""

import contextlib
import json
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import peft
import safetensors.torch
import torch
from transformers.pytorch_utils import Conv1D

from arena.agents.llm.embedded import TRAINED, local_model, source_of
from arena.agents.llm.messages import Messages, Request
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.sublayers import text_part
from arena.common.arrays import Array
from arena.common.errors import InputError, brief
from arena.games.luck import address
from arena.games.readings import Likelihood
from arena.record.outputs import replacing
from arena.tasks.train.findings import TrainingRound
from arena.tasks.train.lessons import Prompt
from arena.tasks.train.settings import TrainingSettings

_CHECKPOINT = "checkpoint.pt"
_CACHED_PROMPTS = 256

Objective = Callable[[torch.Tensor], torch.Tensor]  # Of the log-probabilities of a prompt's answers.


class Learner:
    """An embedded model under training. The adapter starts at nothing, so without it the model is the reference."""

    def __init__(self, player: ModelPlayer, options: TrainingSettings, seed: int) -> None:
        self._player, self._options, self._seed = player, options, seed
        self._local = local_model(player.model, player.settings)
        model = self._local.model
        depth = model.config.get_text_config().num_hidden_layers
        lists = (module for module in text_part(model).modules() if isinstance(module, torch.nn.ModuleList))
        stack = next((layers for layers in lists if len(layers) == depth), None)
        if stack is None:
            raise InputError(f"{player.model} has no stack of layers to adapt; name another model")
        self._frozen = [*stack[: max(0, depth - (options.layers or depth))]]
        adapted = {module for layer in stack[len(self._frozen) :] for module in layer.modules()}
        linear = {module for module in adapted if isinstance(module, torch.nn.Linear | Conv1D)}
        targets = [name for name, module in model.named_modules() if module in linear]
        transposed = any(isinstance(module, Conv1D) for module in linear)
        self._config = peft.LoraConfig(
            r=options.rank, lora_alpha=2 * options.rank, target_modules=targets, fan_in_fan_out=transposed
        )
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            self._adapter: Any = peft.get_peft_model(model, self._config).eval()
        self._config.base_model_name_or_path = source_of(player.model)
        self._weights = [weight for weight in model.parameters() if weight.requires_grad]
        # With the usual momentum a model would go on towards the last round's target, and self-play would spiral out.
        self._optimiser = torch.optim.Adam(self._weights, options.learning_rate, betas=(0.5, 0.999))
        self._frozen_outputs: dict[Hashable, Any] = {}
        self.device = str(model.device)

    def _scores(self, prompt: Prompt) -> torch.Tensor:
        """The log-probability of each answer, with its gradient."""
        player, ending = self._player, self._local.tokenizer.eos_token or ""
        whole = None if prompt.asked else Likelihood([f"{answer}{ending}" for answer in prompt.answers])
        options = prompt.answers if prompt.asked else None
        request = Request(player.model, player.settings, prompt.messages, prompt.asked, options, reading=whole)
        sequences = self._local.continuations(request)
        if max(len(tokens) for tokens, _ in sequences) > self._local.context:
            raise InputError(f"the prompt {brief(prompt.caption)} and an answer are too long for {player.model}")
        with self._frozen_once(tuple(sequences)):
            return self._local.uncached_scores(sequences)

    @contextlib.contextmanager
    def _frozen_once(self, key: Hashable) -> Iterator[None]:
        """Run the layers beneath the adapter only once for a prompt, since what they make of it never changes."""
        if not (self._frozen and self._local.tree):
            yield
        elif key in self._frozen_outputs:
            for layer in self._frozen:
                layer.forward = lambda *_, **__: self._frozen_outputs[key]
            try:
                yield
            finally:
                for layer in self._frozen:
                    del layer.forward
        else:
            if len(self._frozen_outputs) >= _CACHED_PROMPTS:
                self._frozen_outputs.clear()
            with self._frozen[-1].register_forward_hook(lambda _, __, out: self._frozen_outputs.update({key: out})):
                yield

    @torch.no_grad()
    def log_probabilities(self, prompt: Prompt, reference: bool = False) -> Array:
        """The log-probability of each answer, under the model as it stands or under the reference."""
        with self._adapter.disable_adapter() if reference else contextlib.nullcontext():
            return self._scores(prompt).cpu().double().numpy()

    def replies(self, prompts: Sequence[Messages], label: object, reference: bool = False) -> list[list[str]]:
        """Some sampled replies to each prompt. Draws with another `label` are independent."""
        player, count = self._player, self._options.samples
        requests = [
            Request(player.model, player.settings, messages, None, seed=address(self._seed, label, messages, sample))
            for messages in prompts
            for sample in range(count)
        ]
        if self._local.tree:
            self._local.tree.clear()  # It was computed with other weights.
        with self._adapter.disable_adapter() if reference else contextlib.nullcontext():
            replies = self._local.answer(requests)
        for reply in replies:
            if reply.finish == "too_long":
                raise InputError(f"a prompt is too long for {player.model}: {reply.text}")
        return [[reply.text for reply in replies[start : start + count]] for start in range(0, len(replies), count)]

    def step(self, batch: Sequence[tuple[Prompt, Sequence[Objective]]], rate_factor: float = 1.0) -> float:
        """Take a gradient step and return the mean loss. If either is not finite, change nothing and return NaN."""
        self._optimiser.zero_grad()
        total = 0.0
        for prompt, objectives in batch:
            logs = self._scores(prompt).cpu().double()
            loss = torch.stack([objective(logs) for objective in objectives]).mean() / len(batch)
            loss.backward()
            total += loss.item()
        if not math.isfinite(total + float(torch.nn.utils.clip_grad_norm_(self._weights, 1.0))):
            return math.nan
        self._optimiser.param_groups[0]["lr"] = self._options.learning_rate * rate_factor
        self._optimiser.step()
        return total

    def checkpoint(self, folder: Path, history: Sequence[TrainingRound], totals: Sequence[Array]) -> None:
        """Store the adapter, and all that is needed to go on from here. `totals` add up to the mean policy."""
        progress = {"history": history, "totals": [total.tolist() for total in totals]}
        state = {"weights": [weight.data for weight in self._weights], "optimiser": self._optimiser.state_dict()}
        with replacing(folder / _CHECKPOINT) as partial, partial.open("wb") as file:
            torch.save(state | {"progress": json.dumps(progress)}, file)
        self.save(folder)

    def resume(self, folder: Path) -> tuple[list[TrainingRound], list[Array]]:
        """Load the last checkpoint, if there is one, and return its history and totals."""
        if not (path := folder / _CHECKPOINT).exists():
            return [], []
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
            for weight, stored in zip(self._weights, state["weights"], strict=True):
                weight.data.copy_(stored)
            self._optimiser.load_state_dict(state["optimiser"])
        except Exception as error:
            raise InputError(f"{path} is damaged ({brief(error)}); restore it, or use another out") from None
        progress = json.loads(state["progress"])
        return progress["history"], [*map(np.array, progress["totals"])]

    def save(self, folder: Path) -> None:
        """Write the adapter in PEFT's own format."""
        (home := folder / TRAINED).mkdir(exist_ok=True)
        with replacing(home / "adapter_model.safetensors") as partial:
            weights = peft.get_peft_model_state_dict(self._adapter, save_embedding_layers=False)
            partial.write_bytes(safetensors.torch.save(weights, {"format": "pt"}))
        with replacing(home / "adapter_config.json") as partial:
            partial.write_text(json.dumps(self._config.to_dict(), indent=2, default=sorted), encoding="utf-8")
