"""The one way that kernels are compiled."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from docclust.notices import log

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, without the GIL, and keep the machine code on disk.

    The cache watches only the kernel's own file: keep a kernel, its callees and its constants in one file.
    """
    try:
        return cast(F, njit(nogil=True, cache=True, error_model="numpy")(function))
    except RuntimeError:  # neither the install nor the user's cache folder is writable
        return cast(F, njit(nogil=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """A small helper for the kernels of the same file."""
    return cast(F, njit(inline="always", error_model="numpy")(function))


@cache
def _announce() -> None:
    log.info("Compiling for this machine; each kind of job does so only once.")


class _Announcer(event.Listener):
    def on_start(self, happening: event.Event) -> None:
        if happening.data["dispatcher"].py_func.__module__.startswith("docclust."):
            _announce()

    def on_end(self, happening: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
