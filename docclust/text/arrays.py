"""Numbering keys and cutting ragged arrays: the two things that every stage does with tokens."""

import numpy as np
from numpy.typing import NDArray

from docclust.jit import inlined, kernel

Keys = NDArray[np.uint64]
Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Mask = NDArray[np.bool_]


@inlined
def _slot(table: Ids, seen: Keys, key: np.uint64) -> int:
    last = len(table) - 1
    slot = int(np.int64((key * np.uint64(0xD6E8FEB86659FD93)) >> np.uint64(36))) & last
    while table[slot] >= 0 and seen[table[slot]] != key:
        slot = (slot + 1) & last
    return slot


@kernel
def _number(keys: Keys, start: int, count: int, ids: Ids, seen: Keys, firsts: Offsets, table: Ids) -> tuple[int, int]:
    for known in range(count):
        table[_slot(table, seen, seen[known])] = known
    for place in range(start, len(keys)):
        slot = _slot(table, seen, keys[place])
        if table[slot] < 0:
            if 3 * count > len(table):
                return place, count
            table[slot], seen[count], firsts[count] = count, keys[place], place
            count += 1
        ids[place] = table[slot]
    return len(keys), count


def number(keys: Keys) -> tuple[Ids, Offsets]:
    """Number keys in order of first appearance. Returns each key's number, and where each number first appears."""
    keys = np.ascontiguousarray(keys)
    ids, seen, firsts = np.empty(len(keys), np.int32), np.empty_like(keys), np.empty(len(keys), np.int64)
    done = count = 0
    size = min(1 << 17, 1 << (3 * len(keys)).bit_length())  # small enough for the processor's cache, until it fills
    while done < len(keys):
        done, count = _number(keys, done, count, ids, seen, firsts, np.full(size, -1, np.int32))
        size *= 4
    return ids, firsts[:count].copy()


@kernel
def _find(known: Keys, keys: Keys, table: Ids) -> Ids:
    for place in range(len(known)):
        table[_slot(table, known, known[place])] = place
    places = np.empty(len(keys), np.int32)
    for at in range(len(keys)):
        places[at] = table[_slot(table, known, keys[at])]
    return places


def find(known: Keys, keys: Keys) -> Ids:
    """The position of each key among distinct known keys, or -1."""
    table = np.full(1 << (4 * len(known) + min(len(keys), 1 << 14)).bit_length(), -1, np.int32)
    return _find(np.ascontiguousarray(known), np.ascontiguousarray(keys), table)


def offsets_of(lengths: np.ndarray | list[int]) -> Offsets:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


@kernel
def _copy_spans(values: NDArray[np.uint8], starts: Offsets, offsets: Offsets, out: NDArray[np.uint8]) -> None:
    for span in range(len(starts)):
        source, target = values[starts[span] :], out[offsets[span] : offsets[span + 1]]
        for place in range(len(target)):
            target[place] = source[place]


def take_spans(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, Offsets]:
    """The spans of `values` end to end, and their offsets."""
    offsets = offsets_of(ends - starts)
    out = np.empty(offsets[-1], values.dtype)
    source = values.view(np.uint8)
    source.flags.writeable = False  # one compiled signature, whoever owns the memory
    _copy_spans(source, starts.astype(np.int64) * values.itemsize, offsets * values.itemsize, out.view(np.uint8))
    return out, offsets


def joined_spans(text: NDArray[np.uint8], starts: np.ndarray, ends: np.ndarray) -> str:
    """Spans of UTF-8, each followed by a NUL: a few calls on the whole are quicker than one on each."""
    spans, offsets = take_spans(text, starts, ends)
    spans[spans == 0] = ord(" ")
    return np.insert(spans, offsets[1:], 0).tobytes().decode()
