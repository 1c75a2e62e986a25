"""The command line. Commands parse, call the library and print; they import it late, to keep `--help` quick."""

import sys
from typing import Annotated

import typer

from docclust import __version__
from docclust.cli.console import complain
from docclust.cli.tokenize import tokenize
from docclust.errors import DocclustError

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"docclust {__version__}")
        raise typer.Exit


@app.callback()
def _docclust(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Sort Vietnamese and English documents into named topics."""


for command in (tokenize,):
    app.command()(command)


def main() -> None:
    try:
        app()
    except DocclustError as error:
        complain(str(error))
        sys.exit(error.exit_code)
