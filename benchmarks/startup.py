"""What small jobs cost, beside only importing the libraries that they need."""

import sys
from functools import partial
from pathlib import Path

from benchmarks import common

CORPUS = Path(__file__).parents[1] / "corpus"
LOADED = "typer, numpy, scipy.sparse, numba, msgspec, turbohtml, markdown_it"


def main() -> None:
    for name, command in {
        "import typer": [sys.executable, "-c", "import typer"],
        "docclust --help": [*common.DOCCLUST, "--help"],
        "import the libraries that the run loads": [sys.executable, "-c", f"import {LOADED}"],
        "the same, and nltk's stemmer": [sys.executable, "-c", f"import {LOADED}, nltk.stem.snowball"],
        "docclust cluster corpus -k 12": [*common.DOCCLUST, "cluster", CORPUS, "-k", 12],
        "docclust cluster corpus": [*common.DOCCLUST, "cluster", CORPUS],
    }.items():
        common.output_of(command)
        print(f"{name:42} {common.timed(partial(common.output_of, command), 5)[0]:.3f} s")


if __name__ == "__main__":
    main()
