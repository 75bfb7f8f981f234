"""Lower bounds on PRESS = Σ e²/(1 − h)².

Every subset S of a node has leverages at least those of F, and its residuals have the inner product
SS_Res(U) with those of U. By the Cauchy–Schwarz inequality,

    PRESS(S)  ≥  Σ e_S²/(1 − h_F)²  ≥  SS_Res(U)² / Σ e_U² (1 − h_F)².

Rows that are not exact count as if h were 0, and `bulk_floor` adds what their leverage must cost.
"""

from math import inf

from reportgen.search import rows
from reportgen.search.kernel.jit import compiled
from reportgen.search.kernel.lanes import LANES, if_less, load, splat, store, total
from reportgen.search.kernel.records import DUAL, LEVERAGE, PRIMAL, Record
from reportgen.search.kernel.vectors import combination, scaled
from reportgen.stats.basis import Array
from reportgen.stats.observations import LEVERAGE_TOLERANCE

_bulk_floor = compiled(rows.bulk_floor)


@compiled
def lift_vector(lift: Array, vector: Array, target: Array) -> float:
    """Put in `target` what the vector has on the data's rows. Returns the work."""
    for block in range(len(lift)):
        store(target, block * LANES, combination(vector, lift[block], lift.shape[1], 0))
    return float(len(lift) * (4 + 0.6 * lift.shape[1]))


@compiled
def fix_on_rows(source: Array, target: Array, vector: Array, slope: float, weight: float) -> None:
    """Take a vector that is orthogonal to F into F. `weight` is 1 over its squared length."""
    for i in range(0, len(vector), LANES):
        q = load(vector, i)
        store(target[PRIMAL], i, load(source[PRIMAL], i) - splat(slope) * q)
        store(target[DUAL], i, load(source[DUAL], i))
        store(target[LEVERAGE], i, load(source[LEVERAGE], i) + splat(weight) * q * q)


@compiled
def start_rows(
    lift: Array, leverage: Array, basis: Array, vectors: Array, carried: Array, on_rows: Array
) -> float:
    """Set the residuals and leverages of a node just built from `vectors`. Returns the work."""
    scaled(on_rows[LEVERAGE], 1.0, leverage, len(leverage))
    for i in range(len(basis)):
        lift_vector(lift, basis[i], on_rows[DUAL])
        fix_on_rows(on_rows, on_rows, on_rows[DUAL], 0.0, 1.0)
    for side in range(2):
        for i in range(len(carried[side])):
            sign = -1.0 if side == DUAL and i == 0 else 1.0
            scaled(carried[side, i], sign, vectors[side, i], vectors.shape[2])
        work = lift_vector(lift, carried[side, 0], on_rows[side])
    return work * (len(basis) + 2)


@compiled
def press_floors(
    params: Record, node: Record, on_rows: Array, cutoff: float
) -> tuple[float, float]:
    """Bound the PRESS of F itself, and that of the node's subsets that could beat `cutoff`."""
    zero, one, h = splat(0.0), splat(1.0), on_rows[LEVERAGE]
    alone = inflation = deflation = moment = zero
    for i in range(0, params.exact_rows, LANES):
        rest, e_fixed, e_all = one - load(h, i), load(on_rows[PRIMAL], i), load(on_rows[DUAL], i)
        alone = alone + if_less(rest, splat(LEVERAGE_TOLERANCE), one, zero)
        inflation = inflation + e_fixed * e_fixed * (one / (rest * rest) - one)
        deflation = deflation + e_all * e_all * (one - rest * rest)
    if total(alone) > 0:
        return inf, inf
    for i in range(params.exact_rows, len(h), LANES):
        moment = moment + load(h, i)
    weighted = params.bulk_moment + total(moment)
    own = node.ss_fixed + total(inflation)
    own += _bulk_floor(weighted, params.bulk_leverage, node.ss_fixed - params.ss_full)
    below = node.ss_all**2 / (max(node.ss_all - total(deflation), 0.0) + node.slack)
    below += _bulk_floor(
        weighted, params.bulk_leverage, min(cutoff, node.ss_fixed) - params.ss_full
    )
    return own - node.slack, below - node.slack
