"""The templates in an instructor's text. A config may come from anyone, so they can do little:
arithmetic on the values, conditions and short loops, with no methods, macros or long strings."""

import math
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from jinja2 import (
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
    UndefinedError,
    meta,
    nodes,
    pass_context,
)
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import SandboxedEnvironment

from reportgen.errors import ReportgenError, nearest
from reportgen.handout.values import Values

DEEPEST_LOOP = 2
LONGEST_LIST = 30
FILTERS = ("abs", "first", "last", "length", "max", "min")
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)
_COLLECTIONS: tuple[type[nodes.Node], ...] = (nodes.List, nodes.Tuple, nodes.Dict)
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "*": operator.mul,
    "%": operator.mod,
    "**": math.pow,
}
_APART = "\ue002"
_OPENING = re.compile(r"\{(?=[{%#])")
_BARE = re.compile(r"\{\{[^\s.(\[{}][^.(\[{}]*\}\}")
_TOKEN = re.compile(r""""[^"\n]*"|(?<![\w}])'[^'\n]*'|[{}\\^]""")
_ADVICE = "If {{ is meant as LaTeX, put a space between the braces."


class Rounded(float):
    """What the `round` filter gives: a number that prints with just so many decimals."""

    decimals: int


def _round(value: float, decimals: int = 0) -> Rounded:
    rounded = Rounded(round(float(value), decimals))
    rounded.decimals = min(max(decimals, 0), 12)
    return rounded


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(_ARITHMETIC)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return isinstance(obj, LoopContext) and attr in ("index", "first", "last")

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> float:
        """Work in floating point, so that nothing can grow without bound."""
        result = _ARITHMETIC[operator](float(left), float(right))
        whole = isinstance(left, int) and isinstance(right, int) and abs(result) < 1e15
        return int(result) if whole and result.is_integer() else result


def _environment(finalize: Callable[..., str]) -> _Sandbox:
    # The optimiser would work out constant expressions while compiling, outside the sandbox.
    env = _Sandbox(
        undefined=StrictUndefined,
        finalize=finalize,
        optimized=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    env.globals.clear()
    env.filters = {name: env.filters[name] for name in FILTERS} | {"round": _round}
    return env


def fill(text: str, values: Callable[[set[str]], Values], show: Callable[[object], str]) -> str:
    """The text, with `show` of each value in its place. `values` is told the names in use."""

    @pass_context
    def finalize(context: Context, value: object) -> str:
        # Printing what does not exist raises the error that names it.
        return str(value) if isinstance(value, StrictUndefined) else show(value)

    env = _environment(finalize)
    with _explained():
        tree = env.parse(_OPENING.sub(_kept_from_jinja, text.replace(_APART, "")))
        return env.from_string(tree).render(_checked(tree, values)).replace(_APART, "")


def _kept_from_jinja(brace: re.Match[str]) -> str:
    """Part a brace from what follows it, unless the two open a value or a statement."""
    text, at = brace.string, brace.start()
    if text.startswith("{%", at):
        is_ours = bool(re.compile(r"[-+]?[ \t]*[a-z]+\b.*?%\}", re.DOTALL).match(text, at + 2))
    elif text.startswith("{#", at):
        is_ours = bool(re.compile(r"(?![0-9]).*?#\}", re.DOTALL).match(text, at + 2))
    else:
        is_ours = not text.startswith("{{{", at) and _is_value(text, at)
    return "{" if is_ours else "{" + _APART


def _is_value(text: str, at: int) -> bool:
    r"""Tell {{ n }} from the two braces of \frac{{\hat\beta}_1}{se} and of \mathbf{{x}}."""
    if re.search(r"([_^}]|\\[a-zA-Z]+)$", text[max(at - 30, 0) : at]) and _BARE.match(text, at):
        return False
    depth = 0
    for token in _TOKEN.finditer(text, at + 2):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token[0] in ("\\", "^") or depth < 0:
            return text.startswith("}}", token.start())
    return True


def evaluate(expression: str, values: Callable[[set[str]], Values]) -> object:
    found: list[object] = []

    def keep(value: object) -> str:
        found.append(value)
        return ""

    fill(expression if "{{" in expression else f"{{{{ {expression} }}}}", values, keep)
    if len(found) != 1:
        raise ReportgenError(f'"{expression}" must be one expression.')
    return found[0]


def _checked(tree: nodes.Template, values: Callable[[set[str]], Values]) -> Values:
    _check_node(tree, loops=0)
    names = meta.find_undeclared_variables(tree)
    known = values(names)
    for name in sorted(names - known.keys()):
        raise ReportgenError(f'"{name}" is not a value here. {nearest(name, known)}\n{_ADVICE}')
    return known


def _check_node(node: nodes.Node, loops: int) -> None:
    loops += isinstance(node, nodes.For)
    forbidden = isinstance(node, nodes.Stmt) and not isinstance(node, _STATEMENTS)
    if forbidden or isinstance(node, nodes.Concat) or getattr(node, "recursive", False):
        raise ReportgenError("Its text may use values, `if`, `for` and `set`, and nothing more.")
    if loops > DEEPEST_LOOP or len(getattr(node, "items", ())) > LONGEST_LIST:
        raise ReportgenError(
            f"Loops may be {DEEPEST_LOOP} deep, and lists {LONGEST_LIST} items long."
        )
    if isinstance(node, nodes.Assign) and any(node.find_all(_COLLECTIONS)):
        raise ReportgenError("`set` may name a value, and not a new list.")
    if isinstance(node, nodes.Const) and len(str(node.value)) > 200:
        raise ReportgenError("A quoted string may be 200 characters long.")
    for child in node.iter_child_nodes():
        _check_node(child, loops)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        raise ReportgenError(
            f"Line {error.lineno} of its text is not a valid template: {error.message}\n{_ADVICE}"
        ) from error
    except (UndefinedError, KeyError) as error:
        missing = str(error).replace("'dict object' has no attribute ", "")
        raise ReportgenError(f"Its text uses {missing}, which does not exist.") from error
    except (TemplateError, ArithmeticError, TypeError, ValueError, RecursionError) as error:
        raise ReportgenError(f"A value in its text cannot be worked out: {error}.") from error
