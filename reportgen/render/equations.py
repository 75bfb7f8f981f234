"""Worked equations that are true as printed.

One expression gives both the LaTeX and the arithmetic. Its operands get more digits until a
calculator, given them as printed, would give the printed result. An expression that does not give
the result at all is an error, so rendering a page tests its formulas.
"""

import ast
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache

from reportgen.render.numbers import Format, as_tex

DOUBLE_DIGITS = 17

ROUNDING = Decimal("1e-9")
"""The relative error that rounding may have left in the result and in each operand."""

FULL_PRECISION = (1e-150, 1e150)
"""Outside this range a product of floats may have overflowed, or lost digits to underflow."""

OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
FUNCTIONS: dict[str, Callable[[Decimal], Decimal]] = {
    "ln": Decimal.ln,
    "exp": Decimal.exp,
    "sqrt": Decimal.sqrt,
}


def worked(
    expression: str,
    result: float,
    form: Format,
    /,
    stack: bool = True,
    printed_as: Mapping[str, Format] | None = None,
    **operands: float,
) -> str:
    """LaTeX for `expression = result`, with the operands' values in place of their names.

    The expression is Python arithmetic, with ln, exp and sqrt. `stack` sets each outermost
    division as a fraction, which suits a display. `printed_as` gives the format in which the text
    around the equation has an operand. It is kept wherever the equation is then still true.
    Raises ValueError if the expression misses the result by more than rounding explains.
    """
    tree = _parse(expression)
    if not _agrees(tree, operands, result, form):
        raise ValueError(f"{expression} with {operands} does not give the result, {result}.")
    printed, got = _printed(tree, result, form, printed_as or {}, operands)
    if printed_as and not _gives(got, result, form):
        printed, got = _printed(tree, result, form, {}, operands)
    assert got is not None
    return f"{_tex(tree, printed, stack)} = {without_a_half(got, form).tex(got)}"


def fine_enough(
    expression: str, result: float, form: Format, starts: Mapping[str, Format], /, **operands: float
) -> Mapping[str, Format]:
    """Add digits to the formats of some operands, until the equation is true with them."""
    tree, found = _parse(expression), starts
    for _ in range(DOUBLE_DIGITS - min(start.digits for start in starts.values()) + 1):
        if _gives(_printed(tree, result, form, found, operands)[1], result, form):
            return found
        found = {name: own.finer() for name, own in found.items()}
    return starts


def without_a_half(value: float, form: Format) -> Format:
    """Add a digit where calculators would round the value in different ways."""
    return form.finer() if _is_a_half(value, form) else form


def _printed(
    tree: ast.expr,
    result: float,
    form: Format,
    printed_as: Mapping[str, Format],
    operands: Mapping[str, float],
) -> tuple[dict[str, str], float | None]:
    """Print the operands with the fewest digits that give the result, and say what they give."""
    fixed = {name: own.text(operands[name]) for name, own in printed_as.items() if name in operands}
    free = {name: value for name, value in operands.items() if name not in fixed}
    got = None
    for digits in range(form.digits + 1, max(form.digits + 1, DOUBLE_DIGITS) + 1):
        printed = fixed | {name: _operand(value, digits) for name, value in free.items()}
        with suppress(ArithmeticError):
            got = float(_evaluate(tree, printed))
        # Operands that are whole as printed, such as a problem's givens, have no more to give.
        if _gives(got, result, form) or all(float(printed[n]) == v for n, v in free.items()):
            break
    return printed, got


def _gives(got: float | None, result: float, form: Format) -> bool:
    return got is not None and form.text(got) == form.text(result) and not _is_a_half(got, form)


def _agrees(tree: ast.expr, operands: Mapping[str, float], result: float, form: Format) -> bool:
    """Whether the expression gives the result as printed, or else as nearly as rounding allows.

    Each operand is nudged in turn, so the allowance grows with any cancellation.
    """
    least, most = FULL_PRECISION
    if not all(least < abs(value) < most for value in operands.values() if value):
        return True
    exact = {name: Decimal(float(value)) for name, value in operands.items()}
    try:
        value = _evaluate(tree, exact)
    except ArithmeticError:
        return False
    if form.text(float(value)) == form.text(result):
        return True
    nudged = (_evaluate(tree, exact | {name: exact[name] * (1 - ROUNDING)}) for name in exact)
    allowance = ROUNDING * abs(value) + sum(abs(other - value) for other in nudged)
    return abs(value - Decimal(float(result))) <= allowance


def _is_a_half(value: float, form: Format) -> bool:
    """Whether the value lies where calculators round in different ways."""
    return form.text(value * (1 - 1e-15)) != form.text(value * (1 + 1e-15))


@cache
def _parse(expression: str) -> ast.expr:
    return ast.parse(expression, mode="eval").body


def _operand(value: float, digits: int) -> str:
    return Format(digits, trim="exact").text(value)


def _evaluate(node: ast.expr, printed: Mapping[str, str | Decimal]) -> Decimal:
    match node:
        case ast.Name(name):
            return Decimal(printed[name])
        case ast.Constant(int(value)):
            return Decimal(value)
        case ast.BinOp(left, op, right):
            return OPERATORS[type(op)](_evaluate(left, printed), _evaluate(right, printed))
        case ast.Call(ast.Name(function), [argument]):
            return FUNCTIONS[function](_evaluate(argument, printed))
    raise ValueError(f"{ast.unparse(node)} is not arithmetic")


def _binding(node: ast.expr, printed: Mapping[str, str], stack: bool) -> int:
    """Rank how tightly a node binds: a negative number, a sum, a product, or anything else."""
    match node:
        case ast.Name(name):
            return 0 if printed[name].startswith("-") else 2 if "e" in printed[name] else 3
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            return 1
        case ast.BinOp(op=ast.Mult()):
            return 2
        case ast.BinOp(op=ast.Div()) if not stack:
            return 2
    return 3


def _tex(node: ast.expr, printed: Mapping[str, str], stack: bool) -> str:
    def part(child: ast.expr, least: int = 0, stack: bool = stack) -> str:
        tex = _tex(child, printed, stack)
        if _binding(child, printed, stack) >= least:
            return tex
        return rf"\left({tex}\right)" if r"\frac" in tex else f"({tex})"

    match node:
        case ast.Name(name):
            return as_tex(printed[name])
        case ast.BinOp(left, ast.Add(), right):
            return f"{part(left)} + {part(right, 1)}"
        case ast.BinOp(left, ast.Sub(), right):
            return f"{part(left)} - {part(right, 2)}"
        case ast.BinOp(left, ast.Mult(), ast.Call() as right):
            return f"{part(left, 2)} {part(right)}"
        case ast.BinOp(left, ast.Mult(), right):
            return rf"{part(left, 2)} \times {part(right, 2)}"
        case ast.BinOp(left, ast.Div(), right) if stack:
            return rf"\frac{{{part(left, stack=False)}}}{{{part(right, stack=False)}}}"
        case ast.BinOp(left, ast.Div(), right):
            return f"{part(left, 2)}/{part(right, 3)}"
        case ast.BinOp(left, ast.Pow(), right):
            return f"{part(left, 3, stack=False)}^{{{part(right, stack=False)}}}"
        case ast.Call(ast.Name("sqrt"), [argument]):
            return rf"\sqrt{{{part(argument)}}}"
        case ast.Call(ast.Name("exp"), [argument]):
            return f"e^{{{part(argument, stack=False)}}}"
        case ast.Call(ast.Name("ln"), [argument]):
            return rf"\ln {part(argument, 3)}"
    return ast.unparse(node)
