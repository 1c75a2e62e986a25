"""The segmenter beside pyvi's, on one core: speed, agreement with it, and word F1 on the Vietnamese Treebank."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path

from pyvi import ViTokenizer

import docclust
from benchmarks import common


def word_ends(words: Iterable[str]) -> list[int]:
    """Counted in characters other than spaces and underscores, which every segmentation of a text shares."""
    return list(accumulate(len(re.sub(r"[\s_]", "", word)) for word in words))


def boundary_agreement(ours: list[str], theirs: list[str]) -> float:
    """Of the places where either puts a space or an underscore, the share where both or neither end a word."""
    places = differing = 0
    for one, other in zip(ours, theirs, strict=True):
        places += len({end for text in (one, other) for end in word_ends(text.replace("_", " ").split())})
        differing += len(set(word_ends(one.split())) ^ set(word_ends(other.split())))
    return 1 - differing / places


def word_f1(gold: list[list[str]], found: list[str]) -> float:
    right = total = 0
    for words, line in zip(gold, found, strict=True):
        wanted, given = (set(pairwise([0, *word_ends(own)])) for own in (words, line.split()))
        right, total = right + len(wanted & given), total + len(wanted) + len(given)
    return 2 * right / total


def treebank(path: Path) -> list[list[str]]:
    sentences = path.read_text(encoding="utf-8").strip().split("\n\n")
    return [[line.split("\t")[1] for line in lines.splitlines() if line[0].isdigit()] for lines in sentences]


def main() -> None:
    data = common.data_parser(__doc__).parse_args().data
    docclust.tokenize("khởi động")
    for name, count in (("vntc27", None), ("dantri-titles", None)):
        texts = [row["text"] for row in common.load_rows(data, name, count)]
        our_seconds, ours = common.timed(lambda: docclust.tokenize(texts, jobs=1))  # noqa: B023
        their_seconds, theirs = common.timed(lambda: list(map(ViTokenizer.tokenize, texts)))  # noqa: B023
        print(
            f"{name:14} {our_seconds:.3f} s, pyvi {their_seconds:.2f} s: {their_seconds / our_seconds:.0f}x; "
            f"{boundary_agreement(ours, theirs):.2%} of boundaries agree"
        )
    gold = treebank(next(data.rglob("vi_vtb-ud-dev.conllu")))
    sentences = [" ".join(words) for words in gold]
    ours, theirs = docclust.tokenize(sentences), list(map(ViTokenizer.tokenize, sentences))
    print(f"word F1 {word_f1(gold, ours):.2%}, pyvi {word_f1(gold, theirs):.2%}")


if __name__ == "__main__":
    main()
