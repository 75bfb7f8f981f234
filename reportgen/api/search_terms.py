"""The arguments of `best_subsets` as numbers: X as a matrix of terms, and y and the weights."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reportgen.errors import ReportgenError, nearest
from reportgen.stats.basis import Array


@dataclass(frozen=True)
class TermMatrix:
    """The columns of every term, side by side. A term goes by its label or by its name."""

    x: Array
    labels: Sequence[Hashable]
    names: Sequence[str]
    widths: Sequence[int]

    @cached_property
    def _index(self) -> dict[Hashable, int]:
        return {key: j for keys in (self.names, self.labels) for j, key in enumerate(keys)}

    def positions(self, wanted: Iterable[Hashable] | str, option: str) -> list[int]:
        alone = isinstance(wanted, str) or not isinstance(wanted, Iterable)
        keys: list[Any] = [wanted] if alone else list(wanted)
        for key in (key for key in keys if key not in self._index):
            offer = nearest(str(key), self.names)
            raise ReportgenError(f"{key!r} in `{option}` is not in X. {offer}")
        return [self._index[key] for key in keys]

    def grouped(self, groups: Mapping[str, Iterable[Hashable]]) -> "TermMatrix":
        """Make each group one term, at the place of its first column."""
        terms = {j: (self.labels[j], name, [j]) for j, name in enumerate(self.names)}
        taken: set[int] = set()
        for group, members in groups.items():
            if not (parts := sorted(set(self.positions(members, "groups")))):
                raise ReportgenError(f'The group "{group}" has no columns.')
            for j in taken.intersection(parts):
                raise ReportgenError(f'Column "{self.names[j]}" is in two groups. Keep it in one.')
            taken.update(parts)
            terms = {j: term for j, term in terms.items() if j not in parts[1:]}
            terms[parts[0]] = (group, str(group), parts)
        starts = np.cumsum([0, *self.widths])
        spans = [[c for j in t[2] for c in range(starts[j], starts[j + 1])] for t in terms.values()]
        labels, names, _ = zip(*terms.values(), strict=True)
        return TermMatrix(self.x[:, np.concatenate(spans)], labels, names, list(map(len, spans)))


def term_matrix(x: Any, intercept: bool) -> TermMatrix:
    """Each column of an array or a data frame is one term."""
    is_frame = hasattr(x, "columns")
    x = x if is_frame else _numbers(x, "X")
    if len(x.shape) != 2 or x.shape[0] < 2 or x.shape[1] < 1:
        raise ReportgenError(
            f"X must be a table with at least two rows and one column, but its shape is {x.shape}."
        )
    labels = list(x.columns if is_frame else range(x.shape[1]))
    names = [str(label) if is_frame else f"x{label}" for label in labels]
    if is_frame:
        numeric = all(dtype.kind in "biuf" for dtype in x.dtypes)
        if not (numeric and np.isfinite(values := x.to_numpy(float, na_value=np.nan)).all()):
            blocks = [_encoded(x.iloc[:, j], name, intercept) for j, name in enumerate(names)]
            return TermMatrix(np.hstack(blocks), labels, names, [b.shape[1] for b in blocks])
    return TermMatrix(values if is_frame else x, labels, names, [1] * len(names))


def _encoded(column: Any, name: str, intercept: bool) -> Array:
    """Numbers stay as they are. A factor is read and coded as it is for a report."""
    from pandas.api.types import infer_dtype

    from reportgen.data.terms.factors import indicators

    column, what = column.infer_objects(), f'Column "{name}" of X'
    if column.dtype.kind in "biuf":
        return _numbers(column.to_numpy(float, na_value=np.nan), what)[:, None]
    if infer_dtype(column) not in ("string", "boolean", "categorical"):
        raise ReportgenError(f"{what} holds neither numbers alone nor text alone. Convert it.")
    if column.is_unique and not column.hasnans:
        raise ReportgenError(f"{what} has different text in every row. Convert it or leave it out.")
    return _numbers(indicators(column.rename(name), intercept), what)


def vector(values: ArrayLike, name: str, x: Any, rows: int) -> Array:
    """Check that y or the weights have one number for each row of X."""
    numbers = _numbers(values, name)
    if numbers.shape not in ((rows,), (rows, 1)):
        raise ReportgenError(
            f"{name} must have one value for each of the {rows} rows of X, "
            f"but its shape is {numbers.shape}."
        )
    index: Any = getattr(values, "index", None)
    if hasattr(x, "columns") and hasattr(index, "equals") and not index.equals(x.index):
        raise ReportgenError(
            f"{name} and X have different indexes, so their rows may not match.\n"
            f"Align them, or pass {name}.to_numpy()."
        )
    return numbers.ravel()


def positive(values: ArrayLike, name: str, x: Any, rows: int) -> Array:
    """Check the weights, the trials or the exposure."""
    numbers = vector(values, name, x, rows)
    if (least := numbers.min()) <= 0:
        what = "weight" if name == "weights" else f"value of `{name}`"
        raise ReportgenError(
            f"The {what} in row {numbers.argmin()} is {least:g}. All must be positive."
        )
    return numbers


def _numbers(values: ArrayLike, what: str) -> Array:
    try:
        if np.iscomplexobj(values):
            raise TypeError
        numbers = np.ma.filled(np.asanyarray(values, dtype=float), np.nan)
    except (TypeError, ValueError):
        hint = "For categorical columns, make X a data frame."
        hint = 'For a yes/no response, give family="binomial".' if what == "y" else hint
        raise ReportgenError(f"{what} must hold real numbers only. {hint}") from None
    if not np.isfinite(numbers).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(numbers)))[0]
        where = ", column ".join(map(str, place if what == "X" else place[:1]))
        raise ReportgenError(
            f"{what} has a missing or infinite value in row {where}, counting from 0.\n"
            "Drop or fill such rows first."
        )
    return np.asarray(numbers)
