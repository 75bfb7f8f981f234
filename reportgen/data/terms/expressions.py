"""Arithmetic on columns. Nothing is handed to `eval`: a checked tree is walked with numpy."""

import ast
import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "log": np.log,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "I": np.positive,
}
CONSTANTS = {"pi": np.pi}
_OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_WHOLE_POWER = re.compile(r" \*\* (\d+)(?![\d.e]| \*\*)")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Factor:
    """A column or a function of columns. A term is one of these, or a product of several."""

    key: str
    """The same for every spelling, such as x^2 and I(x**2)."""
    categorical: bool
    name: str = field(compare=False)
    tree: ast.expr = field(compare=False)
    """Its names are the table's own, whatever characters those hold."""
    variables: tuple[str, ...] = field(compare=False)
    wrapped: bool = field(default=False, compare=False)
    """Whether its name has I() or C() around `tree`."""

    @classmethod
    def of(cls, tree: ast.expr, variables: tuple[str, ...], categorical: bool = False) -> "Factor":
        name = tree.id if isinstance(tree, ast.Name) else ast.unparse(tree).replace(" ** ", "^")
        match tree:
            case ast.Call(ast.Name("I" | "C"), [inner]):
                return cls(ast.dump(inner), categorical, name, inner, variables, wrapped=True)
        return cls(ast.dump(tree), categorical, name, tree, variables)

    @property
    def is_column(self) -> bool:
        return isinstance(self.tree, ast.Name)

    @property
    def degree(self) -> int:
        match self.tree:
            case ast.BinOp(_, ast.Pow(), ast.Constant(int(degree))) if degree > 1:
                return degree
        return 1

    def labelled(self, labels: Mapping[str, str]) -> str:
        """Its name with labels for columns, and whole powers raised: Rainfall² for rain^2."""
        if self.name in labels:
            return labels[self.name]
        tree = deepcopy(self.tree)
        functions = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id in self.variables and node not in functions:
                node.id = f"{{{self.variables.index(node.id)}}}"
        pattern = _WHOLE_POWER.sub(lambda m: m[1].translate(_SUPERSCRIPTS), ast.unparse(tree))
        text = pattern.replace(" ** ", "^").format(*(labels.get(v, v) for v in self.variables))
        if self.is_column:
            return text if self.variables[0] in labels else self.name
        return f"I({text})" if self.wrapped else text

    def raised(self, degree: float) -> "Factor":
        if degree == 1:
            return self
        return self._with(ast.BinOp(self.tree, ast.Pow(), ast.Constant(degree)))

    def lower_powers(self) -> list["Factor"]:
        """x and x^2 for x^3. For a centred power such as (x − 5)^2, x itself."""
        if not isinstance(self.tree, ast.BinOp) or self.degree == 1:
            return []
        base = first = self._with(self.tree.left)
        match base.tree:
            case ast.BinOp(ast.Name() as column, ast.Add() | ast.Sub(), ast.Constant()):
                first = self._with(column)
        powers = (base.raised(degree) for degree in range(2, self.degree))
        return [*first.lower_powers(), first, *powers]

    def _with(self, tree: ast.expr) -> "Factor":
        """Wrapped in I() wherever a formula would read the expression in another way."""
        base = tree.left if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Pow) else tree
        bare = isinstance(base, ast.Name | ast.Call)
        return Factor.of(tree if bare else ast.Call(ast.Name("I"), [tree], []), self.variables)


def forbidden(tree: ast.expr) -> ast.expr | None:
    """The first part of the tree that is not plain arithmetic, if any."""
    parts = _parts(tree)
    return tree if parts is None else next(filter(None, map(forbidden, parts[1])), None)


def evaluate(tree: ast.expr, columns: Mapping[str, Array]) -> Array:
    """NaN or infinite where a value lies outside a function's domain."""
    match tree:
        case ast.Name(name):
            return columns[name] if name in columns else np.array(CONSTANTS[name])
        case ast.Constant(int(number) | float(number)):
            return np.array(float(str(number)))
    function, arguments = _parts(tree) or (np.positive, [])
    values = [evaluate(argument, columns) for argument in arguments]
    with np.errstate(all="ignore"):
        result = np.array(function(*values), dtype=np.float64)
    # A comparison or a zeroth power would turn an undefined value into a number.
    return np.where(np.isnan(values[0]) | np.isnan(values[-1]), np.nan, result)


def _parts(tree: ast.expr) -> tuple[Callable[..., Array], list[ast.expr]] | None:
    match tree:
        case ast.Name() | ast.Constant(int() | float()):
            return np.positive, []
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            return FUNCTIONS[name], [argument]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)], [operand]
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if (
            type(op) in _OPERATORS
        ):
            return _OPERATORS[type(op)], [left, right]
    return None
