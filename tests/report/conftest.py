from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import docclust
from docclust import Document

BANKS = ["ngân hàng giảm lãi suất", "lãi suất ngân hàng tăng", "ngân hàng công bố lãi suất"]
FOOTBALL = ["cầu thủ bóng đá ghi bàn", "bóng đá thiếu cầu thủ", "cầu thủ yêu bóng đá"]
TITLES = [
    "</script><script>alert(1)</script><!--",
    "<img src=x onerror=alert(2)> {{style}} {n}",
    '=HYPERLINK("x")',
    "a | b *c* [d](e)",
    "\x1b[31mred\x1b]0;x\x07 [bold]rich[/bold]",
    "1. 漢字漢字 " + "dài " * 30 + "hết",
]


@pytest.fixture(scope="session")
def corpus_path():
    return Path(__file__).parents[2] / "corpus"


@pytest.fixture(scope="session")
def corpus(corpus_path):
    return docclust.cluster(corpus_path, labels_from_folders=True, depth=2)


@pytest.fixture(scope="session")
def untidy():
    """Two topics, then a copy, an outlier, an empty text and an unreadable file."""
    texts = [*BANKS, *FOOTBALL, BANKS[0], "Le chat de la voisine est dans la maison avec les enfants et il dort", ""]
    documents = [Document(f"d{at}", text) for at, text in enumerate(texts)]
    return docclust.cluster([*documents, Document("d9", problem="d9: damaged")], 2)


@pytest.fixture(scope="session")
def hostile():
    urls = ["javascript:alert(3)", "https://example.org/a b)c", " JavaScript:alert(4)", "data:text/html,x", "", ""]
    rows = zip(BANKS + FOOTBALL, TITLES, urls, strict=True)
    result = docclust.cluster(
        [Document(title[:9], f"{text} </script>", title, url, label=title) for text, title, url in rows], 2
    )
    labels = ["../../<b onclick=alert(5)>x</b>|\x1b[2J", "=1+1"]
    return replace(result, clusters=[replace(one, label=labels[one.id]) for one in result.clusters])


@pytest.fixture(scope="session")
def assigned(untidy):
    """As from a saved model: ids with gaps and in no order, a cluster with no documents, and no fit."""
    ids, first = np.array([7, 3, -1], np.int32), untidy.clusters[0]
    unused = replace(first, id=12, label="unused", size=0, distinct=0, cohesion=0.0, examples=[], example_rows=[])
    return replace(
        untidy,
        clusters=[*(replace(one, id=int(ids[one.id])) for one in untidy.clusters), unused],
        documents=replace(untidy.documents, nearest=ids[untidy.documents.nearest]),
        centroids=untidy.centroids[[0, 1, 0]],
        fit=None,
        silhouette=None,
    )


@pytest.fixture(scope="session")
def fuzzy(untidy):
    """With memberships, of which d1's are nearly even, and with representatives."""
    nearest = untidy.documents.nearest
    memberships = np.where(nearest[:, None] == [0, 1], 0.9, 0.1).astype(np.float32)
    memberships[1], memberships[nearest < 0] = (0.55, 0.45), np.nan
    clusters = [replace(one, representative=name) for one, name in zip(untidy.clusters, ["d2", "d4"], strict=True)]
    return replace(untidy, clusters=clusters, documents=replace(untidy.documents, memberships=memberships))


@pytest.fixture
def folder(tmp_path, set_a):
    (tmp_path / "in").mkdir()
    for number, text in enumerate(set_a, 1):
        (tmp_path / "in" / f"{number}.txt").write_text(text, encoding="utf-8")
    return tmp_path / "in"
