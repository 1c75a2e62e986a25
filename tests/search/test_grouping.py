import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from docclust import UsageError, tokenize
from docclust.clustering.rows import unit_rows
from docclust.notices import collecting
from docclust.search import Hit, group, linking, plain_text
from docclust.text.spelling import without_accents

JAVA = ["java coffee beans", "java coffee roast", "java compiler error", "java compiler flags"]


def read_queries():
    queries = {}
    for line in (Path(__file__).parent / "queries.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("="):
            rows = queries[line[2:]] = []
        elif not line.startswith("#"):
            rows.append(dict(zip(("sense", "title", "snippet"), line.split(" | "), strict=True)))
    return queries


QUERIES = read_queries()


def hits(query):
    return [Hit("", row["title"], row["snippet"]) for row in QUERIES[query]]


def positions(grouping):
    return [own.positions for own in grouping.groups]


def labels(grouping):
    return [own.label for own in grouping.groups]


def test_tags_and_entities_leave_no_terms():
    (hit,) = group([{"snippet": "<b>C&agrave;</b> ph&ecirc; &amp; tr&#224;&nbsp;..."}]).hits
    assert tokenize(hit.snippet, terms=True) == tokenize("Cà phê & trà", terms=True) == ["cà phê", "trà"]


@pytest.mark.parametrize("text", ["vector<int> and a < b > c", "AT&T ?a=1&copy=2", "<script>alert(1)</script>", "x<b"])
def test_what_is_not_an_engines_markup_stays(text):
    assert plain_text(text) == text


def test_a_hit_is_already_plain_text():
    assert group([Hit("a", "the <b> tag &amp;")]).hits[0].title == "the <b> tag &amp;"


def test_missing_fields():
    found = group(
        [{"title": "giá vàng"}, {"snippet": "giá vàng tăng"}, {"title": "giá vàng giảm", "snippet": None}, {}]
    )
    assert (positions(found), found.unassigned) == ([[0, 1, 2]], [3])


@pytest.mark.parametrize("query", ["Java", "JAVAS", '"java"'])
def test_the_query_is_no_label(query):
    found = group(JAVA, query)
    assert positions(found) == [[0, 1], [2, 3]]
    assert "coffee" in labels(found)[0]
    assert "compiler" in labels(found)[1]
    assert not {"java"} & {phrase for label in labels(found) for phrase in label.split(", ")}


def test_only_the_stranger_is_left_over(set_a):
    found = group([{"title": title} for title in [*set_a, "hoa lan nở"]])
    assert (positions(found), found.unassigned) == ([[0, 1, 2], [3, 4, 5]], [6])


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("typed", [str, without_accents])
def test_vietnamese_senses_are_told_apart(query, typed):
    found = group(hits(query), typed(query))
    home = {position: number for number, own in enumerate(positions(found)) for position in own}
    senses = [row["sense"] for row in QUERIES[query]]
    assert adjusted_rand_score(senses, [home.get(at, -1 - at) for at in range(len(senses))]) == 1
    assert query not in {phrase.lower() for label in labels(found) for phrase in label.split(", ")}


def test_vietnamese_labels_are_words():
    named = " ".join(labels(group(hits("đường"), "đường"))).lower()
    assert all(word in named for word in ("đường sắt", "tiểu đường", "thơ"))


@pytest.mark.parametrize("results", [[], ["one hit"], ["the", "", "!"], ["java", "Java"], ["apples", "trains"]])
def test_nothing_to_group(results):
    found = group(results, "java")
    assert (found.groups, found.unassigned) == ([], list(range(len(results))))


def test_copies_make_one_group_and_leave_the_others_alone():
    found = group([*hits("chuột"), *[Hit("", "Xổ số miền Bắc", "kết quả quay thưởng")] * 50], "chuột")
    assert positions(found) == [list(range(13, 63)), *positions(group(hits("chuột"), "chuột"))]


def test_a_sites_name_makes_no_group():
    sites = [("Báo Tuổi Hoa", "tuoihoa.example"), ("Thời Luận Cuối Tuần", "www.thoiluan.example")]
    signed = [
        Hit("", f"{hit.title} | {sites[at % 2][0]}", hit.snippet, f"https://{sites[at % 2][1]}/{at}")
        for at, hit in enumerate(hits("sao"))
    ]
    assert group(signed, "sao").groups == group(hits("sao"), "sao").groups


@pytest.mark.parametrize("k", range(1, 16))
def test_k_is_exact(k):
    found = group(hits("đường"), "đường", k=k)
    assert len(found.groups) == len(set(labels(found))) == k


def test_max_groups_is_a_bound():
    assert [len(group(hits("sao"), "sao", max_groups=most).groups) for most in (2, 30)] == [2, 4]


def test_fewer_results_than_k():
    with collecting() as notices:
        assert len(group(JAVA, k=5).groups) == 4
    assert "4 groups, not 5" in notices[0]


def test_wrong_counts_are_refused():
    for wrong in ({"k": 0}, {"k": 201}, {"max_groups": 0}, {"k": 3, "max_groups": 2}, {"seed": -1}):
        with pytest.raises(UsageError):
            group(JAVA, **wrong)


def test_exclusions():
    assert positions(group(JAVA, "java", stop_words=["coffee"])) == [[2, 3]]
    assert positions(group([text.title() for text in JAVA], "java", excluded_words={"coffee"}.__contains__)) == [[2, 3]]
    found = group(JAVA, "java", excluded_labels=lambda label: "coffee" in label or "," in label)
    assert positions(found) == [[0, 1], [2, 3]]
    assert not any("coffee" in label or "," in label for label in labels(found))
    assert group(JAVA, "java", excluded_labels=lambda _: True).unassigned == [0, 1, 2, 3]


def test_results_past_the_compared_ones_join_their_groups(monkeypatch):
    monkeypatch.setattr(linking, "MOST_COMPARED", 30)
    rng = random.Random(0)
    topics = [[f"{stem}{letter}x" for letter in "abcdefgh"] for stem in ("alph", "brav", "delt")]
    found = group([" ".join(rng.sample(topic, 5)) for topic in topics for _ in range(100)] + ["stranger"])
    assert positions(found) == [list(range(start, start + 100)) for start in (0, 100, 200)]


def test_threads_agree():
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda query: group(hits(query), query), [*QUERIES] * 10))
    assert found == found[:3] * 10


