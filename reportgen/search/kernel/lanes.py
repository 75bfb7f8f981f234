"""Eight floats as one value, which LLVM maps to whatever vector registers the machine has.

The kernel's rows are a few dozen numbers long. Loops that numba vectorises by itself spend most of
such a row in their scalar remainder, so rows are padded to whole lanes and read in lanes.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, cast

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

from reportgen.stats.basis import Array

LANES = 8


class Lanes(Protocol):
    def __add__(self, other: "Lanes", /) -> "Lanes": ...
    def __sub__(self, other: "Lanes", /) -> "Lanes": ...
    def __mul__(self, other: "Lanes", /) -> "Lanes": ...
    def __truediv__(self, other: "Lanes", /) -> "Lanes": ...


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_FLAGS = ("contract", "reassoc", "nsz")

register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _instruction(result: Any, emit: Callable[..., Any]) -> Any:
    """Define a function for compiled code, whose body is what `emit` builds from its arguments."""

    def define(context: Any, *kinds: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = [builder.extract_value(packed[0], i) for i in range(len(kinds))]
            if isinstance(kinds[0], types.Array):
                values[0] = context.make_array(kinds[0])(context, builder, values[0]).data
            return emit(builder, *values)

        return result(types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(define)


def _address(builder: Any, row: Any, start: Any) -> Any:
    address = builder.gep(row, [start], source_etype=_VECTOR.element)
    # llvmlite is removing typed pointers. numba still makes them, and a cast would keep the type.
    address.type = ir.PointerType()
    return address


def _load(builder: Any, row: Any, start: Any) -> Any:
    return builder.load(_address(builder, row, start), align=8, typ=_VECTOR)


def _store(builder: Any, row: Any, start: Any, value: Any) -> None:
    builder.store(value, _address(builder, row, start), align=8)


def _splat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))


def _splice(builder: Any, count: Any, head: Any, tail: Any) -> Any:
    positions = ir.VectorType(count.type, LANES)(list(range(LANES)))
    return builder.select(builder.icmp_signed("<", positions, _splat(builder, count)), head, tail)


def _if_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, values, fastmath=_FLAGS)


def _root(builder: Any, value: Any) -> Any:
    return _llvm(builder, "sqrt", _VECTOR, value)


def _total(builder: Any, value: Any) -> Any:
    return _llvm(builder, "vector.reduce.fadd", ir.DoubleType(), ir.DoubleType()(0), value)


def _define_operator(symbol: Any, name: str) -> None:
    apply = _instruction(_LANES, lambda builder, a, b: getattr(builder, name)(a, b, flags=_FLAGS))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _LANES else None)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

load = cast(Callable[[Array, int], Lanes], _instruction(_LANES, _load))
store = cast(Callable[[Array, int, Lanes], None], _instruction(types.none, _store))
splat = cast(Callable[[float], Lanes], _instruction(_LANES, _splat))
root = cast(Callable[[Lanes], Lanes], _instruction(_LANES, _root))
total = cast(Callable[[Lanes], float], _instruction(types.float64, _total))
splice = cast(Callable[[int, Lanes, Lanes], Lanes], _instruction(_LANES, _splice))
"""splice(count, head, tail) has the first `count` lanes of head, and the others of tail."""
if_less = cast(Callable[[Lanes, Lanes, Lanes, Lanes], Lanes], _instruction(_LANES, _if_less))
"""if_less(left, right, then, otherwise) chooses lane by lane."""
