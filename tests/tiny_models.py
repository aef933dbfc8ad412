"""Models with random weights, small enough to be made by a test."""

import tokenizers
import torch
import transformers

from arena.agents.llm.messages import Request
from arena.agents.llm.settings import ModelSettings
from arena.config.presets import defaults

SHAPE = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "initializer_range": 0.3,  # Large enough for the prompt to matter.
}
CHAT = "{% for message in messages %}[{{ message.role }}]{{ message.content }}{% endfor %}[assistant]"
QUESTION = [{"role": "user", "content": "Heads or tails?"}]


def byte_tokenizer(template=CHAT, special=()):
    """A token for each byte, and the given special ones."""
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    core = tokenizers.Tokenizer(tokenizers.models.BPE({letter: at for at, letter in enumerate(alphabet)}, []))
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    core.add_special_tokens(["<eos>", *special])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<eos>", chat_template=template)


def random_model(config):
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def saved(folder, model, tokenizer):
    """The name of the model as a player."""
    model.generation_config.eos_token_id = tokenizer.eos_token_id
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return f"hf/{folder}"


def tiny_llama(folder, tokenizer, **config):
    model = random_model(transformers.LlamaConfig(vocab_size=len(tokenizer), **SHAPE, **config))
    return saved(folder, model, tokenizer)


def settings(**llm):
    return ModelSettings(**defaults()["llm"] | {"decide": "score", "cache_mb": 8} | llm)


def request(model, asked=None, options=None, seed=0, limit=None, reading=None, messages=QUESTION, **llm):
    return Request(model, settings(**llm), messages, asked, options, seed, reading=reading, max_tokens=limit)


def plain_probability(model, tokenizer, prompt, continuation):
    """By one pass of plain Transformers."""
    start = len(tokenizer(prompt, add_special_tokens=False).input_ids)
    tokens = tokenizer(prompt + continuation, add_special_tokens=False, return_tensors="pt").input_ids
    with torch.no_grad():
        logs = model(tokens, logits_to_keep=tokens.shape[1] - start + 1).logits[0, :-1].log_softmax(dim=-1)
    return logs.gather(1, tokens[0, start:, None]).sum().exp().item()
