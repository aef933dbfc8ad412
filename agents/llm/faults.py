"""What an error from LiteLLM means: an answer, a fault that may pass, or one that won't."""

import email.utils
import json
import math
import re
import time
from typing import Any

from arena.agents.llm.messages import ProviderError, Reply, Request
from arena.agents.llm.secrets import Redactor, with_public_addresses
from arena.common.errors import InputError

_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|prompt is too long|input is too long|exceeds the maximum number of tokens", re.I
)
_NO_QUOTA = re.compile(
    r"insufficient[_ ](quota|credits|balance)|credit balance is too low|current quota|API usage limits", re.I
)
_QUOTA_PERIOD = re.compile(r'"quotaId"\W+\w*Per(Minute|Day)')
_OVER_RATE = re.compile(r"request too large for .{0,200} per min", re.I)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)")  # Gemini sends these with status 400.
_NO_MODEL = re.compile(r"model\b.{0,200}\b(not found|does not exist)|model_not_found", re.I)
_RETRY_DELAY = re.compile(r'"retryDelay"\W+(\d+(?:\.\d+)?)s')  # Gemini's form of Retry-After.
_NO_TOOLS = re.compile(
    r"(not support|unsupported|requires|unrecognized|not enabled).{0,80}tool|tool.{0,80}(not support"
    r"|unsupported|requires|not enabled|not permitted)|no endpoints.{0,40}support tool",
    re.I,
)
_LIMIT = re.compile(r"max_?(output_?|completion_|new_)?tokens", re.I)
_MODERATED = re.compile(r"requires moderation|was flagged|flagged_input", re.I)  # OpenRouter's, with status 403.
_NO_ENDPOINT = re.compile(r"no endpoints found (?!for)", re.I)  # Its 404 where the model exists.
_CHUNKS = re.compile(r"'content': \[\{'type'")
_UNREACHED = re.compile(r"cannot connect to host|connection refused|connect call failed", re.I)


def from_error(litellm: Any, error: Exception, request: Request, redact: Redactor) -> Reply:
    """The reply that an error amounts to. Any other is raised: as ProviderError if it may pass, else as InputError."""
    model = request.model
    status = getattr(error, "status_code", None)
    full = redact(str(error))
    said = with_public_addresses(" ".join(full.split("Traceback")[0].split()))
    cause = re.sub(r"^(litellm\.\w+: |\w+(Error|Exception):? (- )?)+", "", said)[:300]
    wait = _retry_after(error, full)
    # LiteLLM sorts errors by their words, but a busy server that speaks of its context hasn't judged the prompt.
    judged = _sent_status(error) in (400, 413, 422)
    is_too_long = judged and (isinstance(error, litellm.ContextWindowExceededError) or _TOO_LONG.search(cause))
    if request.may_shrink and (is_too_long or (judged and _LIMIT.search(cause)) or _OVER_RATE.search(cause)):
        raise ProviderError(f"{model} refused a limit of {request.limit} tokens: {cause}", "limit") from None
    if judged and any(key in cause for key in request.sampling):
        raise ProviderError(f"{model} refused {', '.join(request.sampling)}: {cause}", "sampling") from None
    if is_too_long:
        return Reply(cause, "too_long", usd=0.0)
    body = json.dumps(getattr(error, "body", None), default=str)
    # LiteLLM fails on a prompt that Gemini has blocked, if no count of tokens comes with it.
    if (
        isinstance(error, litellm.ContentPolicyViolationError)
        or (judged and "content_policy_violation" in body)
        or "'blockReason'" in full
        or (_sent_status(error) == 403 and _MODERATED.search(full))
    ):
        return Reply(cause, "refused", usd=0.0)
    if "Invalid response object" in cause and _CHUNKS.search(full):
        raise InputError(
            f"{model} replies in chunks, which LiteLLM reads only on Mistral's route; call it "
            f"mistral/{model.partition('/')[2]}, with the same llm.api_base and with llm.api_key_env"
        ) from None
    # LiteLLM makes this a server's error, but it is what the model wrote: a silent second try would hide that.
    if "finished with MALFORMED_FUNCTION_CALL" in cause:
        return Reply(probabilities=[0.0] * len(request.options) if request.options else None)
    is_unsupported = isinstance(error, litellm.UnsupportedParamsError)
    if request.tools and (is_unsupported or (status != 429 and _NO_TOOLS.search(cause))):
        return Reply(cause, "no_tools", usd=0.0)
    if request.options and status in (400, 403, 422) and "logprob" in cause.lower():
        return Reply(cause, usd=0.0)
    # Gemini words every limit as an exhausted quota, and may name a wait of seconds for one that lasts the day.
    periods = _QUOTA_PERIOD.findall(full)
    says_used_up = _NO_QUOTA.search(full) and not wait and not periods
    if status == 402 or "insufficient_quota" in body or "Day" in periods or says_used_up:
        raise ProviderError(f"the quota or credit for {model} is used up: {cause}", "quota") from None
    if status in (401, 403) or (judged and _BAD_KEY.search(full)):
        raise InputError(f"the API key for {model} was refused; check it. The provider says: {cause}") from None
    if _NO_ENDPOINT.search(cause):
        raise InputError(f"no provider of {model} takes the request as it is: {cause}") from None
    if status == 404 or _NO_MODEL.search(cause):
        advice = "check its name and llm.api_base"
        raise InputError(f"the provider doesn't know {model}; {advice}. It says: {cause}") from None
    if judged:
        raise InputError(f"the provider refused the request for {model}: {cause}") from None
    if status == 429 and _OVER_RATE.search(cause):
        raise InputError(
            f"one request is more than the account may send {model} in a minute, so waiting won't help; "
            f"use a lower llm.max_tokens or a shorter game. The provider says: {cause}"
        ) from None
    if status == 429:
        raise ProviderError(f"{model} is rate-limited: {cause}", "throttled", wait) from None
    raise ProviderError(f"{model} failed: {cause}", "failed" if _not_charged(error) else "lost", wait) from None


def _chain(error: BaseException | None) -> list[BaseException]:
    """An error and its causes. LiteLLM wraps what happened in one of a few classes, by provider."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _sent_status(error: Exception) -> int | None:
    """The HTTP status as the provider sent it."""
    statuses = [getattr(getattr(link, "response", None), "status_code", None) for link in _chain(error)]
    return next(filter(None, reversed(statuses)), getattr(error, "status_code", None))


def _not_charged(error: Exception) -> bool:
    """Whether the request never arrived, or was answered with an error status."""
    names = {type(link).__name__ for link in _chain(error)}
    return "HTTPStatusError" in names or any(_UNREACHED.search(str(link)) for link in _chain(error))


def _retry_after(error: Exception, text: str) -> float | None:
    """The seconds that the provider asks us to wait, if it says."""
    for link in _chain(error):
        response = getattr(link, "response", None)
        sent = getattr(link, "litellm_response_headers", None) or getattr(response, "headers", None)
        headers = {name.lower(): value for name, value in (sent or {}).items()}
        for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            if name in headers and (seconds := _seconds(headers[name], unit)) is not None:
                return seconds
    delay = _RETRY_DELAY.search(text)
    return float(delay[1]) if delay else None


def _seconds(header: str, unit: float) -> float | None:
    """The wait that a Retry-After header gives, as a duration or as a date."""
    try:
        seconds = float(header) * unit
    except ValueError:
        date = email.utils.parsedate_tz(header)
        seconds = email.utils.mktime_tz(date) - time.time() if date else math.nan
    return max(seconds, 0.0) if math.isfinite(seconds) else None
