"""`Lanes`: 16 float32 numbers that a kernel computes with at once, in SIMD instructions.

Lanes take + − × and `abs`, with each other and with plain numbers, so the kernels of
`base.vectors` and `lie.frames` work on tuples of them too. Compiled, they are an LLVM vector, which
becomes the widest instructions that the CPU has. As plain Python, they are a NumPy array.

A mask is an int with one bit for each lane. In memory, lanes are a row of a `lane_table`.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.jit import COMPILED, Function

Lanes: TypeAlias = Any
LaneTable: TypeAlias = NDArray[np.float32]

LANES = 16
ALL_LANES = (1 << LANES) - 1

_BITS = 1 << np.arange(LANES)
_CACHE_LINE = 64  # bytes


def lane_table(rows: int) -> LaneTable:
    """Return zeros of shape (rows, LANES), placed so that no row spans two cache lines."""
    memory = np.zeros(4 * rows * LANES + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start - _CACHE_LINE].view(np.float32).reshape(rows, LANES)


if COMPILED:
    from llvmlite import ir
    from numba import types
    from numba.extending import lower_builtin, models, register_model, type_callable

    class _LanesType(types.Type):
        pass

    _TYPE, _VECTOR = _LanesType("Lanes"), ir.VectorType(ir.FloatType(), LANES)
    _MINUS_ZERO = ir.Constant(_VECTOR, [-0.0] * LANES)
    register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
    _ACCEPTED = {"lanes": (_LanesType, types.Number), "table": types.Array, "int": types.Integer}
    _RESULTS = {"lanes": _TYPE, "int": types.int64, "float": types.float32, "none": types.none}


def _compiled_as(signature: str, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """Give a function its compiled form: `emit` takes an IR builder and the arguments' values."""
    *kinds, _arrow, result = signature.split()

    def lower(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        values = []
        for kind, given, value in zip(kinds, call.args, arguments):
            if kind == "table":
                value = context.make_array(given)(context, builder, value).data
            elif kind == "lanes" and given != _TYPE:
                value = _broadcast(builder, context.cast(builder, value, given, types.float32))
            values.append(value)
        answer = emit(builder, *values)
        return context.get_dummy_value() if result == "none" else answer

    def register(function: Function) -> Function:
        if not COMPILED:
            return function

        def result_type(a: Any, b: Any = None, c: Any = None) -> Any:
            given = [argument for argument in (a, b, c) if argument is not None]
            fits = all(isinstance(each, _ACCEPTED[kind]) for each, kind in zip(given, kinds))
            is_ours = function.__module__ == __name__ or _TYPE in given  # 1 + 2 stays Numba's
            return _RESULTS[result] if fits and is_ours and len(given) == len(kinds) else None

        type_callable(function)(lambda context: result_type)
        if function.__module__ == __name__:
            lower_builtin(function, *[types.Any] * len(kinds))(lower)
        elif len(kinds) == 1:
            lower_builtin(function, _LanesType)(lower)
        else:
            for pair in (_LanesType,) * 2, (_LanesType, types.Number), (types.Number, _LanesType):
                lower_builtin(function, *pair)(lower)
        return function

    return register


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    places = ir.Constant(ir.VectorType(ir.IntType(32), LANES), order)
    return builder.shuffle_vector(vector, vector, places)


def _broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), number, ir.IntType(32)(0))
    return _shuffled(builder, first, [0] * LANES)


def _intrinsic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        function = builder.module.declare_intrinsic(f"llvm.{name}.v{LANES}f32", fnty=kind)
        return builder.call(function, [a])

    return emit


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


def _choice(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _row(builder: Any, table: Any, row: Any) -> Any:
    first = builder.gep(table, [builder.mul(row, row.type(LANES))])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _emit_store(builder: Any, table: Any, row: Any, a: Any) -> None:
    builder.store(a, _row(builder, table, row), align=4)


def _emit_less(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


def _emit_lowest(builder: Any, a: Any) -> Any:
    for level in reversed(range(LANES.bit_length() - 1)):
        partners = [lane ^ (1 << level) for lane in range(LANES)]
        a = _choice("<")(builder, a, _shuffled(builder, a, partners))
    return builder.extract_element(a, ir.IntType(32)(0))


def _emit_first(builder: Any, mask: Any) -> Any:
    return builder.cttz(mask, ir.IntType(1)(0))


_compiled_as("lanes lanes -> lanes", _arithmetic("fadd"))(operator.add)
_compiled_as("lanes lanes -> lanes", _arithmetic("fsub"))(operator.sub)
_compiled_as("lanes lanes -> lanes", _arithmetic("fmul"))(operator.mul)
_compiled_as("lanes -> lanes", lambda builder, a: builder.fsub(_MINUS_ZERO, a))(operator.neg)
_compiled_as("lanes -> lanes", _intrinsic("fabs"))(abs)


@_compiled_as("lanes -> lanes", lambda builder, a: a)
def broadcast(number: float) -> Lanes:
    """Return the number in every lane."""
    return np.full(LANES, number, np.float32)


@_compiled_as("table int -> lanes", lambda b, table, row: b.load(_row(b, table, row), align=4))
def load_lanes(table: LaneTable, row: int) -> Lanes:
    return table[row].copy()


@_compiled_as("table int lanes -> none", _emit_store)
def store_lanes(table: LaneTable, row: int, a: Lanes) -> None:
    table[row] = a


@_compiled_as("lanes lanes -> lanes", _choice("<"))
def minimum(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)


@_compiled_as("lanes lanes -> lanes", _choice(">"))
def maximum(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)


@_compiled_as("lanes -> lanes", _intrinsic("sqrt"))
def square_root(a: Lanes) -> Lanes:
    return np.sqrt(a)


@_compiled_as("lanes -> lanes", _intrinsic("rint"))
def rounded(a: Lanes) -> Lanes:
    """Return the nearest whole numbers."""
    return np.rint(a)


@_compiled_as("lanes lanes -> int", _emit_less)
def less(a: Lanes, b: Lanes) -> int:
    """Return the mask of the lanes in which a < b."""
    return int(_BITS @ (a < b))


@_compiled_as("lanes -> float", _emit_lowest)
def lowest(a: Lanes) -> float:
    """Return the least number of all lanes."""
    return float(a.min())


@_compiled_as("int -> int", _emit_first)
def first_lane(mask: int) -> int:
    """Return the lowest lane of a mask that is not empty."""
    return (mask & -mask).bit_length() - 1
