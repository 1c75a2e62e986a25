"""Indexing local documents while the server already answers. Until it ends, each search indexes its own words."""

import sys
from threading import Thread

from docclust.search import Index

_WAIT_SECONDS = 1.0
_TURN_SECONDS = 1e-4  # a request lets go of the GIL hundreds of times, and each time bm25s's loops keep it so long


def start_indexing(index: Index) -> None:
    """Only a small collection is waited for."""

    def in_short_turns() -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_TURN_SECONDS)
        try:
            index.prepare()
        finally:
            sys.setswitchinterval(usual)

    thread = Thread(target=in_short_turns, daemon=True)
    thread.start()
    thread.join(_WAIT_SECONDS)
