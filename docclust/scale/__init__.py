"""Where a run's blocks live: in memory and on disk, or on a Dask cluster."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

from docclust.errors import UsageError
from docclust.store import LocalStore, Store

_SIZE = re.compile(r"(\d+(?:\.\d+)?) *([kmgt])i?b?", re.IGNORECASE)


def parse_memory(memory: int | str | None) -> int | None:
    """Bytes, from a number of them or from text such as `3GB`."""
    if memory is None or (isinstance(memory, int) and memory >= 0):
        return memory
    if not (size := _SIZE.fullmatch(str(memory).strip())):
        raise UsageError(f"memory is {memory!r}; give a size with its unit, such as 500MB or 3GB")
    return int(float(size[1]) * 1024 ** ("kmgt".index(size[2].lower()) + 1))


@contextmanager
def open_store(memory: int | str | None = None, scheduler: str | None = None) -> Iterator[Store]:
    limit = parse_memory(memory)
    if scheduler is None:
        with closing(LocalStore(limit)) as store:
            yield store
        return
    try:
        from docclust.scale.connecting import connect
        from docclust.scale.dask_store import DaskStore
    except ImportError as error:
        raise UsageError("a scheduler needs Dask; install docclust with its `dask` extra") from error
    with connect(scheduler, limit) as client:
        yield DaskStore(client)
