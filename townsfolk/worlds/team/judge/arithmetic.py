"""Working out an expression without running it."""

import ast
import math
import operator
import re
import statistics
from collections.abc import Callable
from typing import Any

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (min, max, abs, math.sqrt, math.log, math.log10, math.exp)},
    "round": lambda value, digits=0: round(value, int(digits)),
    "sum": lambda *values: math.fsum(values),
    "mean": lambda *values: statistics.fmean(values),
    "median": lambda *values: statistics.median(values),
    "stdev": lambda *values: statistics.stdev(values),
}
_USAGE = f"it takes only numbers with no separators, + - * / % ^, brackets, pi, and {', '.join(_FUNCTIONS)}"
_WARNED_OF = re.compile(r"\\|['\"]|\b0[xob]|(?<![\w.])[\d.][\d._]*+(?:e[-+]?[\d_]++)?+[^\W\d]", re.IGNORECASE)
"""Such as `1if`, of which Python's parser would print a warning."""


def evaluate(expression: str) -> float | str:
    """An expression's value, or a text that says what is wrong. All is in floats, so no power can take long."""
    try:
        if _WARNED_OF.search(expression) or "\0" in expression:
            return _USAGE
        value = _value(ast.parse(expression.strip().replace("^", "**"), mode="eval").body)
    except (SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        return _USAGE
    except (ArithmeticError, ValueError):
        return "it has no value"
    return float(f"{value:.15g}") + 0.0 if math.isfinite(value) else "it has no value"


def _value(node: ast.AST) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.Name(id="pi"):
            return math.pi
        case ast.UnaryOp(op=sign, operand=operand):
            return float(_OPERATORS[type(sign)](_value(operand)))
        case ast.BinOp(left=left, op=sign, right=right):
            return float(_OPERATORS[type(sign)](_value(left), _value(right)))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            values = list(map(_value, arguments))
            return float(_FUNCTIONS[name](*values)) if all(map(math.isfinite, values)) else math.nan
    raise SyntaxError(node)
