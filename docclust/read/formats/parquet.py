"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator

from docclust.read.cells import Record
from docclust.read.limits import Unreadable, too_large, unpacked_limit
from docclust.read.options import ReadOptions
from docclust.read.storage import File, open_location


def records(file: File, options: ReadOptions) -> Iterator[Record]:
    try:
        from pyarrow import ArrowException
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise Unreadable("Parquet needs an extra: pip install 'docclust[parquet]'") from error
    try:
        with open_location(file.location) as stream, ParquetFile(stream) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            if sum(group.total_byte_size for group in groups) > unpacked_limit(file.size):
                raise too_large(unpacked_limit(file.size), "unpacks to more than")
            for batch in table.iter_batches(batch_size=1024):
                yield from batch.to_pylist()
    except Unreadable:
        raise
    except (ArrowException, ValueError, OverflowError) as error:
        raise Unreadable(f"a damaged Parquet file ({error})") from error
