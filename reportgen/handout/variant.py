"""One student's problems, posed and solved."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from reportgen.config.handout import HandoutSettings, ProblemSettings
from reportgen.config.handout_givens import FileGivens, SimulatedGivens, TableGivens
from reportgen.errors import ReportgenError, nearest
from reportgen.handout.answers import close_calls
from reportgen.handout.givens import Data, Givens, read_data, read_printed
from reportgen.handout.problems import TYPES
from reportgen.handout.problems.base import Request, Solution
from reportgen.handout.record import Cells, PosedProblem
from reportgen.handout.roster import Student
from reportgen.handout.simulation import generator, sample, simulate
from reportgen.handout.simulation.measurement import as_data, could_be_drawn
from reportgen.handout.stand_in import Average, stated_average
from reportgen.render.numbers import Figures
from reportgen.stats.fit import Subset

FEWEST_TO_WITHHOLD = 3
"""With fewer terms, every pair of models may hold an answer, so no draw is rejected for that."""


@dataclass(frozen=True)
class HandedOut:
    """What a student was given before, and so gets again."""

    files: Mapping[str, Cells] = field(default_factory=dict)
    problems: Sequence[PosedProblem] | None = ()
    """They are None for a sheet of release 0.1.0, which kept no record of them."""

    def models(self, number: int, kind: str) -> Sequence[Sequence[str]] | None:
        if self.problems is None:
            return ()
        same = [posed for posed in self.problems[number - 1 : number] if posed.type == kind]
        return same[0].models or None if same else None


NEW_STUDENT = HandedOut()


@dataclass(frozen=True)
class Problem:
    number: int
    settings: ProblemSettings
    givens: Givens | None
    marks: dict[str, float]
    """The marks of each of the type's parts that is asked, in order."""
    automatic: dict[str, float]
    """Of each part's marks, those that its answers alone earn."""
    posed: object
    solution: Solution
    printed_models: tuple[tuple[str, ...], ...]
    gives_away: bool
    """Whether it prints a model that another problem asks for."""

    @property
    def is_safe(self) -> bool:
        answers = self.solution.answers
        return all(answer.safe for part in self.marks for answer in answers.get(part, ()))


@dataclass(frozen=True)
class Variant:
    settings: HandoutSettings
    student: Student
    problems: tuple[Problem, ...]
    files: dict[str, Data]
    """Each set of observations, by the name of its file."""


class _Located(ReportgenError):
    """It already says where."""


@contextmanager
def inside(place: str) -> Iterator[None]:
    """Make errors say which problem or givens they belong to."""
    try:
        yield
    except _Located:
        raise
    except ReportgenError as error:
        raise _Located(f"{place}: {error}") from error


def place_of(number: int, settings: ProblemSettings) -> str:
    return f"Problem {number} ({settings.title or settings.type})"


def file_names(settings: HandoutSettings) -> dict[str, str]:
    """Name the file of each set of observations. Those that students must open come first."""
    problems = sorted(settings.problem, key=lambda problem: not TYPES[problem.type].uses_file)
    used = dict.fromkeys(settings.givens_of(problem) or "" for problem in problems)
    observed = [n for n in used if isinstance(settings.givens.get(n), FileGivens | SimulatedGivens)]
    return {name: f"data-{at}.csv" if at > 1 else "data.csv" for at, name in enumerate(observed, 1)}


def make_variant(
    settings: HandoutSettings, student: Student, before: HandedOut = NEW_STUDENT
) -> Variant:
    """Each set of givens has a random stream of its own, so none depends on another."""
    problems: list[Problem] = []
    names, files = file_names(settings), {}
    for name in dict.fromkeys(map(settings.givens_of, settings.problem)):
        with inside(f"[givens.{name}]"):
            earlier = before.files.get(names.get(name or "", ""))
            problems += _Setter(settings, student, name, before).problems(earlier)
        if name is not None and isinstance(data := problems[-1].givens, Data):
            files[name] = data
    problems.sort(key=lambda problem: problem.number)
    return Variant(settings, student, tuple(problems), {names[name]: files[name] for name in names})


