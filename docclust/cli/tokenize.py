"""`docclust tokenize`."""

from typing import Annotated

from typer import Argument, Option

from docclust.cli.console import reporting, write_data
from docclust.cli.options import Jobs, Language, LanguageChoice, Phrases, Quiet, StopWords


def tokenize(
    file: Annotated[str, Argument(metavar="[FILE]", show_default=False, help="Default: standard input.")] = "-",
    terms: Annotated[bool, Option("--terms", help="Print each line's terms as a JSON array, stop words gone.")] = False,
    language: LanguageChoice = Language.auto,
    stop_words: StopWords = None,
    phrases: Phrases = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Segment text into words, line by line, joining syllables with _."""
    with reporting(quiet):
        from docclust.parallel import using_jobs
        from docclust.printable import json_bytes
        from docclust.read import read_text
        from docclust.text import display
        from docclust.text.tokenizer import Tokenizer

        tokenizer = Tokenizer.of(language, stop_words, phrases)
        lines = read_text(file).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not lines[-1]:
            lines.pop()
        with using_jobs(jobs):
            if terms:
                printed = map(json_bytes, display.terms(lines, tokenizer))
            else:
                printed = map(str.encode, display.segmented(lines, tokenizer))
            write_data(line + b"\n" for line in printed)
