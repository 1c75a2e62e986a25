"""The whole job, on small inputs that break other tools."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score as ami

import docclust
from docclust import InputError, UsageError

WORDS = ["ngân hàng", "lãi suất", "cầu thủ", "bóng đá", "bác sĩ", "học sinh", "khách sạn", "điện thoại", "và", "7"]
texts_of_words = st.lists(st.lists(st.sampled_from(WORDS), max_size=5).map(", ".join), min_size=1, max_size=25)


def split(labels):
    return sorted([row for row, own in enumerate(labels) if own == label] for label in set(labels) - {-1})


def test_the_corpus_falls_into_its_topics(corpus, articles):
    result = docclust.cluster(corpus)
    assert 10 <= result.k <= 14
    assert ami([language + topic for _, language, topic in articles], result.documents.nearest) > 0.9
    assert [cluster.size for cluster in result.clusters] == sorted(np.bincount(result.labels + 1)[1:], reverse=True)
    assert {choice.language for choice in result.choices} == {"vi", "en"}
    assert not result.weak
    assert len({cluster.label for cluster in result.clusters}) == result.k
    for cluster in result.clusters:
        members = [articles[row] for row in np.flatnonzero(result.labels == cluster.id)]
        assert {language for _, language, _ in members} == {cluster.language}
        assert all(any(phrase in text for text, _, _ in members) for phrase in cluster.label.split(", "))
        assert [result.labels[row] for row in cluster.example_rows] == [cluster.id] * 3


def test_vectors_centroids_and_terms_agree(corpus):
    result = docclust.cluster(corpus, 12, top_terms=4)
    assert result.vectors.shape == (96, len(result.vocabulary))
    assert np.allclose((result.vectors @ result.centroids.T).max(axis=1), result.documents.similarity, atol=1e-5)
    for cluster, centroid in zip(result.clusters, result.centroids, strict=True):
        assert [term.term for term in cluster.terms] == [
            result.vocabulary[c] for c in np.argsort(-centroid, kind="stable")[:4]
        ]


@pytest.mark.parametrize("k", [2, None])
@pytest.mark.parametrize("plain", [False, True])
def test_six_short_documents(set_a, k, plain):
    result = docclust.cluster(set_a, k, plain=plain)
    assert split(result.labels) == [[0, 1, 2], [3, 4, 5]]
    assert {frozenset(cluster.label.split(", ")) for cluster in result.clusters} == {
        frozenset(["lãi suất", "ngân hàng"]),
        frozenset(["cầu thủ", "bóng đá"]),
    }


def test_rows_without_words_keep_their_place(set_a):
    result = docclust.cluster([*set_a, "và của là", " \t", None, float("nan"), 2024], 2)
    assert split(result.labels) == [[0, 1, 2], [3, 4, 5]]
    assert [(row.status, row.cluster, row.similarity) for row in result.documents[6:]] == [("empty", None, None)] * 5
    assert [row.reason for row in result.documents[6:8]] == ["only stop words, numbers or punctuation", "no text"]
    assert result.vectors[6:].nnz == 0


def test_a_very_long_document(set_a):
    assert split(docclust.cluster([*set_a, "cầu thủ bóng đá " * 100_000], 2).labels) == [[0, 1, 2], [3, 4, 5, 6]]


def test_no_usable_words():
    with pytest.raises(InputError, match="no usable words remain"):
        docclust.cluster(["và của là", "the of and", "!!!"], 2)


def test_fewer_documents_than_k(set_a):
    with pytest.raises(InputError, match=r"k=10, but only 6"):
        docclust.cluster(set_a, 10)
    (cluster,) = docclust.cluster(set_a[:1], 1).clusters
    assert {term.term for term in cluster.terms} == {"ngân hàng", "giảm", "lãi suất"}


@pytest.mark.parametrize("plain", [False, True])
def test_fewer_distinct_documents_than_k(plain):
    result = docclust.cluster(["lãi suất"] * 5 + ["bóng đá"] * 5, 4, plain=plain)
    assert split(result.labels) == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]
    assert "k=4" in result.notices[0]


@pytest.mark.parametrize("method", ["kmeans", "medoids"])
def test_no_cluster_is_empty(set_a, method):
    for seed in range(50):
        result = docclust.cluster(set_a, 5, seed=seed, method=method)
        assert len(split(result.labels)) == 5
        if method == "medoids":
            assert [result.labels[int(cluster.representative)] for cluster in result.clusters] == [0, 1, 2, 3, 4]


def test_labels_hold_no_stop_words_or_stems():
    result = docclust.cluster(["the price of coffee và giá của cà phê", "the rules of tennis và luật của quần vợt"], 2)
    shown = [word for one in result.clusters for text in (one.label, *dict(one.terms)) for word in text.split()]
    assert not {word.strip(",") for word in shown} & {"the", "of", "và", "của"}
    (cluster,) = docclust.cluster(["charging batteries", "batteries charging slowly"], 1).clusters
    assert set(dict(cluster.terms)) == {"charging", "batteries", "slowly"}
    assert "batteries" in cluster.label


def test_a_label_keeps_its_negation():
    endings = ["shop ơi", "từ tuần trước", "dù đã thanh toán", "mãi"]
    texts = [f"chưa nhận được hàng {ending}" for ending in endings]
    texts += [f"cannot log in {ending}" for ending in ("on my phone", "after the update", "at all", "with email")]
    assert {cluster.label.split(", ")[0] for cluster in docclust.cluster(texts, 2).clusters} == {
        "chưa nhận được hàng",
        "cannot log in",
    }


@given(texts_of_words, st.integers(1, 6), st.integers(0, 3), st.booleans())
def test_guarantees(texts, k, seed, plain):
    usable = [words for text in texts if (words := docclust.tokenize(text, terms=True))]
    if len(usable) < k:
        with pytest.raises(InputError):
            docclust.cluster(texts, k, seed=seed, plain=plain)
        return
    result = docclust.cluster(texts, k, seed=seed, plain=plain)
    assert min(k, len(set(map(frozenset, usable)))) <= len(split(result.labels)) == result.k <= k
    cosines, members = result.vectors @ result.centroids.T, np.flatnonzero(result.labels >= 0)
    assert (cosines[members, result.labels[members]] >= cosines[members].max(axis=1) - 1e-6).all()
    assert all(cluster.label for cluster in result.clusters)

    order = random.Random(seed).sample(range(len(texts)), len(texts))
    shuffled = docclust.cluster([texts[row] for row in order], k, seed=seed, plain=plain, jobs=1)
    assert shuffled.labels.tolist() == result.labels[order].tolist()
    assert [(one.label, one.terms) for one in shuffled.clusters] == [(one.label, one.terms) for one in result.clusters]


def test_hash_seed_and_threads_change_nothing(corpus):
    def output(hash_seed, jobs):
        command = [sys.executable, "-m", "docclust", "cluster", corpus, "--format", "json", "--jobs", jobs]
        printed = subprocess.run(
            command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, capture_output=True, check=True
        )
        return {key: value for key, value in json.loads(printed.stdout).items() if key != "seconds"}

    assert output("1", "1") == output("2", "4")


def test_plain_vectors_are_textbook_tf_idf(articles):
    texts = [text for text, language, _ in articles if language == "vi"][:30]
    result = docclust.cluster(texts, 3, plain=True, language="vi")
    peer = TfidfVectorizer(analyzer=lambda text: docclust.tokenize(text, terms=True, language="vi"), sublinear_tf=True)
    expected = peer.fit_transform(texts)
    assert result.vectors.shape == expected.shape
    assert np.allclose((result.vectors @ result.vectors.T).toarray(), (expected @ expected.T).toarray(), atol=1e-5)
    assert (result.labels >= 0).all()


@pytest.mark.parametrize(
    "options",
    [
        {"k": 0},
        {"k": 2.5},
        {"k": 2, "k_range": (2, 3)},
        {"k_range": (3, 2)},
        {"k_range": 5},
        {"k_range": range(2, 5)},
        {"topics": ["lãi suất"]},
        {"topics": {"Banks": None}},
        {"stop_words": [1, "và"]},
        {"language": "fr"},
        {"memory": "3"},
        {"fuzzifier": 2},
    ],
)
def test_a_wrong_call(set_a, options):
    with pytest.raises(UsageError):
        docclust.cluster(set_a, **options)


@pytest.mark.parametrize("sources", [None, b"bytes", [b"bytes"], [{"text": "lãi suất"}], [["lãi suất"]]])
def test_sources_of_a_wrong_kind(sources):
    with pytest.raises(UsageError):
        docclust.cluster(sources)


def test_numpy_integers_are_whole_numbers(set_a, tmp_path):
    result = docclust.cluster(set_a, np.int64(2), seed=np.int64(3), top_terms=np.int32(2))
    assert result.clusters == docclust.cluster(set_a, 2, seed=3, top_terms=2).clusters
    result.save(tmp_path / "model")


def test_strings_in_a_list_are_never_opened(corpus):
    names = [str(path) for path in corpus.glob("*/*.txt")]
    with pytest.raises(UsageError, match=r"pathlib\.Path"):
        docclust.cluster(names, 2)
    with pytest.raises(UsageError, match=r"pathlib\.Path"):
        docclust.cluster([str(corpus)])
    assert len(docclust.cluster(list(map(Path, names)), 2).documents) == len(names)
