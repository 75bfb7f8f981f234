"""The space of models that some data can support."""

from math import ceil

from reportgen.errors import ReportgenError
from reportgen.stats.fit import Source, Subset
from reportgen.stats.sources import DataSource
from reportgen.stats.space import Space

FEWEST_TO_SATURATE = 8


def space_for(
    source: Source, parents: tuple[Subset, ...], forced: Subset, max_size: int | None
) -> Space:
    """Where the full model would fit any response exactly, nearly full ones fit it almost exactly
    and win every criterion. Unless the user sets a cap, half the rows are then kept for error."""
    max_p, rows = source.n - 1, _rows_if_saturated(source)
    if max_size is None and rows:
        max_p = max(source.fit(forced).p, min(rows - 2, ceil(rows / 2)))
    size = len(parents) if max_size is None else min(max_size, len(parents))
    return Space(parents, forced, size, max_p, saturated=rows is not None)


def _rows_if_saturated(source: Source) -> int | None:
    """The number of different rows, if the full model can give each a value of its own.

    A repeated row leaves a residual degree of freedom, but no more room for terms. A designed
    experiment that is replicated throughout is another matter, and so is one small factor.
    """
    full = source.full
    if full.df_res < 1:
        return source.n
    few_repeats = full.deviance == 0 or 2 * full.df_res < full.p
    if not (few_repeats and FEWEST_TO_SATURATE <= full.p <= full.size + 1):
        return None
    if isinstance(source, DataSource) and source.geometry.distinct_rows() <= full.p:
        return full.p
    return None


def check_forced(source: Source, space: Space) -> None:
    """Refuse forced terms that no model could hold."""
    smallest = source.fit(space.forced)
    if smallest.size > space.max_size:
        raise ReportgenError(
            f"`max_size` is {space.max_size}, but `include` forces {smallest.size} terms: "
            f"{', '.join(smallest.terms)}.\nRaise `max_size`, or force fewer terms."
        )
    if smallest.df_res < 1:
        raise ReportgenError(
            f"The terms in `include` need as many coefficients as there are rows ({source.n}), "
            "which leaves nothing to estimate the error from.\nForce fewer terms."
        )
    needed = {parent for term in space.forced for parent in space.parents[term]}
    free = [term for term in reversed(space.forced) if term not in needed]
    for term, fit in zip(free, source.removals(space.forced, free) if free else (), strict=True):
        if fit.p == smallest.p:
            raise ReportgenError(
                f'"{source.names[term]}" is an exact linear combination of other terms in '
                "`include`, so no model can hold them all.\nTake one of them out."
            )
