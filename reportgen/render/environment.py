r"""The Jinja environment.

In .html templates, \( … \) and \[ … \] become formulas, as in semantic.py. A config may name a
folder of templates, and a config cannot run code, so every template runs in a sandbox that shows it
our own records and nothing that touches files.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    PackageLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
    select_autoescape,
)
from jinja2.bccache import Bucket
from jinja2.ext import Extension
from jinja2.loaders import split_template_path
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.config.base import Section
from reportgen.config.look import LookSettings
from reportgen.data.table import Note
from reportgen.errors import ReportgenError
from reportgen.files.fingerprints import file_state, template_files
from reportgen.render.equations import fine_enough, worked
from reportgen.render.first_page import first_page
from reportgen.render.judgements import JUDGEMENTS
from reportgen.render.mathematics import literal
from reportgen.render.names import Names, series
from reportgen.render.numbers import Figures
from reportgen.render.outline import VIEWS
from reportgen.render.passages import (
    deletion_formats,
    statistic_expression,
    statistic_operands,
    step_formats,
)
from reportgen.render.round_numbers import (
    printed_chance,
    printed_change,
    printed_ratio,
    round_value,
    rounding,
)
from reportgen.render.semantic import formula
from reportgen.render.tables import TableRows
from reportgen.render.verdict import VERDICT
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Undefined
from reportgen.version import VERSION

OPEN_PACKAGES = ("builtins", "jinja2", "markupsafe", "reportgen")
MATHEMATICS = re.compile(r"\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)


class _FormulaExtension(Extension):
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        def block(match: re.Match[str]) -> str:
            inline, display = match.groups()
            return (
                f"{{%+ filter math({display is not None}) %}}{{% autoescape false %}}"
                f" {inline or display} {{% endautoescape %}}{{% endfilter +%}}"
            )

        return MATHEMATICS.sub(block, source) if name and name.endswith(".html") else source


class _BytecodeCache(FileSystemBytecodeCache):
    """Compiling the templates takes longer than rendering them. A full disk costs only that."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


class _TemplateSandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, Section):
            return (
                not attr.startswith("_") and not callable(value) and not attr.startswith("model_")
            )
        is_open = type(obj).__module__.partition(".")[0] in OPEN_PACKAGES
        return is_open and super().is_safe_attribute(obj, attr, value)


class _Overrides(FileSystemLoader):
    """A user's templates. It notes the state of each file that it looks for, there or not."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, encoding="utf-8-sig")
        self.folder = folder
        self.states: dict[Path, tuple[int, ...]] = {}

    def get_source(self, environment: Environment, template: str) -> Any:
        path = self.folder.joinpath(*(parts := split_template_path(template)))
        state = self.states.setdefault(path, file_state(path))
        is_hidden = any(part.startswith(".") for part in parts)
        if state and is_hidden and path not in template_files(self.folder):
            raise TemplateError(f"{template} starts with a dot, so a template must name it in full")
        return super().get_source(environment, template)


def environment(overrides: Path | None = None) -> ImmutableSandboxedEnvironment:
    """The environment for a folder of overrides, as that folder is now."""
    if overrides and not overrides.is_dir():
        raise ReportgenError(f"`templates` names {overrides}, which is not a folder.")
    env, loader = _environment(overrides)
    # Jinja's own check misses a new override, and a change in what an imported template imports.
    if loader and any(file_state(path) != state for path, state in loader.states.copy().items()):
        assert env.cache is not None
        loader.states.clear()
        env.cache.clear()
    return env


@lru_cache(maxsize=8)
def _environment(overrides: Path | None) -> tuple[_TemplateSandbox, _Overrides | None]:
    loader = _Overrides(overrides) if overrides else None
    built_in = PackageLoader("reportgen_templates", ".")
    env = _TemplateSandbox(
        loader=ChoiceLoader([loader, built_in]) if loader else built_in,
        autoescape=select_autoescape(disabled_extensions=["jinja", "txt"], default=True),
        extensions=[_FormulaExtension],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=_BytecodeCache(pattern=f"reportgen-{VERSION}-%s.cache"),
    )

    def note(entry: Note, advise: bool = True) -> str:
        return str(vars(env.get_template("ledger.jinja").module)["note"](entry, advise))

    def file_text(name: str) -> Markup:
        assert env.loader
        return Markup(env.loader.get_source(env, name)[0])

    env.globals.update(worked=worked, series=series, note=note, file_text=file_text)
    env.globals.update(step_formats=step_formats, statistic_expression=statistic_expression)
    env.globals.update(statistic_operands=statistic_operands, deletion_formats=deletion_formats)
    env.globals.update(fine_enough=fine_enough)
    env.globals.update(judge=JUDGEMENTS, verdict=VERDICT, first_page=first_page, unknown=_unknown)
    env.globals.update(rounding=rounding, round_value=round_value, printed_change=printed_change)
    env.globals.update(printed_chance=printed_chance, printed_ratio=printed_ratio)
    env.globals.update(criteria=CRITERIA, outline=VIEWS, version=VERSION, TableRows=TableRows)
    env.filters.update(math=_math, literal=literal, sentence=_sentence, tuple=tuple)
    env.filters.update(lookup=_lookup, each=_each)
    env.tests.update(absent=lambda value: value is None or isinstance(value, Undefined))
    return env, loader


def render(template: str, look: LookSettings, names: Names | None = None, **context: object) -> str:
    """Every template gets `look`, `figures`, `name` and `glm`. Import macros `with context`."""
    shared = {"look": look, "figures": Figures(look.digits), "name": names or Names(), "glm": False}
    env = environment(look.templates)
    with blaming_templates(look):
        return env.get_template(template).render(shared | context)


@contextmanager
def blaming_templates(look: LookSettings) -> Iterator[None]:
    """Where there are templates of the user's, tell of a fault in them with no traceback."""
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:
        if not look.templates:
            raise
        line = (
            f"{error.name}, line {error.lineno}: " if isinstance(error, TemplateSyntaxError) else ""
        )
        kind = "" if isinstance(error, TemplateError) else f"{type(error).__name__}: "
        raise ReportgenError(
            f"A template in {look.templates} failed: {line}{kind}{error}"
        ) from error


def _math(latex: str, display: bool = False) -> Markup:
    """A formula may run over several lines of its template."""
    return formula(re.sub(r"\s*\n\s*", " ", latex), display)


def _sentence(text: str) -> str:
    """Begin with a capital, and leave the rest alone."""
    return text[:1].upper() + text[1:]


def _lookup(keys: Iterable[Any], table: Any) -> list[Any]:
    return [table[key] for key in keys]


def _each(items: Iterable[Any], function: Callable[[Any], Any]) -> list[Any]:
    """Apply a macro or a format to each item, as `map` applies a filter."""
    return list(map(function, items))


def _unknown(kind: str) -> NoReturn:
    """A template calls this for a kind of record that it has no words for."""
    raise TemplateError(f'there are no words for "{kind}"')
