"""`docclust update`."""

import json
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from docclust.cli.assign import ModelPath
from docclust.cli.console import reporting, write_data
from docclust.cli.options import Format, Jobs, Memory, Quiet, Scheduler, expands
from docclust.cli.output import Output, output_options
from docclust.cli.reading import Sources, reading_options
from docclust.errors import UsageError
from docclust.notices import collecting, notify
from docclust.parallel import using_jobs

if TYPE_CHECKING:
    from docclust.read import ReadOptions

Renames = Annotated[
    list[str] | None, Option("--rename", metavar="ID=TEXT", help="Give a cluster your own label. Repeatable.")
]
NoNewClusters = Annotated[bool, Option("--no-new-clusters", help="Keep to the clusters that the model has.")]


def _parse_rename(text: str) -> tuple[int, str]:
    number, equals, label = text.partition("=")
    if not equals or not number.strip().isdecimal():
        raise UsageError(f'--rename is {text!r}; write a cluster id and a label, such as --rename "2=Refunds"')
    return int(number), label


@expands(output=output_options, reading=reading_options)
def update(
    model: ModelPath,
    sources: Sources = None,
    *,
    output: Output,
    rename: Renames = None,
    no_new_clusters: NoNewClusters = False,
    reading: "ReadOptions",
    memory: Memory = None,
    scheduler: Scheduler = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Assign new documents, and let the model learn from them."""
    labels, reads = dict(map(_parse_rename, rename or ())), bool(sources or reading.urls or not rename)
    if not reads and (output.files or output.folder):
        raise UsageError("there are no documents to write a report of; name a source too")
    with reporting(quiet), using_jobs(jobs), collecting() as notices, ExitStack() as stack:
        from docclust.api import with_columns
        from docclust.model import editing
        from docclust.read import plan

        with editing(model) as edited:
            for number, label in labels.items():
                edited.rename(number, label)
            if reads:
                planned = stack.enter_context(plan(sources or [], with_columns(reading, edited.text_fields)))
                output.check([model.expanduser(), *planned.inputs], planned)
                result, changes = edited.update(
                    planned, new_clusters=not no_new_clusters, memory=memory, scheduler=scheduler
                )
        for number in labels:
            notify(f"Renamed cluster {number}: {edited.labels[number]}.")
        if reads:
            for line in changes.lines():
                notify(line)
            output.write(replace(result, notices=notices))
        elif output.format == Format.json:
            clusters = [{"id": number, "label": label} for number, label in edited.labels.items()]
            write_data(f"{json.dumps({'k': edited.k, 'clusters': clusters, 'documents': []})}\n".encode())
