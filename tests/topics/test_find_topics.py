import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.stats import entropy
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import normalize

from docclust.errors import InputError
from docclust.parallel import using_jobs
from docclust.topics import find_topics, learning, place
from docclust.topics.outliers import ask_neighbours, find_outliers
from docclust.topics.views import Views
from docclust.vectors.weights import weigh

WORDS = 40  # of each topic
COMMON = 200
# ngân hàng, lãi suất, giảm, tăng, công bố, cầu thủ, bóng đá, ghi bàn, thiếu, yêu
SET_A = [[0, 1, 2], [0, 1, 3], [0, 1, 4], [5, 6, 7], [5, 6, 8], [5, 6, 9]]


def counted(documents, width=None):
    counts = np.zeros((len(documents), width or max(map(max, documents)) + 1), np.float32)
    for row, terms in enumerate(documents):
        np.add.at(counts[row], terms, 1)
    return sparse.csr_matrix(counts)


def planted(topics, each, own=12, common=12, seed=0):
    """Topic t has the words from t * WORDS on; the last words are common to all."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(topics * each) % topics
    special = truth[:, None] * WORDS + rng.integers(WORDS, size=(len(truth), own))
    shared = topics * WORDS + rng.integers(COMMON, size=(len(truth), common))
    return counted(np.hstack([special, shared]), topics * WORDS + COMMON), truth


def two_piles(first, second):
    (one, truth), (other, more) = planted(first, 30), planted(second, 20, seed=1)
    order = np.random.default_rng(0).permutation(len(truth) + len(more))
    truth = np.concatenate([truth, first + more])[order]
    return sparse.block_diag([one, other], "csr")[order], truth, (truth >= first).astype(np.int8)


def check_guarantees(counts, topics):
    members = ~topics.outlier
    assert set(topics.labels[members]) == set(range(topics.k))
    vectors = weigh(counts, topics.weights).toarray()
    np.testing.assert_array_equal(topics.vectors.toarray(), vectors)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    cosines = vectors.astype(np.float64) @ topics.centroids.T
    own = cosines[np.arange(len(vectors)), topics.labels]
    assert (own >= cosines.max(axis=1) - 1e-6).all()
    np.testing.assert_allclose(topics.similarity, own, atol=1e-5)
    inside = [members & (topics.labels == cluster) for cluster in range(topics.k)]
    np.testing.assert_allclose(topics.centroids, normalize([vectors[rows].sum(axis=0) for rows in inside]), atol=1e-5)
    np.testing.assert_allclose(topics.cohesion, [own[rows].mean() for rows in inside], atol=1e-5)


small_counts = arrays(
    np.float32, st.tuples(st.integers(1, 25), st.integers(1, 8)), elements=st.sampled_from([0, 0, 1, 3])
)


@given(small_counts, st.none() | st.integers(1, 12), st.booleans(), st.integers(-5, 99))
def test_guarantees_on_any_counts(dense, k, plain, seed):
    dense[~dense.any(axis=1), 0] = 1
    counts = sparse.csr_matrix(dense)
    topics = find_topics(counts, k=k, plain=plain, seed=seed)
    check_guarantees(counts, topics)
    direction = np.unique(dense / dense.max(axis=1, keepdims=True), axis=0, return_inverse=True)[1].ravel()
    assert len(set(zip(direction, topics.labels, strict=True))) == len(set(direction))
    assert topics.k == (min(k, len(set(direction))) if k else topics.choice[0].k)


@given(st.integers(0, 99), st.sampled_from([None, 3, 20]))
def test_one_seed_gives_one_result_at_any_thread_count(seed, k):
    counts, _ = planted(3, 15, own=2, seed=seed)
    with using_jobs(1):
        one = find_topics(counts, k=k, seed=seed)
    with using_jobs(4):
        four = find_topics(counts, k=k, seed=seed)
    for field in ("labels", "outlier", "weights", "centroids", "thresholds", "silhouette", "weak"):
        np.testing.assert_array_equal(getattr(one, field), getattr(four, field))


@pytest.mark.parametrize("seed", range(5))
def test_six_documents(seed):
    topics = find_topics(counted(SET_A), seed=seed)
    assert adjusted_rand_score([0, 0, 0, 1, 1, 1], topics.labels) == 1
    assert not topics.weak and not topics.outlier.any()


@pytest.mark.parametrize("documents", [[[0, 1]], [[0, 1], [2, 3]], [[0], [0, 0]]])
def test_one_or_two_documents_are_one_cluster(documents):
    topics = find_topics(counted(documents))
    assert topics.k == 1 and not topics.outlier.any()


@pytest.mark.parametrize(("k", "each"), [(2, 5), (3, 200), (6, 8), (11, 30), (37, 25), (120, 20)])
def test_k_is_found(k, each):
    counts, truth = planted(k, each)
    topics = find_topics(counts)
    assert abs(topics.k - k) <= k // 20
    assert adjusted_rand_score(truth, topics.labels) > 0.93
    (choice,) = topics.choice
    assert [choice.k, *choice.runners_up] == sorted(choice.scores, key=choice.scores.get, reverse=True)[:3]
    assert not topics.weak and topics.outlier.mean() < 0.03


@pytest.mark.parametrize(("low", "high"), [(1, 1), (1, 3), (8, 12), (5, 5), (500, 600)])
def test_a_range_bounds_k(low, high):
    assert min(low, 100) <= find_topics(planted(5, 20)[0], k_range=(low, high)).k <= high
    if high > 1:
        counts, _, piles = two_piles(3, 2)
        assert min(low, 130) <= find_topics(counts, piles=piles, k_range=(low, high)).k <= high


def test_a_sample_carries_over_to_all_rows(monkeypatch):
    monkeypatch.setattr(learning, "_SAMPLE_ENTRIES", 1000)
    counts, truth = planted(5, 300, own=5)
    topics = find_topics(counts, k=5)
    check_guarantees(counts, topics)
    assert adjusted_rand_score(truth, topics.labels) > 0.99


@pytest.mark.parametrize("k", [None, 10])
def test_piles_get_the_clusters_that_they_have(k):
    counts, truth, piles = two_piles(3, 7)
    topics = find_topics(counts, k=k, piles=piles)
    check_guarantees(counts, topics)
    assert adjusted_rand_score(truth, topics.labels) == 1
    assert k or [(choice.pile, choice.k) for choice in topics.choice] == [(0, 3), (1, 7)]


@pytest.mark.parametrize("k", [2, 3, 40, 229, 230])
def test_no_cluster_spans_piles(k):
    counts, _, piles = two_piles(3, 7)
    topics = find_topics(counts, k=k, piles=piles)
    assert len(set(zip(topics.labels, piles, strict=True))) == topics.k == k


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("k", [None, 6])
def test_seeded_topics_come_first_and_the_rest_are_found(k, plain):
    counts, truth = planted(6, 30)
    seeds = counted([[4 * WORDS, 4 * WORDS + 1], [WORDS]], counts.shape[1])
    topics = find_topics(counts, k=k, seeds=seeds, plain=plain)
    check_guarantees(counts, topics)
    assert adjusted_rand_score(truth, topics.labels) == 1
    assert set(truth[topics.labels == 0]) == {4} and set(truth[topics.labels == 1]) == {1}


@pytest.mark.parametrize("k", [None, 6])
def test_a_seed_with_words_of_both_piles_joins_them(k):
    counts, truth, piles = two_piles(3, 4)
    seeds = counted([[0, 3 * WORDS + COMMON]], counts.shape[1])
    topics = find_topics(counts, k=k, piles=piles, seeds=seeds)
    assert topics.k == 6
    np.testing.assert_array_equal(topics.labels == 0, np.isin(truth, [0, 3]))
    assert np.linalg.norm(topics.centroids[0, : 3 * WORDS + COMMON]) == pytest.approx(1, abs=1e-4)
    nearest, similarity, _ = place(topics.vectors, topics.centroids, topics.thresholds)
    np.testing.assert_array_equal(nearest, topics.labels)
    np.testing.assert_allclose(similarity, topics.similarity, atol=1e-5)


def test_seeds_with_the_same_words_each_get_a_cluster():
    topics = find_topics(counted(SET_A), k=3, seeds=counted([[0], [0]], 10))
    assert set(topics.labels[:3]) == {0, 1} and set(topics.labels[3:]) == {2}


def test_seeds_that_cannot_be_met_are_refused():
    counts, _, piles = two_piles(3, 4)
    with pytest.raises(InputError, match="need 3 clusters"):
        find_topics(counts, k=2, piles=piles, seeds=counted([[0], [WORDS]], counts.shape[1]))
    with pytest.raises(InputError, match="topic 2"):
        find_topics(counted(SET_A, 11), seeds=counted([[0], [10]]))


def with_strangers(count):
    counts, _ = planted(4 + count, 50)
    rows = [counts[:, topic * WORDS : (topic + 1) * WORDS].getnnz(axis=1).nonzero()[0] for topic in range(4 + count)]
    return counts[np.concatenate([*rows[:4], *(own[:1] for own in rows[4:])])]


def test_strangers_are_set_apart_and_place_agrees():
    counts = with_strangers(5)
    topics = find_topics(counts, k=4)
    check_guarantees(counts, topics)
    assert np.flatnonzero(topics.outlier).tolist() == [200, 201, 202, 203, 204]
    together = place(topics.vectors, topics.centroids, topics.thresholds)
    np.testing.assert_array_equal(together[0], topics.labels)
    np.testing.assert_array_equal(together[2], topics.outlier)
    assert place(topics.vectors[202], topics.centroids, topics.thresholds) == tuple(part[202] for part in together)
    assert not find_topics(counts, k=4, outliers=False).outlier.any()


def test_few_are_outliers_however_many_fit_badly():
    assert 0 < find_topics(with_strangers(40), k=4).outlier.mean() <= 0.06


def test_a_lone_stranger_among_six():
    topics = find_topics(counted([*SET_A, [10, 11]]), k=2)
    assert topics.outlier.tolist() == [False] * 6 + [True]


def test_a_crowd_of_copies_is_a_cluster_and_never_an_outlier():
    counts, repeats = with_strangers(1), np.array([1] * 200 + [400])
    assert not find_topics(counts, k=4, repeats=repeats).outlier.any()
    topics = find_topics(counts, repeats=repeats)
    check_guarantees(counts, topics)
    assert topics.k == 5 and np.flatnonzero(topics.labels == topics.labels[200]).tolist() == [200]
    assert find_topics(counts, repeats=repeats, k_range=(2, 4)).k == 4
    assert find_topics(counted([[0], [1]]), repeats=np.array([5, 5])).k == 2


@pytest.mark.parametrize(("rows", "length"), [(30, 40), (100, 8), (500, 60), (3000, 6)])
def test_random_words_are_weak(rows, length):
    rng = np.random.default_rng(rows)
    odds = 1 / np.arange(10, 1010)
    topics = find_topics(counted(rng.choice(1000, (rows, length), p=odds / odds.sum())))
    assert topics.weak and topics.k <= 12


def test_plain_is_textbook_tf_idf():
    counts = with_strangers(3)
    topics = find_topics(counts, k=4, plain=True)
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    np.testing.assert_allclose(topics.vectors.toarray(), expected.toarray(), atol=1e-6)
    assert not topics.outlier.any()


def test_the_silhouette_is_scikit_learns():
    topics = find_topics(with_strangers(3), k=9)
    members = ~topics.outlier
    expected = silhouette_score(topics.vectors[members], topics.labels[members], metric="cosine")
    assert topics.silhouette == pytest.approx(expected, abs=1e-5)


def test_telling_is_the_smoothed_divergence():
    counts, truth = planted(3, 10)
    views = Views(counts)
    shares = normalize(views.frequencies, "l1").toarray()
    spread = np.array([shares[truth == topic].sum(axis=0) for topic in range(3)]) + len(truth) / counts.nnz
    expected = np.maximum(entropy(spread, np.ones((3, 1))), 1e-4)
    np.testing.assert_allclose(learning.telling(views, truth, 3), expected, atol=1e-6)


def test_an_outlier_that_shares_no_term_stays_in_its_pile():
    other = [[20 + term for term in terms] for terms in SET_A]
    topics = find_topics(counted([*SET_A, *other, [40, 41]]), k=4, piles=np.array([0] * 6 + [1] * 7))
    assert topics.outlier[-1] and topics.labels[-1] in topics.labels[6:12]


def test_a_small_corner_of_a_topic_is_spared_for_a_stranger():
    # The first row is a little further from the centroid than the second, but it has a close neighbour.
    counts = counted([[0, 1, 2, 9], [3, 4, 5, 9], [0, 1, 2, 8], *([6, 7, 8, 9, 10 + row] for row in range(10))])
    fits, ones = np.array([0.2, 0.25] + [1.0] * 11), np.ones(13)
    labels, nobody = np.zeros(13, np.int32), ones == 0
    flagged, _ = find_outliers(fits, labels, 1, ones, nobody)
    assert np.flatnonzero(flagged).tolist() == [0]
    assert np.flatnonzero(ask_neighbours(counts, fits, labels, flagged, ones, nobody)).tolist() == [1]


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_seed_keeps_its_cluster_when_clusters_are_scarce(seed):
    counts, truth = planted(5, 200)
    kept = (truth < 4) | (np.cumsum(truth == 4) <= 12)
    topics = find_topics(counts[kept], k=3, seeds=counted([[4 * WORDS, 4 * WORDS + 1]], counts.shape[1]), seed=seed)
    assert topics.centroids[0].argmax() // WORDS == 4
