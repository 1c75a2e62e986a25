"""`docclust assign`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from docclust.cli.console import reporting
from docclust.cli.options import Jobs, Memory, NoOutliers, Quiet, Scheduler, expands
from docclust.cli.output import Output, output_options
from docclust.cli.reading import Sources, reading_options
from docclust.notices import collecting
from docclust.parallel import using_jobs

if TYPE_CHECKING:
    from docclust.read import ReadOptions

ModelPath = Annotated[Path, Argument(metavar="MODEL", show_default=False, help="A file that `cluster --save` wrote.")]


@expands(output=output_options, reading=reading_options)
def assign(
    model: ModelPath,
    sources: Sources = None,
    *,
    output: Output,
    no_outliers: NoOutliers = False,
    reading: "ReadOptions",
    memory: Memory = None,
    scheduler: Scheduler = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Put new documents into a saved model's clusters."""
    with reporting(quiet), using_jobs(jobs), collecting() as notices:
        from docclust.api import with_columns
        from docclust.model import load
        from docclust.read import plan

        loaded = load(model)
        with plan(sources or [], with_columns(reading, loaded.text_fields)) as planned:
            output.check([model.expanduser(), *planned.inputs], planned)
            result = loaded.assign(planned, outliers=not no_outliers, memory=memory, scheduler=scheduler)
            output.write(replace(result, notices=notices))
