"""What readers hand to the rest of the program."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

# The text in one unit of work: enough to hide the cost of a vocabulary, little enough to share between cores.
PART_BYTES = 3 << 20


class Document(NamedTuple):
    id: str
    text: str = ""  # all that is clustered, the title included
    title: str = ""  # for display; without one the first words of the text are shown
    url: str = ""
    path: str = ""  # set when the document is a whole file on disk
    label: str | None = None  # the user's own category, which never enters the fit
    fields: Mapping[str, Any] | None = None  # a table row's own cells, unchanged
    problem: str = ""  # why it could not be read


class Part(Protocol):
    """A picklable locator of consecutive documents, which can be read again and from another machine."""

    def read(self, only: Sequence[int] | None = None) -> list[Document]:
        """All the documents, or those at the ascending positions `only`. A bad one keeps its row."""
