"""k-medoids for documents."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.preprocessing import normalize

import docclust

_WORDS = ["ngân hàng", "lãi suất", "cầu thủ", "bóng đá", "bác sĩ"]


@pytest.mark.parametrize("method", ["medoids", "pam", "clara"])
@pytest.mark.parametrize("k", [2, 5, 12])
def test_medoids_are_nearest_and_central_in_topic_space(articles, method, k):
    texts = [text for text, _, _ in articles]
    default, result = (docclust.cluster(texts, k, method=own, outliers=False) for own in ("kmeans", method))
    places = result.vectors @ np.linalg.qr(default.centroids.T.astype(float))[0]
    apart, mass = 1 - normalize(places) @ normalize(places).T, np.linalg.norm(places, axis=1)
    medoids, labels = [int(cluster.representative) for cluster in result.clusters], result.labels
    assert labels[medoids].tolist() == list(range(k))
    assert (apart[np.arange(len(texts)), np.take(medoids, labels)] <= apart[:, medoids].min(axis=1) + 1e-5).all()
    for label, medoid in enumerate(medoids):
        costs = apart[:, labels == label] @ mass[labels == label]
        assert costs[medoid] <= 1.01 * costs[labels == label].min() + 1e-5
    assert ami(default.labels, labels) > 0.9


def test_a_lone_clusters_medoid_is_its_most_typical_document(articles):
    texts = [text for text, language, _ in articles if language == "en"]
    (default,), (cluster,) = (docclust.cluster(texts, 1, method=own).clusters for own in ("kmeans", "medoids"))
    assert cluster.representative == default.examples[0]


def test_a_model_of_medoids_places_new_documents_through_an_update(articles, tmp_path):
    texts, topics = [text for text, _, _ in articles], [language + topic for _, language, topic in articles]
    fitted = docclust.cluster(texts[::2], 12, method="medoids")
    fitted.save(tmp_path / "model")
    model = docclust.load(tmp_path / "model")
    before = model.assign(texts[1::2]).documents.nearest
    model.update(texts[1::4])
    after = model.assign(texts[1::2])
    assert min(ami(topics[1::2], found) for found in (before, after.documents.nearest)) > 0.75
    assert [one.representative for one in after.clusters[:12]] == [one.representative for one in fitted.clusters]
    np.testing.assert_allclose(np.linalg.norm(after.centroids, axis=1), 1, atol=1e-4)


@given(
    st.lists(st.lists(st.sampled_from(_WORDS), min_size=1, max_size=4).map(", ".join), min_size=1, max_size=14),
    st.integers(1, 14),
    st.sampled_from(["pam", "clara"]),
    st.booleans(),
)
def test_every_medoid_is_in_its_own_cluster(texts, k, method, plain):
    result = docclust.cluster(texts, min(k, len(texts)), method=method, plain=plain, language="vi")
    assert [result.labels[int(one.representative)] for one in result.clusters] == list(range(result.k))


def test_a_named_topic_keeps_a_medoid_on_its_subject(articles):
    texts, topics = zip(*((text, topic) for text, language, topic in articles if language == "en"), strict=True)
    result = docclust.cluster(texts, 6, method="medoids", topics={"Sport": ["striker", "goal"]})
    (named,) = (cluster for cluster in result.clusters if cluster.label == "Sport")
    assert topics[int(named.representative)] == "football"


@pytest.mark.filterwarnings("error")
def test_centroids_below_zero_spoil_no_excerpt(articles, tmp_path):
    result = docclust.cluster([text for text, _, _ in articles], 12, method="medoids")
    result.centroids[:] -= np.median(result.centroids.max(axis=1)) / 2
    result.write(tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size
