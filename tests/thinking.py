"""A provider whose models think for thousands of tokens, and return, bill and cache as their makers' docs say.

It keeps its own bill, at the prices below, which nothing of the arena's works out.
"""

import json
import random
from typing import NamedTuple

from tests.provider import Provider, calling, claude, completion, error, gemini, prompt_of

SECRET_THOUGHT = "nobody-may-hear-this"
_DRAFT = f'{SECRET_THOUGHT}: perhaps {{"move": "Unthinkable"}}'


class Model(NamedTuple):
    style: str  # How its thinking comes back.
    input: float  # Dollars for a million tokens.
    output: float
    cached: float = 0


MODELS = {
    "openai/gpt-6-sol": Model("hidden", 2, 10),
    "anthropic/claude-sonnet-5-5": Model("blocks", 2, 10, 0.1),
    "gemini/gemini-3.5-flash": Model("gemini", 1.5, 9),
    "deepseek/deepseek-v4-unlisted": Model("reasoning_content", 1, 4),  # Listed ones cost less at some hours.
    "xai/grok-4.7": Model("apart", 2, 6),
    "openrouter/lab/unlisted": Model("details", 0.7, 3.1),
    "ollama_chat/qwen3": Model("ollama", 1, 4),
    "ollama/qwen3": Model("ollama", 1, 4),
    "mistral/unlisted-chunks": Model("chunks", 1, 4),
    "openai/unlisted-apart": Model("apart", 1, 4),
    "hosted_vllm/unlisted": Model("reasoning", 1, 4),
    "openai/inline-think": Model("<think>{}</think>", 1, 4),
    "openai/inline-opened": Model("{}</think>", 1, 4),
    "openai/inline-mistral": Model("[THINK]{}[/THINK]", 1, 4),
    "openai/inline-kimi": Model("◁think▷{}◁/think▷", 1, 4),
    "openai/inline-seed": Model("<seed:think>{}</seed:think>", 1, 4),
    "openai/inline-channels": Model("analysisWe see {}assistantfinal", 1, 4),
}
_BY_NAME = {name.partition("/")[2]: model for name, model in MODELS.items()}
_SENT_BACK = {"reasoning_content": "reasoning_content", "details": "reasoning_details"}


def price_of(model):
    """What a user would give for a model whose price is neither listed nor reported."""
    is_known = model.startswith("openrouter") or not any(word in model for word in ("unlisted", "inline", "qwen"))
    return None if is_known else {"input": MODELS[model].input, "output": MODELS[model].output}


