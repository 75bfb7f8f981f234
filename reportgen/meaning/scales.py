"""From the scale on which the response is modelled back to the one on which it was measured."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from math import e, expm1, inf, isfinite, log
from typing import Literal

import numpy as np
from scipy.special import expit

from reportgen.data import Design
from reportgen.data.terms.expressions import Factor
from reportgen.stats.basis import Array
from reportgen.stats.fit import Undefined
from reportgen.stats.inference.effects import Estimate

_BASES = {"log": e, "ln": e, "log2": 2.0, "log10": 10.0}

Inverse = Callable[[Array], Array]


@dataclass(frozen=True)
class Scale:
    """How a change in the modelled response is told.

    On a linear scale it is a difference. On a ratio scale it is a share: 0.1 is 10% more. On a
    curved one it is the difference in the original units, for a row whose prediction is typical.
    On the scale of odds, the original units are probabilities and a change is a share of the odds.
    """

    kind: Literal["linear", "ratio", "odds", "curved"]
    measured: str
    """The name of what the original units measure."""
    inverse: Inverse = np.positive
    typical: float = 0.0

    @property
    def bends(self) -> bool:
        """Whether the original units differ from the model's by more than a name."""
        return self.kind != "linear"

    def original(self, values: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.inverse(np.asarray(values, dtype=np.float64))

    def interval(self, lower: Array, upper: Array) -> tuple[Array, Array]:
        """The ends change places where the transformation falls, as a reciprocal does."""
        ends = self.original(lower), self.original(upper)
        return np.minimum(*ends), np.maximum(*ends)

    def change(self, difference: float) -> float:
        if self.kind == "linear":
            return difference
        if self.kind == "odds":
            return expm1(difference) if difference < 700 else inf
        before, after = self.original(self.typical + np.array([-0.5, 0.5]) * difference)
        with np.errstate(all="ignore"):
            return float(after / before - 1 if self.kind == "ratio" else after - before)

    def told(self, estimate: Estimate) -> Estimate:
        lower, upper = estimate.lower, estimate.upper
        if isinstance(lower, Undefined) or isinstance(upper, Undefined):
            return Estimate(self.change(estimate.value), lower, upper)
        value, ends = self.change(estimate.value), sorted(map(self.change, (lower, upper)))
        if not all(map(isfinite, ends)):
            return Estimate(value, Undefined("too_large"), Undefined("too_large"))
        return Estimate(value, *ends)


def scale_of(design: Design) -> Scale:
    """A response that cannot be undone, or that is only in other units, is taken as it stands."""
    response, y = design.response_factor, np.asarray(design.rows.y)
    if design.family == "binomial":
        return Scale("odds", response.name, expit)
    if design.family != "normal":
        return Scale("ratio", response.name, np.exp)
    match response.tree:
        case ast.Call(ast.Name(name), [inner]) if name in _BASES and not _is_shifted(inner):
            rate = log(_BASES[name])
            measured = Factor.of(inner, response.variables).name
            return Scale("ratio", measured, lambda values: np.exp(rate * values))
    inverse = _inverse(response.tree) if not response.is_column else None
    if inverse and len(response.variables) == 1:
        (name,) = response.variables
        scale = Scale("curved", name, inverse, float(np.average(y, weights=design.rows.weights)))
        low, middle, high = scale.original(np.linspace(y.min(), y.max(), 3))
        bends = abs(low + high - 2 * middle) > 1e-9 * abs(high - low)
        if bends and np.allclose(scale.original(y), design.probe.numbers(name), atol=0):
            return scale
    return Scale("linear", response.name)


def _is_shifted(tree: ast.expr) -> bool:
    match tree:
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return _constant(left) is not None or _constant(right) is not None
    return False


def _constant(tree: ast.expr) -> float | None:
    match tree:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(ast.USub(), operand) if (value := _constant(operand)) is not None:
            return -value
        case ast.BinOp(left, ast.Div(), right) if (a := _constant(left)) and (
            b := _constant(right)
        ):
            return a / b
    return None


def _inverse(tree: ast.expr) -> Inverse | None:
    if isinstance(tree, ast.Name):
        return np.positive
    if not (step := _outermost(tree)) or not (rest := _inverse(step[1])):
        return None
    return lambda values: rest(step[0](values))


def _outermost(tree: ast.expr) -> tuple[Inverse, ast.expr] | None:
    """What undoes the last operation, and what that operation was applied to."""
    match tree:
        case ast.Call(ast.Name(name), [inner]) if name in _BASES:
            return lambda v: _BASES[name] ** v, inner
        case ast.Call(ast.Name("log1p" | "exp" | "sqrt" as name), [inner]):
            undo: dict[str, Inverse] = {"log1p": np.expm1, "exp": np.log, "sqrt": _root(0.5)}
            return undo[name], inner
        case ast.UnaryOp(ast.USub(), inner):
            return np.negative, inner
        case ast.BinOp(inner, operator, right) if c := _constant(right):
            after: dict[type, Inverse] = {
                ast.Add: lambda v: v - c,
                ast.Sub: lambda v: v + c,
                ast.Mult: lambda v: v / c,
                ast.Div: lambda v: v * c,
                ast.Pow: _root(c),
            }
            return after[type(operator)], inner
        case ast.BinOp(left, operator, inner) if k := _constant(left):
            before: dict[type, Inverse] = {
                ast.Add: lambda v: v - k,
                ast.Sub: lambda v: k - v,
                ast.Mult: lambda v: v / k,
                ast.Div: lambda v: _root(-1)(v / k),
                ast.Pow: lambda v: np.log(v) / np.log(k),
            }
            return before[type(operator)], inner
    return None


def _root(power: float) -> Inverse:
    """A prediction below zero, which no power gives, is taken as the limit at zero."""
    return lambda values: np.maximum(values, 0) ** (1 / power)
