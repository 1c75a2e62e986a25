"""docclust points"""

import csv
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from docclust.cli import options
from docclust.cli.console import reporting, write_data
from docclust.cli.reading import Sheet
from docclust.files import check_writable, replacing


class MetricName(StrEnum):
    euclidean = "euclidean"
    manhattan = "manhattan"
    minkowski = "minkowski"
    cosine = "cosine"


class DecimalMark(StrEnum):
    point = "point"
    comma = "comma"


def _names(listing: str | None) -> list[str]:
    """A name that holds a comma goes in double quotes."""
    return [name.strip() for row in csv.reader((listing or "").splitlines(), skipinitialspace=True) for name in row]


def points(
    table: Annotated[
        str, Argument(metavar="TABLE", help="CSV, TSV, a workbook, JSON, JSON Lines or Parquet; - for standard input.")
    ],
    k: options.K = None,
    k_range: options.KRange = None,
    init: Annotated[
        str | None, Option("--init", metavar="A,B", help="The starting rows, which set k and the clusters' order.")
    ] = None,
    steps: Annotated[bool, Option("--steps", help="Show every round's working, counting from 1.")] = False,
    method: options.MethodChoice = options.Method.kmeans,
    metric: Annotated[
        MetricName, Option("--metric", case_sensitive=False, help="How distance is measured.")
    ] = MetricName.euclidean,
    p: Annotated[float | None, Option("-p", metavar="P", help="The Minkowski exponent, 1 or more.")] = None,
    fuzzifier: options.Fuzzifier = None,
    standardize: Annotated[bool, Option("--standardize", help="Give each column mean 0 and variance 1.")] = False,
    no_outliers: options.NoOutliers = False,
    columns: Annotated[
        str | None, Option("--columns", metavar="X,Y", help="The columns to use. Default: all that hold numbers.")
    ] = None,
    id_field: Annotated[str | None, Option("--id-field", metavar="NAME", help="The column of row names.")] = None,
    sheet: Sheet = None,
    decimal: Annotated[
        DecimalMark | None, Option("--decimal", case_sensitive=False, help="The decimal mark, if the table is unclear.")
    ] = None,
    output_format: options.OutputFormat = options.Format.table,
    outputs: options.Outputs = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Cluster the rows of a table of numbers.

    -o FILE.html writes a picture that steps through the rounds.
    """
    from docclust.clustering.distances import metric_named
    from docclust.clustering.numeric import Recipe
    from docclust.parallel import using_jobs
    from docclust.points import cluster_points, read_points
    from docclust.points.output import WRITERS, writer_for

    recipe, bounds = Recipe(method.value, metric_named(metric.value, p), fuzzifier), options.parse_k_range(k_range)
    writers = {path: writer_for(path) for path in outputs or ()}
    for path in writers:
        check_writable(path, [Path(table)])
    with reporting(quiet), using_jobs(jobs):
        mark = {DecimalMark.point: ".", DecimalMark.comma: ",", None: None}[decimal]
        rows = read_points(table, columns=_names(columns), id_field=id_field, sheet=sheet, decimal=mark)
        result = cluster_points(
            rows,
            k,
            recipe,
            init=_names(init),
            k_range=bounds,
            standardize=standardize,
            outliers=not no_outliers,
            steps=steps,
            seed=seed,
        )
        for path, writer in writers.items():
            with replacing(path) as draft:  # Excel takes a CSV file for UTF-8 only if it has the byte order mark
                draft.write_bytes(writer(result).encode("utf-8-sig" if path.suffix.lower() == ".csv" else "utf-8"))
    write_data(WRITERS[output_format](result).encode())
