"""How R and Python spell names, text and arithmetic. Users' text is never code in either."""

import ast
import keyword
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import ClassVar

from reportgen.data.terms.expressions import Factor

LONGEST_NAME = 40
LINE_WIDTH = 70
"""A list goes on in a new line after so many characters."""
MOST_SUMMANDS = 100
"""statsmodels parses a formula by recursion, so a longer sum is put in brackets, part by part."""
_LETTERS = str.maketrans({"ß": "ss", "ø": "o", "Ø": "O", "æ": "ae", "ł": "l", "%": " pct"})


class Language(ABC):
    suffix: ClassVar[str]
    reserved: ClassVar[Collection[str]]
    name_pattern: ClassVar[str]
    power: ClassVar[str]
    first_position: ClassVar[int]
    indent: ClassVar[str]
    library: ClassVar[str]
    """What goes before the name of a function such as log."""
    whole_number_hazards: ClassVar[tuple[type[ast.operator], ...]]
    """The operators that can overflow or fail on a column that is read as integers."""

    @abstractmethod
    def escape(self, character: str) -> str:
        """Spell a character that cannot be seen."""

    @abstractmethod
    def column(self, name: str) -> str:
        """Refer to a column of the data frame, outside a formula."""

    @abstractmethod
    def as_number(self, truth: ast.expr) -> ast.expr:
        """Make 1 or 0 of a comparison."""

    @abstractmethod
    def span(self, first: int, last: int) -> str:
        """Write these whole numbers and all between them, as items of a list."""

    def ranges(self, runs: Iterable[tuple[int, int]]) -> list[str]:
        spelt = ([self.span(a, b)] if b > a + 2 else map(str, range(a, b + 1)) for a, b in runs)
        return [item for items in spelt for item in items]

    def positions(self, from_zero: Iterable[int]) -> list[str]:
        return [str(position + self.first_position) for position in from_zero]

    def listed(self, items: Iterable[str], separator: str = ", ") -> str:
        """Join pieces of code, with a new line wherever one grows long."""
        return f"{separator.rstrip()}\n{self.indent}".join(_lines(items, separator))

    def strings(self, texts: Iterable[str]) -> list[str]:
        return list(map(self.string, texts))

    def string(self, text: str) -> str:
        """A literal on one line, which is also safe inside a comment."""
        quoted = text.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + "".join(c if c.isprintable() else self.escape(c) for c in quoted) + '"'

    def identifier(self, text: str, taken: Collection[str]) -> str:
        """The text itself if it is a plain name, or else the nearest one that is free."""
        stem = text
        if not re.fullmatch(self.name_pattern, text):
            letters = unicodedata.normalize("NFKD", text.translate(_LETTERS))
            words = re.findall(
                "[A-Za-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c))
            )
            stem = "_".join(words)[:LONGEST_NAME]
            stem = stem if stem[:1].isalpha() else f"x{stem}"
        stem += "_" * (stem in self.reserved)
        name, number = stem, 1
        while name in taken:
            name = f"{stem}_{(number := number + 1)}"
        return name

    def arithmetic(self, tree: ast.expr, names: Mapping[str, str]) -> str:
        """Write an expression, with the code that `names` gives for each of its variables."""
        codes = list(names.values())
        slots = {name: f"{{{position}}}" for position, name in enumerate(names)}
        text = ast.unparse(self._translated(tree, slots))
        return text.replace(" ** ", self.power).format(*codes)

    def formula_term(self, factor: Factor, names: Mapping[str, str]) -> str:
        """Write a numeric factor for a formula, where bare arithmetic means something else."""
        text = self.arithmetic(factor.tree, names)
        is_bare = isinstance(self._translated(factor.tree, {}), ast.Name | ast.Call)
        return text if is_bare and not text.startswith("(") else f"I({text})"

    def _translated(self, tree: ast.expr, slots: Mapping[str, str]) -> ast.expr:
        inner = partial(self._translated, slots=slots)
        match tree:
            case ast.Name(name):
                return ast.Name(slots.get(name, self.library + name))
            case ast.Call(ast.Name("I"), [argument]):
                return inner(argument)
            case ast.Call(ast.Name(name), [argument]):
                function = self.library + ("log" if name == "ln" else name)
                return ast.Call(ast.Name(function), [inner(argument)], [])
            case ast.UnaryOp(operator, operand):
                return ast.UnaryOp(operator, inner(operand))
            case ast.BinOp(left, operator, right):
                return ast.BinOp(inner(left), operator, inner(right))
            case ast.Compare(left, operators, [right]):
                return self.as_number(ast.Compare(inner(left), operators, [inner(right)]))
        return tree


def _lines(items: Iterable[str], separator: str) -> Iterator[str]:
    line: list[str] = []
    for item in items:
        if line and len(separator.join([*line, item])) > LINE_WIDTH:
            yield separator.join(line)
            line = []
        line.append(item)
    yield separator.join(line)


class _R(Language):
    suffix, power, library = "R", "^", ""
    first_position, indent = 1, "  "
    name_pattern = "[A-Za-z][A-Za-z0-9_.]*"
    reserved = frozenset(
        {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE"}
        | {"NULL", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
    )
    whole_number_hazards = (ast.Add, ast.Sub, ast.Mult)

    def escape(self, character: str) -> str:
        # Bytes match the file's own in any locale, which \u does not.
        return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="replace"))

    def column(self, name: str) -> str:
        return f"data${name}"

    def as_number(self, truth: ast.expr) -> ast.expr:
        return ast.Call(ast.Name("as.numeric"), [truth], [])

    def span(self, first: int, last: int) -> str:
        return f"{first}:{last}"

    def name(self, text: str) -> str:
        """A column's own name, in backticks if it needs them."""
        if text == self.identifier(text, ()):
            return text
        return "`" + self.string(text)[1:-1].replace('\\"', '"').replace("`", "\\`") + "`"

    def term(self, factors: Iterable[Factor]) -> str:
        """A term or a response, for data that were read with `check.names = FALSE`."""

        def written(factor: Factor) -> str:
            text = self.formula_term(factor, {name: self.name(name) for name in factor.variables})
            return f"factor({text})" if factor.categorical and factor.wrapped else text

        return ":".join(map(written, factors))


class _Python(Language):
    suffix, power, library = "py", " ** ", "np."
    first_position, indent = 0, "    "
    name_pattern = "[A-Za-z][A-Za-z0-9_]*"
    reserved = frozenset({*keyword.kwlist, "np", "I", "Intercept", "float"})
    whole_number_hazards = (ast.Add, ast.Sub, ast.Mult, ast.Pow)

    def escape(self, character: str) -> str:
        return character.encode("unicode_escape").decode()

    def column(self, name: str) -> str:
        return f'data["{name}"]'

    def as_number(self, truth: ast.expr) -> ast.expr:
        return ast.Call(ast.Attribute(truth, "astype"), [ast.Name("float")], [])

    def span(self, first: int, last: int) -> str:
        return f"*range({first}, {last + 1})"

    def formula(self, response: str, terms: Sequence[str]) -> str:
        """A formula is a string, in which the pieces hold only names that the script made."""
        summands = list(terms)
        for start in range(MOST_SUMMANDS, len(terms), MOST_SUMMANDS):
            summands[start] = "(" + summands[start]
            summands[min(start + MOST_SUMMANDS, len(terms)) - 1] += ")"
        summands[0] = f"{response} ~ {summands[0]}"
        return '"' + f' + "\n{self.indent}"'.join(_lines(summands, " + ")) + '"'


R, PYTHON = _R(), _Python()
