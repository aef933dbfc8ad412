"""An embedded model with a LoRA adapter, which weighs answers, writes replies and takes gradient steps."""

import contextlib
import json
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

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
from arena.tasks.train.lessons import Prompt
from arena.tasks.train.settings import TrainingSettings

_CHECKPOINT = "checkpoint.pt"
_REMEMBERED = 256  # Prompts.

Objective = Callable[[torch.Tensor], torch.Tensor]  # Of the log-probabilities of a prompt's answers.


class Learner:
    def __init__(self, player: ModelPlayer, options: TrainingSettings, seed: int) -> None:
        self._player, self._options, self._seed = player, options, seed
        if player.settings.thinking:
            raise InputError(
                "a model can't be trained with llm.thinking=true, since the probability of a move would hold for one "
                "thought only; drop that setting"
            )
        self._local = local_model(player.model, player.settings)
        model, count = self._local.model, self._local.model.config.get_text_config().num_hidden_layers
        lists = (module for module in text_part(model).modules() if isinstance(module, torch.nn.ModuleList))
        stack = next((layers for layers in lists if len(layers) == count), None)
        if stack is None:
            raise InputError(f"{player.model} has no stack of layers to adapt")
        self._frozen = [*stack[: max(0, count - (options.layers or count))]]
        adapted = {module for layer in stack[len(self._frozen) :] for module in layer.modules()}
        targets = {
            name: own
            for name, own in model.named_modules()
            if own in adapted and isinstance(own, torch.nn.Linear | Conv1D)
        }
        transposed = any(isinstance(own, Conv1D) for own in targets.values())
        config = peft.LoraConfig(
            r=options.rank, lora_alpha=2 * options.rank, target_modules=[*targets], fan_in_fan_out=transposed
        )
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            self._adapter: Any = peft.get_peft_model(model, config).eval()
        config.base_model_name_or_path = source_of(player.model)
        self._config, self._weights = config, [each for each in model.parameters() if each.requires_grad]
        # With the usual momentum a model would go on towards the last round's target, and self-play would spiral out.
        self._optimiser = torch.optim.Adam(self._weights, options.learning_rate, betas=(0.5, 0.999))
        self._beneath: dict[Any, Any] = {}
        self.device = str(model.device)

    def _scores(self, prompt: Prompt) -> torch.Tensor:
        player, ending = self._player, self._local.tokenizer.eos_token or ""
        whole = None if prompt.asked else Likelihood([f"{each}{ending}" for each in prompt.answers])
        options = prompt.answers if prompt.asked else None
        request = Request(player.model, player.settings, prompt.messages, prompt.asked, options, reading=whole)
        sequences = self._local.continuations(request)
        if max(len(tokens) for tokens, _ in sequences) > self._local.context:
            raise InputError(f"the prompt {brief(prompt.caption)} and an answer are too long for {player.model}")
        with self._frozen_once(tuple(sequences)):
            return self._local.uncached_scores(sequences)

    @contextlib.contextmanager
    def _frozen_once(self, key: Any) -> Iterator[None]:
        """What the layers beneath the adapter make of a prompt never changes, so it is kept."""
        if not (self._frozen and self._local.tree):
            yield
        elif key in self._beneath:
            for layer in self._frozen:
                layer.forward = lambda *_, **__: self._beneath[key]
            try:
                yield
            finally:
                for layer in self._frozen:
                    del layer.forward
        else:
            self._beneath = self._beneath if len(self._beneath) < _REMEMBERED else {}
            with self._frozen[-1].register_forward_hook(lambda _, __, output: self._beneath.update({key: output})):
                yield

    @torch.no_grad()
    def logs(self, prompt: Prompt, reference: bool = False) -> Array:
        with self._adapter.disable_adapter() if reference else contextlib.nullcontext():
            return self._scores(prompt).cpu().double().numpy()

    def replies(self, prompts: Sequence[Messages], label: object, reference: bool = False) -> list[list[str]]:
        player, count = self._player, self._options.samples
        requests = [
            Request(player.model, player.settings, messages, None, seed=address(self._seed, label, messages, at))
            for messages in prompts
            for at in range(count)
        ]
        if self._local.tree:
            self._local.tree.clear()  # It was computed with other weights.
        with self._adapter.disable_adapter() if reference else contextlib.nullcontext():
            found = self._local.answer(requests)
        for reply in (each for each in found if each.finish == "too_long"):
            raise InputError(f"a prompt is too long for {player.model}: {reply.text}")
        return [[each.text for each in found[start : start + count]] for start in range(0, len(found), count)]

    def step(self, batch: Sequence[tuple[Prompt, Objective]], share: float = 1.0) -> float:
        """The mean loss. Unless that and its gradient are finite, it is NaN, and the weights stay as they were."""
        self._optimiser.zero_grad()
        total = 0.0
        for prompt, objective in batch:
            loss = objective(self._scores(prompt).cpu().double()) / len(batch)
            loss.backward()
            total += loss.item()
        if not math.isfinite(total + float(torch.nn.utils.clip_grad_norm_(self._weights, 1.0))):
            return math.nan
        self._optimiser.param_groups[0]["lr"] = self._options.learning_rate * share
        self._optimiser.step()
        return total

    def checkpoint(self, folder: Path, progress: Any) -> None:
        state = {"weights": [each.data for each in self._weights], "optimiser": self._optimiser.state_dict()}
        with replacing(folder / _CHECKPOINT) as partial, partial.open("wb") as file:
            torch.save(state | {"progress": json.dumps(progress)}, file)
        self.save(folder)

    def resume(self, folder: Path) -> Any:
        """What was stored with the last checkpoint, if there is one."""
        if not (path := folder / _CHECKPOINT).exists():
            return None
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
            for own, stored in zip(self._weights, state["weights"], strict=True):
                own.data.copy_(stored)
            self._optimiser.load_state_dict(state["optimiser"])
        except Exception as error:
            raise InputError(f"{path} is damaged ({brief(error)}); restore it, or use another out") from None
        return json.loads(state["progress"])

    def save(self, folder: Path) -> None:
        """In PEFT's own format."""
        (home := folder / TRAINED).mkdir(exist_ok=True)
        with replacing(home / "adapter_model.safetensors") as partial:
            weights = peft.get_peft_model_state_dict(self._adapter, save_embedding_layers=False)
            partial.write_bytes(safetensors.torch.save(weights, {"format": "pt"}))
        with replacing(home / "adapter_config.json") as partial:
            partial.write_text(json.dumps(self._config.to_dict(), indent=2, default=sorted), encoding="utf-8")
