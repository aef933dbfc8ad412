"""From a view to the messages that a model gets."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import jinja2.meta
import jinja2.nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from arena.agents.llm.messages import ChatMessage, Messages
from arena.agents.llm.mixture import Mixture
from arena.agents.llm.settings import EMBEDDED, ModelSettings
from arena.common.errors import IllegalMoveError, InputError, unknown
from arena.games.moves import MoveKind
from arena.games.phrasebook import Phrasebook
from arena.games.rules import View

# What is fixed comes first and the history only grows, so that a model can reuse the work on its prefix.
DEFAULT_TEMPLATE = Path(__file__).with_name("prompt.jinja").read_text(encoding="utf-8")
_VARIABLES = (
    "rules",
    "events",
    "question",
    "reply_format",
    "options",
    "seat",
    "steady",
    "labels",
    "payoffs",
    "history",
)
_JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True)


@functools.cache
def compiled(template: str) -> jinja2.Template:
    """A prompt template, ready to render. Raises InputError if it has an error or an unknown variable."""
    try:
        if unknown_names := jinja2.meta.find_undeclared_variables(_JINJA.parse(template)).difference(_VARIABLES):
            raise unknown("template variable", min(unknown_names), _VARIABLES)
        return _JINJA.from_string(template)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"the prompt template has an error on line {error.lineno}: {error.message}") from None


def literal_texts(template: str) -> list[tuple[int, str]]:
    """Each line of what a template says in its own words, with its number."""
    nodes = _JINJA.parse(template).find_all((jinja2.nodes.TemplateData, jinja2.nodes.Const))
    texts = [(node.lineno, str(getattr(node, "data", getattr(node, "value", "")))) for node in nodes]
    return [numbered for first, text in texts for numbered in enumerate(text.split("\n"), first)]


def question_back(phrasebook: Phrasebook, kind: MoveKind, outcome: str, error: IllegalMoveError) -> str:
    """What a model is told of a reply that was `invalid`, `cut_off` or `refused`."""
    if outcome == "invalid" and isinstance(kind, Mixture):
        complaint = phrasebook.say("mixtures.invalid_mixture", reason=error)
    else:
        complaint = phrasebook.say(f"replies.{outcome}", reason=phrasebook.reason(error))
    return f"{complaint} {kind.describe(phrasebook)}"


def mixture_asked(view: View, settings: ModelSettings) -> Mixture | None:
    """The mixture that a model is to state in place of this view's move, if any."""
    return Mixture.of(view.game, view.asked) if settings.decide == "mix" else None


def prompt(view: View, settings: ModelSettings, left_out: int = 0, persona: str = "") -> Messages:
    """The messages for a view, without the first `left_out` lines of its history."""
    asked, words, phrasebook = view.asked, view.words, view.game.phrasebook
    gap = [phrasebook.say("replies.left_out", count=left_out)] if left_out else []
    try:
        text = compiled(settings.template or DEFAULT_TEMPLATE).render(
            rules=words.rules,
            events=[*gap, *words.events[left_out:]],
            question=words.question,
            reply_format=(mixture_asked(view, settings) or asked).describe(phrasebook) if asked else "",
            options=[asked.show(move) for move in asked.options or ()] if asked else [],
            steady=view.game.is_steady(view.facts, view.seat),
            seat=view.seat,
            **(view.game.template_variables(view.facts) if settings.template not in (None, DEFAULT_TEMPLATE) else {}),
        )
    except (jinja2.TemplateError, TypeError, ArithmeticError) as error:
        raise InputError(f"the prompt template fails: {error}; check llm.template") from None
    chat = zip(itertools.cycle(("user", "assistant")), [*words.turns, text if words.rules else text.strip()])
    return [*_system(settings, persona), *(ChatMessage(role=role, content=content) for role, content in chat)]


def plain_chat(settings: ModelSettings, text: str) -> Messages:
    """The messages for a question that no view asks."""
    return [*_system(settings), ChatMessage(role="user", content=text)]


def follow_up(said: str, response: str) -> Messages:
    """The end of what a model said, and our response to it. Some providers refuse an empty message."""
    return [ChatMessage(role="assistant", content=said[-2000:] or "..."), ChatMessage(role="user", content=response)]


def _system(settings: ModelSettings, persona: str = "") -> Messages:
    text = "\n\n".join(filter(None, [settings.system, settings.persona, persona]))
    return [ChatMessage(role="system", content=text)] if text else []


class Prompter:
    """Makes a seat's prompts, and keeps what it has found out about its model for the rest of the match."""

    def __init__(self, model: str, settings: ModelSettings) -> None:
        self.model, self.settings = model, settings
        self.native_tools = settings.tool_calls == "native" and not model.startswith(EMBEDDED)
        self.persona = ""  # For this match alone.
        self._left_out = 0
        self._histories: Mapping[int, str] = {}  # By seat: its last prompt, up to the end of the history.

    def messages(self, view: View, asides: Sequence[str]) -> Messages:
        """The prompt for a view, with the asides as further paragraphs."""
        *first, last = prompt(view, self.settings, min(self._left_out, len(view.words.events)), self.persona)
        return [*first, {**last, "content": "\n\n".join([last["content"].rstrip(), *asides])} if asides else last]

    def lasting(self, view: View, messages: Messages) -> tuple[int, int] | None:
        """The message with the view, and how much of it later prompts will repeat, to judge by the one before.

        That is all up to the end of the history while it only grows, and else the rules.
        """
        words = view.words
        index = len(words.turns) + (1 if messages[0]["role"] == "system" else 0)
        text, before = messages[index]["content"], self._histories.get(view.seat)
        rules, latest = words.rules.rstrip(), words.events[-1].rstrip() if words.events else ""
        end_of_rules = text.find(rules) + len(rules) if rules in text else 0
        end = text.rfind(latest) + len(latest) if latest and latest in text else end_of_rules
        self._histories = {**self._histories, view.seat: text[:end]}
        if before is None:
            return None
        if text.startswith(before):
            return index, end
        return index, end_of_rules if before.startswith(text[:end_of_rules]) else 0

    def trim(self, view: View) -> None:
        """Leave out the older half of the history that is still shown."""
        shown = len(view.words.events) - self._left_out
        if self.settings.on_overflow == "stop" or shown <= 0:
            why = "and llm.on_overflow is stop" if shown > 0 else "even without the history"
            raise InputError(
                f"the prompt is too long for {self.model}, {why}; "
                "use a model with a longer context, a lower llm.max_tokens or a shorter game"
            )
        self._left_out += math.ceil(shown / 2)
