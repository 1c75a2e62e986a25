"""The command line. Commands parse, call the library and print; they import it late, to keep `--help` quick."""

import gc
import signal
import sys
from typing import Annotated

import typer

from docclust import __version__
from docclust.cli.assign import assign
from docclust.cli.cluster import cluster
from docclust.cli.console import complain
from docclust.cli.group import group
from docclust.cli.image import image
from docclust.cli.points import points
from docclust.cli.search import search
from docclust.cli.serve import serve
from docclust.cli.tokenize import tokenize
from docclust.cli.update import update
from docclust.errors import DocclustError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def _docclust(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Sort Vietnamese and English documents into named topics."""
    if version or not context.invoked_subcommand:
        print(f"docclust {__version__}" if version else context.get_help())
        raise typer.Exit


for command in (cluster, assign, update, group, search, serve, points, image, tokenize):
    app.command()(command)


def _run() -> int:
    try:
        return app(prog_name="docclust", standalone_mode=False) or 0
    except DocclustError as error:
        complain(str(error))
        return error.exit_code
    except typer.TyperException as error:  # one line, without the usage that Typer would print above it
        complain(error.format_message())
        return error.exit_code
    except MemoryError:
        complain("out of memory; try a smaller k or fewer documents")
        return 1


def main() -> None:
    # Importing SciPy and Numba makes many objects and no garbage; collecting it all again and again costs a tenth.
    gc.set_threshold(100_000, 50, 100)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that temporary files are removed
    code = _run()
    gc.freeze()  # or Python spends another tenth on a last collection as it exits
    sys.exit(code)
