"""Explicit SIMD for numba: a value of 32 lanes that stays in registers.

LLVM's loop vectoriser cannot keep a running sum in registers across a loop over columns, and it
rounds a loop's tail differently from its body. Written with lanes, a distance is the same bits
wherever it is computed. Each operation is a NumPy function, which runs when the JIT is off,
followed by the instructions that numba emits for it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

from .compiling import Array, Function

WIDTH = 32
# With AVX-512 a value takes 2 of 32 registers; with AVX2, 4 of 16.
HAS_SPARE_REGISTERS = "+avx512f" in get_host_cpu_features()
Lanes = Array
Scalar = float | np.float32


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


_FLOATS, _INTEGERS, _MASK = map(_LanesType, (types.float32, types.int32, types.boolean))
_FLOAT_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGER_VECTOR = ir.VectorType(ir.IntType(32), WIDTH)


def _declare(function: Any, result: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Give numba a function's result type, and the code for it."""
    type_callable(function)(lambda context: result)
    lower_builtin(function, types.VarArg(types.Any))(emit)


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: Any) -> Any:
    """Repeat a scalar operand in every lane."""
    if isinstance(kind, _LanesType) or not isinstance(lanes, _LanesType):
        return value
    scalar = context.cast(builder, value, kind, lanes.dtype)
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_INTEGER_VECTOR, None))


def _lanewise(instructions: Callable[..., Any]) -> Callable[..., Any]:
    """Emit `instructions` on operands spread to the type of the first that holds numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numeric = [kind for kind in signature.args if kind in (_FLOATS, _INTEGERS)]
        lanes = numeric[0] if numeric else signature.return_type
        pairs = zip(values, signature.args, strict=True)
        return instructions(builder, *(_spread(context, builder, *pair, lanes) for pair in pairs))

    return emit


def _operation(
    result: Callable[..., Any], instructions: Callable[..., Any]
) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        _declare(function, result, _lanewise(instructions))
        return function

    return declare


def _llvm(builder: Any, name: str, result: Any, *operands: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, operands, **flags)


def _arithmetic(for_floats: str, for_integers: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(
        builder, for_floats if a.type == _FLOAT_VECTOR else for_integers
    )(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: (
        builder.fcmp_ordered if a.type == _FLOAT_VECTOR else builder.icmp_signed
    )(sign, a, b)


def _overload(function: Any, instructions: Callable[..., Any], result: Any = None) -> None:
    """Define an operator for lanes on its left."""
    type_callable(function)(
        lambda context: lambda a, b: (result or a) if isinstance(a, _LanesType) else None
    )
    lower_builtin(function, _LanesType, types.Any)(_lanewise(instructions))


_overload(operator.add, _arithmetic("fadd", "add"))
_overload(operator.sub, _arithmetic("fsub", "sub"))
_overload(operator.mul, _arithmetic("fmul", "mul"))
_overload(operator.truediv, _arithmetic("fdiv", "sdiv"))
_overload(operator.and_, lambda builder, a, b: builder.and_(a, b))
_overload(operator.lshift, lambda builder, a, b: builder.shl(a, b))
_overload(operator.lt, _comparison("<"), _MASK)
_overload(operator.le, _comparison("<="), _MASK)
_overload(operator.eq, _comparison("=="), _MASK)
_overload(operator.ne, _comparison("!="), _MASK)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: _LanesType) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    parts = zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True)
    index = [context.cast(builder, part, kind, types.intp) for part, kind in parts]
    first = cgutils.get_item_pointer(
        context, builder, array_type, array, [*index, context.get_constant(types.intp, 0)]
    )
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    """An array that starts on a cache line, so that no load of lanes straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.zeros(size + 64, np.uint8)
    start = -spare.ctypes.data % 64
    aligned: Array = spare[start : start + size].view(dtype).reshape(shape)
    return aligned


def load(array: Array, index: tuple[Any, ...]) -> Lanes:
    """Read along the last axis of a C-ordered array, which must be WIDTH long."""
    lanes: Lanes = array[index].copy()
    return lanes