@dataclass(frozen=True)
class _Setter:
    """It sets one student's problems on one set of givens."""

    settings: HandoutSettings
    student: Student
    name: str | None
    before: HandedOut

    @property
    def seed(self) -> tuple[str, ...]:
        return self.settings.seed, self.student.id, self.name or ""

    def problems(self, earlier: Cells | None) -> list[Problem]:
        """`earlier` is the data file that the student already has, if there is one."""
        rule, rng = self.settings.stepping_rule, generator(*self.seed)
        again = partial(self._solved, before=self.before)
        match None if self.name is None else self.settings.givens[self.name]:
            case SimulatedGivens() as simulation if earlier and could_be_drawn(simulation, earlier):
                return again(as_data(simulation, earlier, rule))
            case SimulatedGivens() as simulation:
                return simulate(simulation, rule, rng, self._solved_if_clear)
            case FileGivens() as file:
                whole = read_data(file, rule)
                rows = _rows_in(whole, earlier) if earlier else []
                if not file.sample:
                    return again(whole) if len(rows) == whole.source.n else self._solved(whole)
                if len(rows) == file.sample:
                    return again(whole.taking(rows))
                drawn = sample(whole, file.sample, rng, lambda d: bool(self._solved_if_clear(d)))
                return self._solved(drawn)
            case TableGivens() as table:
                printed = read_printed(table)
                stated = (stated_average(printed, *entry) for entry in table.average.items())
                return again(printed, average=next(stated, None))
            case figures:
                return again(figures)

    def _solved_if_clear(self, data: Data) -> list[Problem] | None:
        problems = self._solved(data)
        selects = any(problem.settings.type in ("selection", "analysis") for problem in problems)
        leaks = any(problem.gives_away and not problem.settings.models for problem in problems)
        if leaks and len(data.source.names) >= FEWEST_TO_WITHHOLD:
            return None
        is_close = selects and any(close_calls(data.selection))
        return problems if not is_close and all(problem.is_safe for problem in problems) else None

    def _solved(
        self, givens: Givens | None, before: HandedOut = NEW_STUDENT, average: Average | None = None
    ) -> list[Problem]:
        """The problems that print models come last, so that they can avoid the others' answers."""
        settings, problems = self.settings, []
        own = [
            (n, p) for n, p in enumerate(settings.problem, 1) if settings.givens_of(p) == self.name
        ]
        withheld: frozenset[Subset] = frozenset()
        for number, problem in sorted(own, key=lambda p: bool(TYPES[p[1].type].printed_models)):
            with inside(place_of(number, problem)):
                request = Request(
                    problem,
                    givens,
                    tuple(_marks(problem)),
                    settings.stepping_rule,
                    Figures(settings.digits),
                    (*self.seed, "repeats"),
                    withheld,
                    before.models(number, problem.type),
                    average,
                )
                problems.append(_problem(number, request))
            withheld |= {fit.subset for fit in problems[-1].solution.models}
        return problems


def _rows_in(whole: Data, part: Cells) -> list[int]:
    """Find the rows of a student's file among those of the whole. All are found, or none is."""
    cells = whole.written
    positions = {row: at for at, row in enumerate(zip(*cells.values(), strict=True))}
    rows = list(zip(*part.values(), strict=True))
    is_part = list(cells) == list(part) and all(row in positions for row in rows)
    return [positions[row] for row in rows] if is_part else []


def _problem(number: int, request: Request) -> Problem:
    settings, givens, kind = request.settings, request.givens, TYPES[request.settings.type]
    marks, posed = _marks(settings), kind.pose(request)
    printed = tuple(kind.printed_models(posed)) if kind.printed_models else ()
    source = givens.source if isinstance(givens, Data) else givens
    names = getattr(source, "names", ())
    gives_away = any(tuple(map(names.index, terms)) in request.withheld for terms in printed)
    # It is too late to warn of a sheet that was handed out.
    gives_away &= request.handed_out is None
    automatic = _automatic(settings, marks)
    solution = kind.solve(posed)
    return Problem(number, settings, givens, marks, automatic, posed, solution, printed, gives_away)


def _marks(problem: ProblemSettings) -> dict[str, float]:
    kind = TYPES[problem.type]
    usual = [part for part in kind.marks if part not in kind.optional]
    parts = usual if problem.parts is None else problem.parts
    for part in (*parts, *problem.marks, *problem.automatic):
        if part not in kind.marks:
            offer = nearest(part, kind.marks) if kind.marks else "Give each its own `marks`."
            raise ReportgenError(f'"{part}" is not one of its parts. {offer}')
    return {part: problem.marks.get(part, kind.marks[part]) for part in parts}


def _automatic(problem: ProblemSettings, marks: Mapping[str, float]) -> dict[str, float]:
    """A part with other marks than the usual keeps the usual split, to the nearest half mark."""
    kind, automatic = TYPES[problem.type], {}
    for part, total in marks.items():
        share = kind.automatic.get(part, 0) / kind.marks[part]
        halves = round(2 * share * total) / 2
        usual = halves if 0 < halves < total and share < 1 else share * total
        automatic[part] = problem.automatic.get(part, usual)
        if automatic[part] > total:
            raise ReportgenError(f'`automatic` gives "{part}" more than its {total:g} marks.')
        if automatic[part] and not share:
            raise ReportgenError(f'"{part}" has no answer to mark, so take it out of `automatic`.')
    return automatic