def tokens(text):
    return -(-len(text) // 4)


class ThinkingProvider(Provider):
    """`behave` gives what a model says after its thought, which takes `thought()` tokens."""

    def __init__(self, **options):
        super().__init__(**options)
        luck = random.Random(0)
        self.thought = lambda: round(luck.lognormvariate(7.6, 0.35))  # About 2,000.
        self.bill, self.input_tokens, self.cached_tokens = 0.0, 0, 0
        self._cache = set()

    def reply_to(self, body, path):
        model = _BY_NAME[body.get("model") or path.rpartition("/")[2].partition(":")[0]]
        if complaint := _complaint(body, model):
            return error(400, complaint)
        answer = self.behave(body)
        if not isinstance(answer, str | dict):
            return answer
        choice = (completion(answer) if isinstance(answer, str) else answer)["choices"][0]
        text, thought, limit = choice["message"]["content"] or "", self.thought(), _limit(body)
        is_cut = model.style != "apart" and thought + tokens(text) > limit
        if is_cut:
            text, thought, choice = "", limit, completion("", "length")["choices"][0]
        prompt, output = tokens(prompt_of(body)), thought + tokens(text)
        read, written = self._cached(body) if model.style == "blocks" else (0, 0)
        cost = ((prompt - read + 0.25 * written) * model.input + read * model.cached + output * model.output) / 1e6
        cost *= {"priority": 2, "flex": 0.5}.get(body.get("service_tier"), 1)
        self.bill, self.input_tokens = self.bill + cost, self.input_tokens + prompt
        self.cached_tokens += read
        thinking = f"{_DRAFT} {'so on, ' * (thought // 2)}".strip() if thought else ""

        if model.style == "blocks":
            blocks = [{"type": "thinking", "thinking": thinking, "signature": "c2ln"}]
            blocks += [{"type": "text", "text": text}] if text else []
            blocks += [
                {"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": {"expression": "1"}}
                for call in choice["message"].get("tool_calls", ())
            ]
            usage = {"input_tokens": prompt - read - written, "output_tokens": output}
            usage |= {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
            return claude(*blocks, stop="max_tokens" if is_cut else "end_turn") | {
                "usage": usage,
                "model": body["model"],
            }
        if model.style == "gemini":
            usage = {"promptTokenCount": prompt, "candidatesTokenCount": tokens(text), "thoughtsTokenCount": thought}
            reply = gemini(*[{"text": text}] * bool(text), finish="MAX_TOKENS" if is_cut else "STOP")
            return reply | {"usageMetadata": usage | {"totalTokenCount": prompt + output}}
        if model.style == "ollama":
            assert path.endswith("/api/chat")
            message = {"role": "assistant", "content": text, "thinking": thinking}
            counts = {"prompt_eval_count": prompt, "eval_count": output, "done_reason": choice["finish_reason"]}
            return {"model": body["model"], "message": message, "done": True, **counts}
        usage = {"prompt_tokens": prompt, "completion_tokens": output, "total_tokens": prompt + output}
        if model.style in ("hidden", "apart", "reasoning_content", "details"):
            usage["completion_tokens_details"] = {"reasoning_tokens": thought}
        usage |= {"apart": {"completion_tokens": tokens(text)}, "details": {"cost": cost}}.get(model.style, {})
        choice["message"] |= _with_thinking(model.style, thinking, text, is_cut)
        tier = {"service_tier": body.get("service_tier", "default")}
        return completion("") | {"choices": [choice], "usage": usage, "model": body["model"], **tier}

    def _cached(self, body):
        """Anthropic's rules: an entry is written at a mark, and found at the end of a block up to 20 before one."""
        blocks = [*body.get("system", ()), *(block for each in body["messages"] for block in each["content"])]
        texts = [block.get("text", "") for block in blocks]
        sizes = [tokens("".join(texts[: at + 1])) for at in range(len(blocks))]
        marks = [at for at, block in enumerate(blocks) if "cache_control" in block and sizes[at] >= 512]
        looked_at = {at for mark in marks for at in range(max(0, mark - 19), mark + 1)}
        read = max((sizes[at] for at in looked_at if hash(tuple(texts[: at + 1])) in self._cache), default=0)
        self._cache |= {hash(tuple(texts[: at + 1])) for at in marks}
        return read, sizes[marks[-1]] - read if marks else 0


def _limit(body):
    settings = body.get("generationConfig") or body.get("options") or body
    keys = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "num_predict")
    return next((settings[key] for key in keys if key in settings), 10**6)


def _complaint(body, model):
    """Why the provider would refuse a request, if it would."""
    messages = body.get("messages", [])
    if (key := _SENT_BACK.get(model.style)) and any(
        "tool_calls" in message and SECRET_THOUGHT not in json.dumps(message.get(key)) for message in messages
    ):
        return f"The {key} in the thinking mode must be passed back to the API."
    if model.style == "hidden" and "top_k" in body:
        return "Unknown parameter: 'top_k'."
    blocks = [block for message in messages for block in message["content"]] if model.style == "blocks" else []
    if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
        return "messages: text content blocks must contain non-whitespace text"
    if sum("cache_control" in block for block in blocks) > 4:
        return "A maximum of 4 blocks with cache_control may be provided."
    if sum(block["type"] == "tool_use" for block in blocks) > sum(block["type"] == "thinking" for block in blocks):
        return "Expected `thinking` or `redacted_thinking`, but found `tool_use`."
    return None


def _with_thinking(style, thinking, text, is_cut):
    """The fields of a message of OpenAI's protocol."""
    if "{}" in style:
        return {"content": style.partition("{}")[0] + thinking if is_cut else style.format(thinking) + text}
    chunks = [{"type": "thinking", "thinking": [{"type": "text", "text": thinking}]}, {"type": "text", "text": text}]
    return {
        "reasoning_content": {"reasoning_content": thinking},
        "reasoning": {"reasoning": thinking},
        "details": {"reasoning_details": [{"type": "reasoning.text", "text": thinking, "signature": "c2ln"}]},
        "chunks": {"content": chunks[:1] if is_cut else chunks},
    }.get(style, {})


def using_a_tool(body):
    """Calls the calculator once, and then moves."""
    has_result = any(each["role"] == "tool" or "tool_result" in str(each.get("content")) for each in body["messages"])
    return '{"move": "J"}' if has_result else calling(("calculator", {"expression": "1"}))