def store(array: Array, index: tuple[int, ...], lanes: Lanes) -> None:
    array[index] = lanes


def _emit_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values, signature.return_type)
    return builder.load(address, align=4, typ=context.get_value_type(signature.return_type))


def _emit_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values, signature.args[2])
    builder.store(values[2], address, align=4)
    return context.get_dummy_value()


_declare(load, lambda array, index: _LanesType(array.dtype), _emit_load)
_declare(store, lambda array, index, lanes: types.none, _emit_store)


@_operation(lambda value: _FLOATS, lambda builder, value: value)
def floats(value: Scalar) -> Lanes:
    return np.full(WIDTH, value, np.float32)


@_operation(lambda value: _INTEGERS, lambda builder, value: value)
def integers(value: int) -> Lanes:
    return np.full(WIDTH, value, np.int32)


@_operation(
    lambda a, b, c: a,
    lambda builder, a, b, c: _llvm(builder, f"fmuladd.v{WIDTH}f32", a.type, a, b, c),
)
def multiply_add(a: Lanes, b: Lanes | Scalar, c: Lanes | Scalar) -> Lanes:
    return np.asarray(a.astype(np.float64) * np.float32(b) + np.float32(c), np.float32)


@_operation(lambda a: a, lambda builder, a: _llvm(builder, f"sqrt.v{WIDTH}f32", a.type, a))
def root(a: Lanes) -> Lanes:
    return np.asarray(np.sqrt(a))


@_operation(
    lambda a, b: a, lambda builder, a, b: builder.select(_comparison(">")(builder, a, b), a, b)
)
def larger(a: Lanes, b: Lanes | Scalar) -> Lanes:
    return np.asarray(np.maximum(a, b), a.dtype)


@_operation(
    lambda a, b: a, lambda builder, a, b: builder.select(_comparison("<")(builder, a, b), a, b)
)
def smaller(a: Lanes, b: Lanes | Scalar) -> Lanes:
    return np.asarray(np.minimum(a, b), a.dtype)


@_operation(lambda mask, a, b: a, lambda builder, mask, a, b: builder.select(mask, a, b))
def where(mask: Lanes, a: Lanes, b: Lanes | Scalar) -> Lanes:
    return np.where(mask, a, b).astype(a.dtype)


@_operation(lambda a: _FLOATS, lambda builder, a: builder.sitofp(a, _FLOAT_VECTOR))
def to_floats(a: Lanes) -> Lanes:
    return a.astype(np.float32)


@_operation(
    lambda a: _INTEGERS if a == _FLOATS else _FLOATS,
    lambda builder, a: builder.bitcast(
        a, _INTEGER_VECTOR if a.type == _FLOAT_VECTOR else _FLOAT_VECTOR
    ),
)
def reinterpret(a: Lanes) -> Lanes:
    """The same bits as the other type: floats as integers, integers as floats."""
    return a.view(np.int32 if a.dtype == np.float32 else np.float32)


@_operation(
    lambda a: types.float32,
    lambda builder, a: _llvm(
        builder, f"vector.reduce.fmin.v{WIDTH}f32", ir.FloatType(), a, fastmath=("nnan", "nsz")
    ),
)
def least(a: Lanes) -> Any:
    return a.min()


@_operation(
    lambda a: types.float32,
    lambda builder, a: _llvm(
        builder,
        f"vector.reduce.fadd.v{WIDTH}f32",
        ir.FloatType(),
        ir.FloatType()(-0.0),
        a,
        fastmath=("reassoc",),
    ),
)
def total(a: Lanes) -> Any:
    return a.sum()


@_operation(
    lambda mask: types.int64,
    lambda builder, mask: builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64)),
)
def bits(mask: Lanes) -> int:
    """A mask as an integer, lane 0 in the lowest bit."""
    return int(mask @ (1 << np.arange(WIDTH)))


@_operation(
    lambda flags: types.int64,
    lambda builder, flags: _llvm(builder, "cttz.i64", flags.type, flags, ir.IntType(1)(1)),
)
def first_bit(flags: int) -> int:
    return (flags & -flags).bit_length() - 1
