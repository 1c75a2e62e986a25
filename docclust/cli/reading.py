"""The sources, and the options on how to read them, of every command that reads documents."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from docclust.read import ReadOptions


class Extractor(StrEnum):
    accurate = "accurate"
    fast = "fast"


Sources = Annotated[
    list[str] | None,
    Argument(
        metavar="SOURCE",
        show_default=False,
        help="Folders; text, Markdown, HTML, PDF or DOCX files; tables (CSV, Excel, ODS, JSON, JSON Lines, Parquet); "
        "zip or WARC archives; URLs, feeds or sitemaps; or - for standard input.",
    ),
]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number.")]


def reading_options(
    text_field: Annotated[
        list[str] | None, Option("--text-field", metavar="NAME", help="A column of text. Repeatable. Default: chosen.")
    ] = None,
    id_field: Annotated[str | None, Option("--id-field", metavar="NAME", help="The column of ids.")] = None,
    label_field: Annotated[
        str | None, Option("--label-field", metavar="NAME", help="Your own categories, to compare the clusters with.")
    ] = None,
    labels_from_folders: Annotated[
        bool, Option("--labels-from-folders", help="Take each file's folder as its category.")
    ] = False,
    sheet: Sheet = None,
    lines: Annotated[bool, Option("--lines", help="Take each line as a document.")] = False,
    urls: Annotated[Path | None, Option("--urls", metavar="FILE", help="Fetch these addresses, one a line.")] = None,
    crawl: Annotated[
        int, Option("--crawl", metavar="DEPTH", min=0, help="Follow links on the same site this many steps.")
    ] = 0,
    max_pages: Annotated[
        int, Option("--max-pages", metavar="N", min=1, help="The most pages from a crawl, feed or sitemap.")
    ] = 1000,
    refresh: Annotated[bool, Option("--refresh", help="Download again the pages that are cached.")] = False,
    extractor: Annotated[
        Extractor, Option("--extractor", case_sensitive=False, help="How a page's main text is found.")
    ] = Extractor.accurate,
) -> "ReadOptions":
    from docclust.read import ReadOptions

    return ReadOptions(
        text_fields=tuple(text_field or ()),
        id_field=id_field,
        label_field=label_field,
        labels_from_folders=labels_from_folders,
        sheet=sheet,
        lines=lines,
        urls=urls,
        crawl=crawl,
        max_pages=max_pages,
        refresh=refresh,
        extractor=extractor.value,
    )
