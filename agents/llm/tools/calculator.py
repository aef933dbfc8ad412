"""Arithmetic on an expression's syntax tree. Nothing is run as code, and no number can grow past a bound."""

import ast
import math
import operator
import warnings
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from arena.common.numbers import exact
from arena.common.text import normal

MAX_CHARACTERS = 500
MAX_BITS = 1000

Real = Fraction | float


def _power(base: Real, exponent: Real) -> Real:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 1:
        bits = max(base.numerator.bit_length(), base.denominator.bit_length())
        if bits * abs(exponent) <= MAX_BITS:
            return base ** int(exponent)
    return math.pow(base, exponent)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda value, places=0: round(value, max(-300, min(300, int(places)))),
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "floor", "ceil")},
}


def calculator(expression: str) -> str:
    """Work out arithmetic, such as (3 * 5 + 2) / 4. It knows + - * / // % ^ and abs, min, max, round, sqrt, exp, log,
    floor and ceil.
    """
    if len(expression) > MAX_CHARACTERS:
        raise ValueError(f"the expression is longer than {MAX_CHARACTERS} characters")
    text = normal(expression).translate(str.maketrans("×÷−", "*/-")).replace("^", "**").strip().rstrip("=")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
        value = _value(tree.body)
    except (SyntaxError, RecursionError, MemoryError, TypeError):
        raise ValueError("that is not an arithmetic expression") from None
    except ZeroDivisionError:
        raise ValueError("it divides by zero") from None
    except OverflowError:
        raise ValueError("a number in it is too large") from None
    return str(value) if isinstance(value, Fraction) and value.denominator == 1 else f"{float(value):.12g}"


def _value(node: ast.expr) -> Real:
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            result = exact(value) if math.isfinite(value) else value
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(left), _value(right))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(operand))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            result = _FUNCTIONS[name](*map(_value, arguments))
        case _:
            raise SyntaxError
    if not math.isfinite(result):
        raise OverflowError
    result = Fraction(result) if isinstance(result, int) else result
    return float(result) if isinstance(result, Fraction) and result.denominator.bit_length() > MAX_BITS else result
