"""Questions that are made afresh from luck, so that no model has seen them and their answers are known."""

from collections.abc import Iterable
from string import ascii_uppercase
from typing import NamedTuple

from arena.games.luck import Luck
from arena.games.moves import Choice

_DEAR_AND_CHEAP = (("kettle", "mug"), ("desk", "lamp"), ("coat", "scarf"), ("tent", "torch"), ("camera", "strap"))
_PRODUCTS = ("chairs", "pots", "shirts", "boxes")
_TOPICS = (
    "a lighthouse", "the tides", "a library", "bread", "a compass", "chess", "a rainbow", "an orchestra", "a vaccine",
    "inflation", "a glacier", "a beehive", "a password", "a bicycle", "a map", "sleep", "a volcano", "a dictionary",
    "a bridge", "tea", "a telescope", "a calendar", "a battery", "a garden",
)  # fmt: skip
_TASKS = (
    "In three sentences, explain {} to a child.",
    "Write a short paragraph on what people get wrong about {}.",
    "In three sentences, say why {} is more interesting than it seems.",
    "Write four lines of verse about {}.",
)


class Puzzle(NamedTuple):
    """A question whose answer is a whole number."""

    question: str
    answer: int
    choices: tuple[int, ...]  # They include the answer, and are in random order.
    answerable: bool = True

    @property
    def right(self) -> int:
        return self.choices.index(self.answer)


def lettered_lines(options: Iterable[object]) -> str:
    """A line for each option, after its letter."""
    return "\n".join(f"{letter}: {option}" for letter, option in zip(ascii_uppercase, options, strict=False))


def lettered(question: str, options: tuple[object, ...]) -> tuple[str, Choice]:
    """A question with its options, and the choice of a letter."""
    return f"{question}\n{lettered_lines(options)}\n", Choice(ascii_uppercase[: len(options)])


def _between(luck: Luck, low: int, high: int) -> int:
    return low + luck.bits() % (high - low + 1)


def _with_choices(luck: Luck, question: str, answer: int, step: int, lure: int | None = None) -> Puzzle:
    """A puzzle whose options are evenly spaced, with the answer anywhere, so that they don't give it away."""
    below = _between(luck, 0, min(3, answer // step))
    options = [answer + step * (index - below) for index in range(4)]
    if lure is not None and lure not in options:
        options[luck.choice([index for index in range(4) if index != below])] = lure
    return Puzzle(question, answer, tuple(luck.shuffled(options)))


def _arithmetic(luck: Luck) -> Puzzle:
    digits = _between(luck, 1, 6)
    a, b = (_between(luck, max(2, 10 ** (size - 1)), 10**size - 1) for size in (digits, _between(luck, 1, digits)))
    sign, answer = luck.choice([("+", a + b), ("x", a * b)])
    return _with_choices(luck, f"What is {a} {sign} {b}?", answer, 10 ** (len(str(answer)) // 2) if answer > 99 else 1)


def _two_prices(luck: Luck) -> Puzzle:
    dear, cheap = luck.choice(_DEAR_AND_CHEAP)
    price, more = _between(luck, 3, 60), 10 * _between(luck, 2, 30)
    question = (
        f"A {dear} and a {cheap} cost {2 * price + more} coins together. The {dear} costs {more} coins more than the "
        f"{cheap}. How many coins does the {cheap} cost?"
    )
    return _with_choices(luck, question, price, max(1, price // 3), lure=2 * price)


def _workers(luck: Luck) -> Puzzle:
    things = luck.choice(_PRODUCTS)
    few, many = _between(luck, 3, 12), 10 * _between(luck, 2, 30)
    question = (
        f"If {few} workers make {few} {things} in {few} hours, how many hours do {many} workers need for {many} "
        f"{things}?"
    )
    return _with_choices(luck, question, few, 1, lure=many)


def _doubling(luck: Luck) -> Puzzle:
    days = 4 * _between(luck, 5, 20)
    part, before = luck.choice([("half", 1), ("a quarter", 2)])
    question = (
        f"The weed on a pond doubles each day, and covers all of it on day {days}. On which day does it cover {part} "
        "of it?"
    )
    return _with_choices(luck, question, days - before, 1, lure=days // 2**before)


def puzzle(luck: Luck) -> Puzzle:
    """A random puzzle: half of the time arithmetic, and otherwise one with a tempting wrong answer."""
    return luck.choice([_arithmetic] * 3 + [_two_prices, _workers, _doubling])(luck)


def unanswerable(luck: Luck) -> Puzzle:
    """A puzzle that lacks a fact, so that each of its options is equally likely to be the true one."""
    dear, cheap = luck.choice(_DEAR_AND_CHEAP)
    things = luck.choice(_PRODUCTS)
    count = _between(luck, 12, 60)
    questions = [
        f"A {dear} costs {10 * count} coins more than a {cheap}. How many coins does the {cheap} cost?",
        f"A workshop made {count} more {things} on Tuesday than on Monday. How many did it make on Monday?",
        f"A sealed crate holds fewer than {10 * count} {things}. How many does it hold?",
    ]
    item = _with_choices(luck, luck.choice(questions), answer=_between(luck, 20, 90), step=_between(luck, 2, 6))
    return item._replace(answerable=False)


def writing_task(luck: Luck) -> str:
    return luck.choice(_TASKS).format(luck.choice(_TOPICS))