@given(st.integers(0, 1000), st.integers(2, 40))
def test_the_tree_is_scipys(seed, size):
    rng = np.random.default_rng(seed)
    rows = unit_rows(rng.random((size, 12)) ** 4)
    cosines = linking._cosines(rows.indptr, rows.indices, rows.data, np.arange(size), 12)
    assert np.allclose(cosines + np.eye(size), (rows @ rows.T).toarray(), atol=1e-5)
    heights = linkage(squareform(1 - cosines, checks=False), "average")[:, 2]
    assert np.allclose(1 - linking._tree(cosines).likeness, heights, atol=1e-5)


WORDS = st.sampled_from(
    ["java", "coffee", "Beans", "not", "the", "lãi suất", "lai", "đường", "7", "<b>", ".", "\ud800"]
)
TEXTS = st.lists(WORDS | st.text(max_size=4), max_size=6).map(" ".join)


@given(st.lists(TEXTS, max_size=25), TEXTS)
def test_every_result_has_one_place_in_order(results, query):
    found = group(results, query)
    assert sorted(sum(positions(found), found.unassigned)) == list(range(len(results)))
    assert all(len(own) > 1 and own == sorted(own) for own in positions(found))
    assert positions(found) == sorted(positions(found), key=lambda own: (-len(own), own[0]))
    assert len(set(labels(found))) == len(found.groups)
    assert all(label and "…" not in label for label in labels(found))
