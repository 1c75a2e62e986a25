"""Sparse rows against a table with one row per term and one column per cluster.

Everything here rests on one product, a sparse row times the table, which `_row_times_table` keeps in vector registers.
The compiler will not do that for a plain loop, which is several times slower at the usual 10 to 30 clusters.
Nothing checks bounds: tables come from `new_table`, and rows from `checks.as_csr` or code that keeps its dtypes.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from docclust.jit import inlined, kernel

LANES = 16  # float32 values in a cache line
_LEAST_GAIN = 2e-7  # anything smaller is float32 rounding, and moving for it might never end


def new_table(terms: int, columns: int) -> np.ndarray:
    """Zeros, float32, widened to whole cache lines and starting on one."""
    width = -(-columns // LANES) * LANES
    store = np.zeros(terms * width + LANES, np.float32)
    skip = -(store.ctypes.data // 4) % LANES
    return store[skip : skip + terms * width].reshape(terms, width)


def _strip_product(lanes: int) -> Any:
    """Make `out[at:at + lanes] = sum(data[p] * table[indices[p], at:at + lanes] for p in range(start, stop))`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices, data, table, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:4], values[:4], strict=True)
        )
        start, stop, at = values[4:]
        vector = ir.VectorType(ir.FloatType(), lanes)
        width = builder.extract_value(table.shape, 1)
        total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))

        def strip(array: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        with cgutils.for_range(builder, stop, start=start) as loop:
            term = builder.sext(builder.load(builder.gep(indices.data, [loop.index])), width.type)
            value = builder.load(builder.gep(data.data, [loop.index]))
            first = builder.insert_element(ir.Constant(vector, None), value, ir.IntType(32)(0))
            spread = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), lanes), None))
            cells = builder.load(strip(table, builder.add(builder.mul(term, width), at)), align=4)
            builder.store(builder.fadd(builder.load(total), builder.fmul(spread, cells)), total)
        builder.store(builder.load(total), strip(out, at), align=4)
        return context.get_dummy_value()

    def typed(_: Any, indices: Any, data: Any, table: Any, out: Any, start: Any, stop: Any, at: Any) -> Any:
        floats = all(array.dtype == types.float32 for array in (data, table, out))
        if floats and all(array.layout == "C" for array in (indices, data, table, out)):
            return types.void(indices, data, table, out, types.intp, types.intp, types.intp), generate
        return None

    return intrinsic(typed)


_one_line, _two_lines, _four_lines = (_strip_product(lines * LANES) for lines in (1, 2, 4))


@inlined
def _row_times_table(
    indices: np.ndarray, data: np.ndarray, table: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    at, width = 0, table.shape[1]
    while at + 4 * LANES <= width:
        _four_lines(indices, data, table, out, start, stop, at)
        at += 4 * LANES
    if at + 2 * LANES <= width:
        _two_lines(indices, data, table, out, start, stop, at)
        at += 2 * LANES
    if at < width:
        _one_line(indices, data, table, out, start, stop, at)


@kernel
def multiply(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        _row_times_table(indices, data, table, out[row], indptr[row], indptr[row + 1])


@kernel
def add_up(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    mass: np.ndarray,
    members: np.ndarray,
    bounds: np.ndarray,
    table: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Sum each cluster's rows, `members[bounds[c]:bounds[c + 1]]`, in float64, into a table of zeros."""
    total = np.zeros(len(table))
    for cluster in range(len(bounds) - 1):
        for row in members[bounds[cluster] : bounds[cluster + 1]]:
            for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                total[np.uint32(indices[p])] += mass[row] * data[p]
        square = 0.0
        for term in range(len(total)):
            if total[term] != 0:
                table[term, cluster] = total[term]
                square += total[term] ** 2
                total[term] = 0
        squares[cluster] = square


@kernel
def sweep(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    mass: np.ndarray,
    visits: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    table: np.ndarray,
    squares: np.ndarray,
    slack: np.ndarray,
) -> int:
    """Move each visited unit row to where it most raises the summed lengths of the cluster sums; count the moves.

    `slack` receives how far each visited row is from moving. No cluster loses its last row.
    """
    k = len(squares)
    dots = np.empty(table.shape[1], np.float32)
    lengths = np.sqrt(squares)
    inverses = 1 / (lengths + 1e-30)
    moves = 0
    for row in visits:
        old, weight = labels[row], mass[row]
        if sizes[old] == 1:
            slack[row] = 1
            continue
        _row_times_table(indices, data, table, dots, indptr[row], indptr[row + 1])
        without = max(squares[old] - 2 * weight * dots[old] + weight * weight, 0.0)
        # In exact arithmetic the loss never exceeds the cosine; the guarantee of a nearest centroid rests on that.
        loss = min((lengths[old] - np.sqrt(without)) / weight, dots[old] * inverses[old])
        new, best = old, -2.0
        for cluster in range(k):
            reach = dots[cluster] + weight / 2
            if reach * inverses[cluster] > best and cluster != old:  # an upper bound, which spares most roots
                gain = (np.sqrt(max(squares[cluster] + 2 * weight * reach, 0.0)) - lengths[cluster]) / weight
                if gain > best:
                    new, best = cluster, gain
        slack[row] = abs(loss - best) / (abs(loss) + abs(best) + 1e-30)
        if best > loss + _LEAST_GAIN:
            squares[old] = without
            squares[new] = max(squares[new] + 2 * weight * dots[new] + weight * weight, 0.0)
            for cluster in (np.int64(old), np.int64(new)):
                lengths[cluster] = np.sqrt(squares[cluster])
                inverses[cluster] = 1 / (lengths[cluster] + 1e-30)
            sizes[old] -= 1
            sizes[new] += 1
            labels[row] = new
            moves += 1
            for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                term, value = np.uint32(indices[p]), np.float32(weight) * data[p]
                table[term, np.uint32(old)] -= value
                table[term, np.uint32(new)] += value
    return moves


@kernel
def scale_to_unit(indptr: np.ndarray, data: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        values = data[indptr[row] : indptr[row + 1]]
        square = 0.0
        for p in range(len(values)):
            square += np.float64(values[p]) ** 2
        if square > 0:
            scale = 1 / np.sqrt(square)
            for p in range(len(values)):
                values[p] *= scale
