"""What reports need to know of the sources, at the least cost in reading them again."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from docclust.errors import CHANGED, InputError
from docclust.read import Plan
from docclust.read.limits import PART_DOCUMENTS
from docclust.read.lines import LineRange
from docclust.read.parts import Batch, Spooled
from docclust.read.workers import Offloaded
from docclust.records import Part


def batch_of(part: Part) -> Batch | None:
    """The part as a list of its files and rows, where it is one."""
    part = part.part if isinstance(part, Offloaded) else part
    return part if isinstance(part, Batch) else None


def _count(part: Part, following: Part | None) -> int:
    if isinstance(part, LineRange) and isinstance(following, LineRange) and following.first_row > part.first_row:
        return following.first_row - part.first_row
    return len(batch_of(part) or part.read())


def holds_more_than(plan: Plan, most: int) -> bool:
    if len(plan.parts) * PART_DOCUMENTS <= most:
        return False
    with rereading():
        return (
            sum(_count(part, following) for part, following in pairwise([*plan.parts, None]) if part is not None) > most
        )


def may_hold_files(plan: Plan) -> bool:
    """Whether any document can be a whole file on disk."""
    batches = filter(None, map(batch_of, plan.parts))
    return any(item.path for batch in batches for item in batch.items) or Spooled in map(type, plan.parts)


@contextmanager
def rereading() -> Iterator[None]:
    """Around reads of the sources, which may have been deleted or cut short since the run."""
    try:
        yield
    except (OSError, IndexError) as error:
        raise InputError(CHANGED) from error
