"""The models that a game's rules consult: to write, to weigh a text, or to embed it."""

from arena.agents.llm.messages import Call, Reply, Request
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import plain_chat
from arena.common.errors import InputError
from arena.games.readings import Consultation
from arena.games.replies import spoken


def plain_status(reply: Reply) -> str:
    """The status to store for a reply that is used as it stands."""
    return {"stop": "ok", "cut_off": "shortened"}.get(reply.finish, reply.finish)


async def consulted(
    assistant: ModelPlayer, question: Consultation, seed: int, call: Call
) -> tuple[str, tuple[float, ...]]:
    """The text and the numbers of an assistant's answer. A refusal has no text."""
    settings = assistant.settings
    messages = plain_chat(settings, question.prompt)
    request = Request(assistant.model, settings, messages, None, None, seed, question.role, reading=question.reading)
    reply = await call(request, plain_status)
    if reply.finish == "too_long":
        raise InputError(f"a text is too long for the {question.role}, {assistant.model}: {reply.text}")
    return "" if reply.finish == "refused" else spoken(reply.text), tuple(reply.numbers or ())
