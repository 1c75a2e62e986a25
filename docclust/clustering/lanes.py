"""Sixteen float32 values that a kernel treats as one, so that they stay in vector registers.

The compiler will not do that for a plain loop over 10 to 30 clusters, which is several times slower.
`+`, `-`, `*` and `/` work between lanes, or with a number on the right. Every operation is exactly rounded, so the
results are the same on any processor. Kernels in other files are cached with this code inside them: after editing it,
delete the `__pycache__` folders.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16  # one cache line
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _LanesType()
_intrinsic: Any = intrinsic  # its type hints count the typing context among the arguments


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_VECTOR, None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTEGERS, None))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(builder.gep(array.data, [values[1]]), _VECTOR.as_pointer())


def _is_flat_float32(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


@_intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes at `array.flat[offset:]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (_lanes(array, types.intp), generate) if _is_flat_float32(array) else None


@_intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return (types.void(array, types.intp, _lanes), generate) if _is_flat_float32(array) else None


@_intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for the lanes at `array.flat[offset:]` ahead of their use."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        address = builder.bitcast(_address(context, builder, signature, values), byte)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, into every cache, as data
        return context.get_dummy_value()

    return (types.void(array, types.intp), generate) if _is_flat_float32(array) else None


def _unary(result: Any, instructions: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return instructions(builder, _as_vector(context, builder, values[0], signature.args[0]))

    return intrinsic(lambda _, value: (result(value), generate))


def _binary(instructions: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return instructions(builder, values[0], _as_vector(context, builder, values[1], signature.args[1]))

    return intrinsic(lambda _, left, right: (_lanes(_lanes, right), generate))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _root(builder: Any, value: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), [value])


def _rough_log2(builder: Any, value: Any) -> Any:
    """A positive float's bits, read as a number, are its logarithm: exact at powers of two and linear in between."""
    bits = builder.sub(builder.bitcast(value, _INTEGERS), ir.Constant(_INTEGERS, [127 << 23] * LANES))
    return builder.fmul(builder.sitofp(bits, _VECTOR), ir.Constant(_VECTOR, [2.0**-23] * LANES))


def _folded(combine: Any) -> Any:
    def fold(builder: Any, value: Any) -> Any:
        for step in (8, 4, 2, 1):
            partners = ir.Constant(_INTEGERS, [lane ^ step for lane in range(LANES)])
            value = combine(builder, value, builder.shuffle_vector(value, value, partners))
        return builder.extract_element(value, ir.IntType(32)(0))

    return _unary(types.float32, fold)


def _define(symbol: Any, instructions: Any) -> None:
    operation = _binary(instructions)

    def choose(left: Any, right: Any) -> Any:
        def apply(left: Any, right: Any) -> Any:
            return operation(left, right)

        return apply if left == _lanes else None

    overload(symbol, strict=False)(choose)


filled = _unary(_lanes, lambda _, value: value)
root = _unary(_lanes, _root)
rough_log2 = _unary(_lanes, _rough_log2)
larger = _binary(_larger)
largest = _folded(_larger)
summed = _folded(ir.IRBuilder.fadd)
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
