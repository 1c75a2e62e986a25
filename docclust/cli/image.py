"""docclust image"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from docclust.cli import options
from docclust.cli.console import reporting, write_data
from docclust.errors import UsageError
from docclust.files import check_writable


def image(
    picture: Annotated[Path, Argument(metavar="PICTURE", help="Any picture that Pillow reads.")],
    k: options.K = None,
    k_range: options.KRange = None,
    outputs: options.Outputs = None,
    mask: Annotated[
        Path | None, Option("--mask", metavar="FILE.png", help="Write each pixel's segment number, from 0.")
    ] = None,
    outlines: Annotated[
        Path | None, Option("--outlines", metavar="FILE", help="Write the picture with the segments' borders drawn.")
    ] = None,
    spatial: Annotated[
        float, Option("--spatial", metavar="W", help="How much position counts, for compact regions; try 0.5 to 2.")
    ] = 0.0,
    method: options.MethodChoice = options.Method.kmeans,
    fuzzifier: options.Fuzzifier = None,
    output_format: options.OutputFormat = options.Format.table,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Segment a picture by colour, and print its palette.

    -o writes the recoloured picture.
    """
    from docclust.clustering.numeric import Recipe
    from docclust.image import output, read_picture, segment
    from docclust.parallel import using_jobs

    recipe, bounds = Recipe(method.value, fuzzifier=fuzzifier), options.parse_k_range(k_range)
    asked = [*((path, output.recoloured) for path in outputs or ()), (mask, output.mask), (outlines, output.outlined)]
    drawings = [(path, draw) for path, draw in asked if path]
    if len({path.resolve() for path, _ in drawings}) < len(drawings):
        raise UsageError("two outputs have the same name; give each its own file")
    for path, draw in drawings:
        output.check_format(path, exact=draw is output.mask)
        check_writable(path, [picture])
    with reporting(quiet), using_jobs(jobs):
        found = segment(read_picture(picture), k, recipe, k_range=bounds, spatial=spatial, seed=seed)
        for path, draw in drawings:
            output.save(draw(found), path)
    write_data(output.palette_text(found, output_format.value).encode())
