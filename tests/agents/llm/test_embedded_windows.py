"""Models whose layers see only a window of the prompt, against plain Transformers on a prompt longer than that."""

import copy
import math

import pytest
import safetensors.torch
import torch
import transformers

from arena.agents.llm.backends import backend_for
from arena.agents.llm.messages import Request
from arena.agents.llm.player import ModelPlayer
from arena.config.presets import defaults
from arena.games.moves import Choice
from arena.tasks.train.learner import Learner
from arena.tasks.train.lessons import Prompt
from arena.tasks.train.settings import training_settings
from tests.tiny_models import QUESTION, SHAPE, byte_tokenizer, plain_probability, random_model, request, saved, settings

pytestmark = pytest.mark.embedded

START, LABELS = "[user]Heads or tails?[assistant]", ["Heads", "Tails"]
TEXT = {**SHAPE, "vocab_size": 257, "head_dim": 8, "sliding_window": 8, "max_position_embeddings": 300}
# As many layers as the text has, so that a search by their number would take one stack for the other.
VISION = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 2, "num_attention_heads": 1, "image_size": 16}
CONFIGS = {
    "gemma3": lambda: transformers.Gemma3Config(
        text_config=TEXT | {"layer_types": ["sliding_attention", "full_attention"]},
        vision_config=VISION | {"patch_size": 8},
        mm_tokens_per_image=4,
        initializer_range=0.3,
    ),
    "mistral": lambda: transformers.MistralConfig(**TEXT),
    "gpt_neo": lambda: transformers.GPTNeoConfig(
        vocab_size=257,
        hidden_size=16,
        num_layers=2,
        num_heads=2,
        attention_types=[[["global", "local"], 1]],
        window_size=8,
        max_position_embeddings=300,
        initializer_range=0.3,
    ),
}


def made(folder, family):
    model, tokenizer = random_model(CONFIGS[family]()), byte_tokenizer()
    return saved(folder / family, model, tokenizer), model, tokenizer


def plain_scores(model, tokenizer):
    scores = [plain_probability(model, tokenizer, START + '{"move": "', label) for label in LABELS]
    return pytest.approx(scores, rel=1e-4, abs=0)


@pytest.mark.parametrize("family", CONFIGS)
def test_scores_and_replies_keep_the_window_and_the_context(tmp_path, family):
    name, model, tokenizer = made(tmp_path, family)
    scored, written, long = (
        backend_for(name)
        .load(name, settings())
        .answer(
            [
                request(name, Choice(LABELS), LABELS),
                request(name, temperature=0, max_tokens=12),
                request(name, Choice(LABELS), LABELS, messages=[{"role": "user", "content": "a" * 300}]),
            ]
        )
    )
    assert scored.probabilities == plain_scores(model, tokenizer)
    tokens = tokenizer(START).input_ids
    for _ in range(written.output_tokens):
        tokens.append(int(model(torch.tensor([tokens])).logits[0, -1].argmax()))
    assert written.text == tokenizer.decode(tokens[len(START) :], skip_special_tokens=True)
    assert long.finish == "too_long"


def test_a_skipped_sublayer_is_one_for_text(tmp_path):
    name, model, tokenizer = made(tmp_path, "gemma3")
    without = copy.deepcopy(model)
    torch.nn.init.zeros_(without.model.language_model.layers[1].self_attn.o_proj.weight)
    asked = Request(name, settings(), QUESTION, Choice(LABELS), LABELS, skipped=[2])
    (reply,) = backend_for(name).load(name, settings()).answer([asked])
    assert reply.probabilities == plain_scores(without, tokenizer)
    assert reply.probabilities != plain_scores(model, tokenizer)


def test_training_keeps_the_window_and_adapts_the_layers_for_text(tmp_path):
    name, model, tokenizer = made(tmp_path, "gemma3")
    learner = Learner(
        ModelPlayer(name, settings()), training_settings(defaults()["train"] | {"learning_rate": 0.01}, True, False), 0
    )
    prompt = Prompt("coin", QUESTION, LABELS, Choice(LABELS))
    assert [*map(math.exp, before := learner.log_probabilities(prompt))] == plain_scores(model, tokenizer)
    learner.step([(prompt, [lambda logs: -logs[0]])])
    assert (after := learner.log_probabilities(prompt))[0] > before[0]
    learner.save(tmp_path)
    assert all("language_model" in key for key in safetensors.torch.load_file("model/adapter_model.safetensors"))
    trained = f"hf/{tmp_path}"
    (reply,) = backend_for(trained).load(trained, settings()).answer([request(trained, Choice(LABELS), LABELS)])
    assert [*map(math.log, reply.probabilities)] == pytest.approx(after, abs=1e-3)
