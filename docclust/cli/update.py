"""`docclust update`."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from docclust.cli.assign import ModelPath
from docclust.cli.console import reporting
from docclust.cli.options import Jobs, Memory, Quiet, Scheduler, expands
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
    labels = dict(map(_parse_rename, rename or ()))
    with reporting(quiet), using_jobs(jobs), collecting() as notices, ExitStack() as stack:
        from docclust.model import editing
        from docclust.read import plan

        with editing(model) as edited:
            for number, label in labels.items():
                edited.rename(number, label)
            if sources or reading.urls or not labels:
                planned = stack.enter_context(plan(sources or [], reading))
                output.check(chain([model], map(Path, planned.paths)), planned)
                result, changes = edited.update(
                    planned, new_clusters=not no_new_clusters, memory=memory, scheduler=scheduler
                )
                said = changes.lines()
            else:
                output.check([model])
                result, said = None, []
        for line in chain((f"Renamed cluster {number}: {edited.labels[number]}." for number in labels), said):
            notify(line)
        if result:
            output.write(replace(result, notices=notices))
