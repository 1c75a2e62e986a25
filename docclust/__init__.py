"""Sort Vietnamese and English documents into named topics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docclust.errors import DocclustError, InputError, UsageError

if TYPE_CHECKING:
    pass

__version__ = "0.1.0"

# Loaded on first use, so that `docclust --help` imports no numerical library.
_HOMES: dict[str, str] = {}

__all__ = ["DocclustError", "InputError", "UsageError"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'docclust' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
