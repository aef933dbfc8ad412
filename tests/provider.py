"""A model provider on loopback. It speaks the protocols of OpenAI, Anthropic, Gemini and Ollama, and can fail."""

import asyncio
import json
import math
import re
import threading
import time
import zlib

from aiohttp import web

FAULTS = ("429", "500", "503", "timeout", "drop", "not_json", "no_choices")


def prompt_of(body):
    def text(content):
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or ())

    if "contents" in body:
        return "\n".join(part.get("text", "") for each in body["contents"] for part in each["parts"])
    return "\n".join(text(message.get("content")) for message in body["messages"])


def options_of(body):
    """The labels that the prompt offers."""
    offers = re.findall(r'\{"move": "\.\.\."\}, with (".*") in place', prompt_of(body))
    return [json.loads(label) for label in re.findall(r'"(?:[^"\\]|\\.)*"', offers[-1])] if offers else []


def move(value):
    return json.dumps({"move": value})


def mixed_options_of(body):
    """The labels for which the prompt asks for probabilities."""
    forms = re.findall(r'\{"probabilities": \{(".*": \.\.\.)\}\}', prompt_of(body))
    return [json.loads(label) for label in re.findall(r'"(?:[^"\\]|\\.)*"', forms[-1])] if forms else []


def stated(probabilities, **fields):
    return json.dumps({**fields, "probabilities": probabilities})


def steady(body):
    """A legal move that depends on the prompt alone, so that runs can be compared."""
    if labels := mixed_options_of(body):
        return stated({label: 1 / len(labels) for label in labels})
    options = options_of(body) or ["Hello"]
    return move(options[zlib.crc32(prompt_of(body).encode()) % len(options)])


def completion(text, finish="stop", logprobs=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": "fake-2026-01-01",
        "choices": [{**choice, "logprobs": logprobs and {"content": logprobs}}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def claude(*blocks, stop="end_turn"):
    return {
        "id": "reply",
        "type": "message",
        "role": "assistant",
        "model": "fake-2026-01-01",
        "content": list(blocks),
        "stop_reason": stop,
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def gemini(*parts, finish="STOP", **candidate):
    content = {"role": "model", **({"parts": list(parts)} if parts else {})}
    return {
        "candidates": [{"index": 0, "content": content, "finishReason": finish, **candidate}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
        "modelVersion": "fake-2026-01-01",
    }


def calling(*calls):
    """A reply that calls tools, each given as its name and its arguments."""
    listed = [
        {"id": f"call_{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for at, (name, arguments) in enumerate(calls)
    ]
    return completion(None, "tool_calls", tool_calls=listed)


def token(text, alternatives=None):
    """One token of a reply, with the probabilities of what might have stood in its place."""
    listed = [{"token": each, "logprob": math.log(p), "bytes": None} for each, p in (alternatives or {text: 1}).items()]
    return {**next(each for each in listed if each["token"] == text), "top_logprobs": listed}


def scored(probabilities):
    """A reply whose move has these probabilities, by first token."""
    best = max(probabilities, key=probabilities.get)
    return completion(move(best), logprobs=[token('{"move": "'), token(best, probabilities), token('"}')])


def error(status, message, code=None, **headers):
    body = {"error": {"message": message, "type": code or "error", "code": code}}
    return web.json_response(
        body, status=status, headers={key.replace("_", "-"): value for key, value in headers.items()}
    )


class Fault(str):
    """One of FAULTS."""


class Provider:
    """`behave` maps a request's body to a reply's text, a whole body, a response or a `Fault`."""

    def __init__(self, behave=steady, latency=0.0):
        self.behave, self.latency = behave, latency
        self.requests, self.headers, self.times, self.keys = [], [], [], set()
        self.in_flight = self.most_in_flight = 0

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def reply_to(self, body, path):
        return self.behave(body)

    async def _answer(self, request):
        body = await request.json()
        if not body.keys() & {
            "messages",
            "input",
            "contents",
            "requests",
        }:  # LiteLLM asks Ollama about the model first.
            return web.json_response({})
        self.requests.append(body)
        self.headers.append(request.headers)
        self.times.append(time.monotonic())
        self.keys.add(
            next(filter(None, map(request.headers.get, ("Authorization", "x-api-key", "x-goog-api-key"))), None)
        )
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            answer = self.reply_to(body, request.path)
            await asyncio.sleep(self.latency)
        finally:
            self.in_flight -= 1
        if isinstance(answer, Fault):
            return await _fail(answer, request)
        if isinstance(answer, str):
            answer = _in_dialect(answer, request.path)
        return web.json_response(answer) if isinstance(answer, dict) else answer


def _in_dialect(text, path):
    if path.endswith("/messages"):
        return claude({"type": "text", "text": text})
    if path.endswith(":generateContent"):
        return gemini({"text": text})
    if path.endswith("/api/chat"):
        message = {"role": "assistant", "content": text}
        return {"model": "fake", "message": message, "done": True, "prompt_eval_count": 100, "eval_count": 10}
    return completion(text)


async def _fail(fault, request):
    if fault.isdigit():
        return error(int(fault), "try again", Retry_After="0")
    if fault == "not_json":
        return web.Response(text="<html>Bad gateway</html>")
    if fault == "no_choices":
        return web.json_response({**completion(""), "choices": []})
    if fault == "timeout":
        await asyncio.sleep(30)
    if request.transport:
        request.transport.abort()
    return web.Response()
