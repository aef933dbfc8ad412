"""From a view to the messages that a model gets."""

import functools
from pathlib import Path

import jinja2
import jinja2.meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from arena.agents.llm.messages import Messages
from arena.agents.llm.settings import ModelSettings
from arena.games.errors import InputError, unknown
from arena.games.rules import View
from arena.games.text import phrase

# What is fixed comes first and the history only grows, so that a model can reuse the work on its prefix.
DEFAULT_TEMPLATE = Path(__file__).with_name("prompt.jinja").read_text(encoding="utf-8")
_VARIABLES = ("rules", "events", "question", "reply_format", "options", "seat")
_JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True)


@functools.cache
def compiled(template: str) -> jinja2.Template:
    try:
        for name in sorted(jinja2.meta.find_undeclared_variables(_JINJA.parse(template))):
            if name not in _VARIABLES:
                raise unknown("template variable", name, _VARIABLES)
        return _JINJA.from_string(template)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"the prompt template has an error on line {error.lineno}: {error.message}") from None


def prompt(view: View, settings: ModelSettings, left_out: int = 0) -> Messages:
    """The messages for a view, without the first `left_out` lines of its history."""
    assert view.asked is not None
    words, language = view.words, view.game.tongue
    gap = [phrase(language, "left_out", count=left_out)] if left_out else []
    try:
        text = compiled(settings.template or DEFAULT_TEMPLATE).render(
            rules=words.rules,
            events=[*gap, *words.events[left_out:]],
            question=words.question,
            reply_format=view.asked.describe(language),
            options=[view.asked.show(move) for move in view.asked.options or ()],
            seat=view.seat,
        )
    except (jinja2.TemplateError, TypeError, ArithmeticError) as error:
        raise InputError(f"the prompt template fails: {error}") from None
    system = "\n\n".join(filter(None, [settings.system, settings.persona]))
    return [*([{"role": "system", "content": system}] if system else []), {"role": "user", "content": text}]
