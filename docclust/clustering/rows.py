"""Sparse rows as the kernels take them (CSR, float32, int32 indices), and their products and sums."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering import kernels
from docclust.errors import InputError
from docclust.parallel import spans, thread_map

_BLOCK_CELLS = 1 << 17  # of a block of products, so that it stays in the cache


def as_csr(matrix: Any) -> csr_matrix:
    """Any dense or sparse matrix in the kernels' form, sharing its arrays where they already fit."""
    rows = csr_matrix(matrix, dtype=np.float32)
    if max(rows.nnz, *rows.shape) >= 2**31:
        raise InputError(f"the matrix holds {rows.nnz:,} values, and the limit is {2**31 - 1:,}; cluster a sample")
    rows.indices, rows.indptr = (np.ascontiguousarray(array, np.int32) for array in (rows.indices, rows.indptr))
    rows.data = np.ascontiguousarray(rows.data)
    return rows


def unit_rows(matrix: Any) -> csr_matrix:
    """A copy with every row of length 1; rows of zeros are left with no entries."""
    rows = csr_matrix(matrix, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if rows.dtype == np.float64 and rows.nnz:  # its range is wider than float32's
        filled = np.diff(rows.indptr) > 0
        largest = np.maximum.reduceat(np.abs(rows.data), rows.indptr[:-1][filled])
        rows.data /= np.repeat(largest, np.diff(rows.indptr)[filled])
    rows = as_csr(rows)
    kernels.scale_to_unit(rows.indptr, rows.data)
    return rows


def unit_in_parts(matrix: Any, parts: np.ndarray) -> csr_matrix:
    """Like `unit_rows`, for each part of the columns by itself. A centroid that joins two languages is kept so."""
    rows = csr_matrix(matrix)
    return as_csr(sum(unit_rows(rows.multiply(parts == part)) for part in range(parts.max(initial=0) + 1)))


def as_table(columns: np.ndarray) -> np.ndarray:
    """Lay a dense (terms, k) array out for the kernels."""
    table = kernels.new_table(*columns.shape)
    table[:, : columns.shape[1]] = columns
    return table


def product_blocks(rows: csr_matrix, table: np.ndarray) -> list[tuple[int, int]]:
    if rows.shape[1] != len(table):
        raise InputError(f"the rows have {rows.shape[1]} columns, but the centroids have {len(table)}")
    return spans(rows.shape[0], max(_BLOCK_CELLS // table.shape[1], 1))


def block_product(rows: csr_matrix, table: np.ndarray, start: int, stop: int) -> np.ndarray:
    out = np.empty((stop - start, table.shape[1]), np.float32)
    kernels.multiply(rows.indptr[start : stop + 1], rows.indices, rows.data, table, out)
    return out


def times(rows: csr_matrix, columns: np.ndarray) -> np.ndarray:
    """`rows @ columns`, float32, on all cores. A row's result does not depend on the other rows."""
    table = as_table(columns)
    out = np.empty((rows.shape[0], columns.shape[1]), np.float32)

    def fill(span: tuple[int, int]) -> None:
        out[slice(*span)] = block_product(rows, table, *span)[:, : out.shape[1]]

    list(thread_map(fill, product_blocks(rows, table)))
    return out


def nearest_centroids(
    rows: csr_matrix, centroids: np.ndarray, table: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each unit row's nearest unit centroid (int32; the first, on a tie), and its cosine to it (float32).

    A caller with many blocks of rows saves time by passing `as_table(centroids.T)`.
    """
    table = as_table(centroids.T) if table is None else table
    nearest, cosines = np.empty(rows.shape[0], np.int32), np.empty(rows.shape[0], np.float32)

    def fill(span: tuple[int, int]) -> None:
        block = block_product(rows, table, *span)[:, : len(centroids)]
        nearest[slice(*span)], cosines[slice(*span)] = block.argmax(axis=1), block.max(axis=1)

    list(thread_map(fill, product_blocks(rows, table)))
    return nearest, cosines


def sums_by(vectors: csr_matrix, groups: np.ndarray, count: int) -> csr_matrix:
    """Each group's summed rows, sparse. Those in the group -1 are left out."""
    rows = np.flatnonzero(groups >= 0)
    return csr_matrix((np.ones(len(rows), np.float32), (groups[rows], rows)), (count, len(groups))) @ vectors


def cluster_sums(
    rows: csr_matrix, labels: np.ndarray, k: int, mass: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The table of each cluster's summed rows, and the sums' squared lengths. Rows labelled -1 are left out."""
    members = np.argsort(labels.astype(np.int16 if k < 2**15 else np.int32), kind="stable")  # 16 bits sort by radix
    bounds = np.searchsorted(labels[members], np.arange(k + 1))
    table, squares = kernels.new_table(rows.shape[1], k), np.empty(k)
    mass = np.ones(len(labels)) if mass is None else mass
    kernels.add_up(rows.indptr, rows.indices, rows.data, mass, members, bounds, table, squares)
    return table, squares


def unit_centroids(table: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Cluster sums as unit rows, float32 (k, terms). Rows that cancel out give a centroid of zeros."""
    centroids = np.empty((len(squares), len(table)), np.float32)
    lengths = np.sqrt(np.where(squares > 0, squares, 1)).astype(np.float32)
    for start, stop in spans(len(table), 256):  # a transpose in strips stays in the cache
        centroids[:, start:stop] = (table[start:stop, : len(squares)] / lengths).T
    return centroids
