import subprocess
import sys
import tracemalloc
import warnings
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info

from docclust.clustering.distances import COSINE, Metric, Space, prepared
from docclust.clustering.fuzzy_cmeans import FuzzyCMeans
from docclust.clustering.kmeans import KMeans
from docclust.clustering.kmedoids import KMedoids
from docclust.clustering.lloyd import objective, rounds, spread_centres
from docclust.clustering.medoids import central_rows
from docclust.errors import DocclustError

# Tenths of small whole numbers make ties, copies and rounding common.
matrices = arrays(np.int64, st.tuples(st.integers(1, 30), st.integers(1, 4)), elements=st.integers(-2, 3))
metrics = st.sampled_from([Metric(), Metric(1.0), Metric(1.3), Metric(3.0), Metric(12.0), COSINE])
layouts = st.sampled_from([np.asarray, sparse.csr_array])
inits = st.sampled_from(["k-means++", "random"])
seeds = st.integers(0, 1000)


def options(metric):
    return {"metric": "cosine"} if metric.cosine else {"metric": "minkowski", "p": metric.p}


def reference(A, B, metric):
    return np.nan_to_num(cdist(A, B, **options(metric)), nan=1)


def usable(X, metric):
    """The rows as tenths, none of them zero under cosine, and what makes each distinct."""
    if not metric.cosine:
        return X / 10, [tuple(row) for row in X]
    X = np.where(X.any(axis=1, keepdims=True), X, 1)
    return X / 10, [tuple(row // np.gcd.reduce(row)) for row in X]


def fitted(model, X):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return model.fit(X), [warning.category for warning in caught]


def topics(seed=0):
    rng = np.random.default_rng(seed)
    texts = [" ".join(f"t{n // 100}w{word}" for word in rng.integers(1000, size=40)) for n in range(300)]
    return TfidfVectorizer().fit_transform(texts), np.arange(300) // 100


_DRAWS = "a weighted row and its repeats draw different random starts"


@parametrize_with_checks(
    [KMeans(3, n_init=2), KMedoids(3), FuzzyCMeans(3)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{x}_data": _DRAWS for x in ("dense", "sparse")
    },
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@given(matrices, metrics, layouts)
def test_distances_are_scipys(X, metric, layout):
    space = Space.of(layout(X / 10), metric)
    np.testing.assert_allclose(space.to_own(slice(None)), reference(X / 10, X / 10, metric), atol=1e-8)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("p", [2.0, 500.0])
def test_distances_survive_far_origins_and_large_powers(layout, p):
    space = Space.of(layout([[1e9, 1], [1e9, 1.001], [-1e9, 1]]), Metric(p))
    np.testing.assert_allclose(space.to_own([0])[0], [0, 0.001, 2e9], rtol=1e-9)


@given(matrices, st.sampled_from([1.0, 1.05, 1.5, 3.0, 12.0]), layouts)
def test_a_centre_has_the_least_cost(X, p, layout):
    centre = Space.of(layout(X), Metric(p)).centres(np.zeros(len(X), int), 1, np.ones(len(X)))[0]
    for values, found in zip(X.T, centre, strict=True):
        best = minimize_scalar(lambda c, values=values: (abs(values - c) ** p).sum(), bounds=(-3, 4))
        assert (abs(values - found) ** p).sum() <= best.fun * (1 + 1e-9)
    if p == 1:
        assert list(centre) == list(np.median(X, axis=0))


@pytest.mark.parametrize("kind", [KMeans, KMedoids, lambda *k, **more: KMedoids(*k, method="clara", **more)])
@given(matrices, st.integers(1, 10), metrics, layouts, inits, seeds)
def test_k_clusters_with_each_row_in_its_nearest(kind, X, k, metric, layout, init, seed):
    (X, keys), k = usable(X, metric), min(k, len(X))
    model, caught = fitted(kind(k, init=init, random_state=seed, **options(metric)), layout(X))
    assert set(model.labels_) == set(range(min(k, len(set(keys)))))
    assert caught == [ConvergenceWarning] * (len(set(keys)) < k)
    assert model.n_iter_ < model.max_iter
    apart = reference(X, model.cluster_centers_, metric)
    assert (apart[np.arange(len(X)), model.labels_] <= apart.min(axis=1) + 1e-6).all()
    assert model.inertia_ == pytest.approx(-model.score(layout(X)), abs=1e-7)


@given(metrics, layouts, seeds)
def test_the_objective_never_rises(metric, layout, seed):
    rng, mass = np.random.default_rng(seed), np.ones(80)
    space = Space.of(layout(rng.exponential(size=(80, 3))), metric)
    costs = [
        objective(space.to_assigned(centres, turn.labels), mass, metric.power)
        for turn in rounds(space, mass, spread_centres(space, mass, 4, rng))
        for centres in (turn.before, turn.after)
    ]
    assert all(later <= earlier * (1 + 1e-9) for earlier, later in pairwise(costs))


@given(st.sampled_from([2, 40]), st.integers(2, 20), st.sampled_from([0, 1e-4, 1e-2]), layouts, seeds)
def test_kmeans_gives_scikit_learns_result_from_the_same_start(width, k, tol, layout, seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(5, size=(600, width)), rng.uniform(0.5, 2, 600)
    ours = KMeans(k, init=X[:k], tol=tol).fit(layout(X), sample_weight=weights)
    theirs = cluster.KMeans(k, init=X[:k], tol=tol).fit(X, sample_weight=weights)
    assert (list(ours.labels_), ours.n_iter_) == (list(theirs.labels_), theirs.n_iter_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize("max_iter", [1, 300])
def test_centres_that_start_far_away_get_rows(max_iter):
    X = np.repeat([[0.1], [0.2], [0.7], [0.9]], 3, axis=0)
    assert set(KMeans(4, init=np.full((4, 1), 50), max_iter=max_iter).fit(X).labels_) == {0, 1, 2, 3}


@pytest.mark.parametrize("kind", [KMeans, KMedoids, FuzzyCMeans])
def test_the_thread_count_changes_nothing(kind):
    X = make_blobs(15_000, 12, centers=9, cluster_std=3, random_state=0)[0]
    one, four = (kind(9, random_state=1, max_iter=20, n_jobs=jobs).fit(X) for jobs in (1, 4))
    assert np.array_equal(one.cluster_centers_, four.cluster_centers_)
    assert np.array_equal(one.labels_, four.labels_)


def test_partial_fit_keeps_running_means():
    model = KMeans(2, init=[[0], [10]]).partial_fit([[0], [2], [10]]).partial_fit([[4]]).partial_fit([[20], [2]])
    assert model.cluster_centers_.tolist() == [[2], [15]]
    assert list(model.labels_) == [1, 0]


@pytest.mark.parametrize("kind", [KMeans, KMedoids, FuzzyCMeans])
def test_rows_without_weight_or_direction_shape_no_cluster(kind):
    X = np.array([[0, 0], [1, 0], [2, 0], [0, 1], [0, 3], [-5, -4]])
    model = kind(2, metric="cosine", random_state=0).fit(X, sample_weight=[1, 1, 1, 1, 1, 0])
    assert sorted(np.sign(model.cluster_centers_.round(6)).tolist()) == [[0, 1], [1, 0]]
    assert model.labels_[5] == model.labels_[3] != model.labels_[1]


@given(st.integers(1, 5), metrics, seeds)
def test_no_single_swap_improves_pam(k, metric, seed):
    X = np.random.default_rng(seed).normal(size=(25, 3))
    apart = reference(X, X, metric)
    model = KMedoids(k, random_state=seed, **options(metric)).fit(X)
    for slot, row in product(range(k), range(25)):
        assert apart[:, [*np.delete(model.medoid_indices_, slot), row]].min(axis=1).sum() >= model.inertia_ - 1e-5
    given_distances = KMedoids(k, metric="precomputed", init=model.medoid_indices_).fit(apart)
    assert given_distances.inertia_ == pytest.approx(model.inertia_)
    assert list(given_distances.predict(apart[:7])) == list(given_distances.labels_[:7])


def test_medoids_are_distinct_and_in_their_own_clusters(set_a):
    X = TfidfVectorizer().fit_transform(set_a)
    for seed in range(50):
        model = KMedoids(5, metric="cosine", random_state=seed).fit(X)
        assert list(model.labels_[model.medoid_indices_]) == [0, 1, 2, 3, 4]


def test_clara_comes_close_to_pam():
    X = make_blobs(5000, 8, centers=6, cluster_std=3, random_state=0)[0]
    pam, clara = (KMedoids(6, method=method, random_state=0).fit(X) for method in ("pam", "clara"))
    assert clara.inertia_ <= pam.inertia_ * 1.005


def test_the_central_row_under_cosine_is_the_medoid():
    X, labels = topics()
    found = central_rows(Space.of(X, COSINE), labels, np.ones(300))
    assert list(found) == [100 * c + (X[labels == c] @ X[labels == c].T).sum(axis=0).argmax() for c in range(3)]


def test_medoids_of_60000_documents_fit_in_memory():

    words = np.random.default_rng(0).integers(1000, size=(60_000, 10)) + np.arange(60_000)[:, None] % 5 * 1000
    X = sparse.csr_array((np.ones(words.size), words.ravel(), np.arange(0, words.size + 1, 10)))
    tracemalloc.start()
    model = KMedoids(5, metric="cosine", random_state=0).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (model.method_, len(set(model.labels_))) == ("clara", 5)
    assert peak < 2**30
    with pytest.raises(DocclustError, match="limit is 20,000 rows"):
        KMedoids(5, method="pam").fit(X)


@given(st.sampled_from([1.1, 1.5, 1.7, 2, 3]), st.sampled_from([Metric(), COSINE]), layouts, seeds)
def test_fuzzy_rounds_follow_the_textbook(m, metric, layout, seed):
    X = prepared(np.random.default_rng(seed).normal(1, size=(300, 3)), metric)
    centres = start = prepared(X[:4] + 0.1, metric)
    for _ in range(4):
        costs = reference(X, centres, metric) ** metric.power
        shares = 1 / ((costs[:, :, None] / costs[:, None]) ** (1 / (m - 1))).sum(axis=2)
        centres = prepared(shares.T**m @ X / (shares**m).sum(axis=0)[:, None], metric)
    model, _ = fitted(
        FuzzyCMeans(4, fuzzifier=m, init=start, max_iter=3, metric=("euclidean", "cosine")[metric.cosine]), layout(X)
    )
    np.testing.assert_allclose(model.memberships_, shares, atol=2e-3 if metric.cosine else 1e-9)
    np.testing.assert_allclose(model.predict_memberships(layout(X[:9])), model.memberships_[:9], atol=1e-9)
    assert model.inertia_ == pytest.approx((shares**m * costs).sum(), rel=1e-3)


@given(matrices, st.integers(1, 6), layouts, inits, seeds)
def test_memberships_sum_to_one(X, k, layout, init, seed):
    model, _ = fitted(FuzzyCMeans(min(k, len(X)), init=init, random_state=seed), layout(X / 10))
    assert model.memberships_.min() >= 0
    np.testing.assert_allclose(model.memberships_.sum(axis=1), 1)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("seed", range(3))
def test_fuzzy_defaults_do_not_go_flat_on_text(metric, seed):
    X, truth = topics(seed)
    model, caught = fitted(FuzzyCMeans(3, metric=metric, random_state=seed), X)
    assert adjusted_rand_score(truth, model.labels_) > 0.95
    assert model.memberships_.max(axis=1).mean() > 0.5
    assert caught == []


def test_a_flat_run_warns():
    with pytest.warns(ConvergenceWarning, match="flat"):
        FuzzyCMeans(3, fuzzifier=2, random_state=0).fit(topics()[0])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (KMeans(9), "n_samples=4"),
        (KMeans(2, p=0.5), "1 or more"),
        (KMeans(2, metric="cosine", p=3), "does not apply"),
        (KMeans(2, metric="hamming"), "give euclidean"),
        (KMeans(2, init="first"), "init is"),
        (KMeans(2, tol=-1), "tol is"),
        (KMedoids(2, init=[1, 1]), "different rows"),
        (KMedoids(2, method="fast"), "method is"),
        (KMedoids(2, metric="precomputed"), "similarities"),
        (FuzzyCMeans(2, fuzzifier=1), "above 1"),
        (FuzzyCMeans(2, metric="manhattan"), "euclidean or the cosine"),
    ],
)
def test_bad_options_are_named(model, cause):
    with pytest.raises(DocclustError, match=cause):
        model.fit(np.eye(4))


def test_the_plain_functions_need_no_scikit_learn():
    code = "import sys; from docclust.clustering import fuzzy, lloyd, medoids; print('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_the_example_in_the_docs_holds():
    page = (Path(__file__).parents[2] / "docs" / "family.md").read_text(encoding="utf-8")
    code = page.split("```python")[1].split("```")[0]
    assert "assert" in code
    exec(code, {})


def test_a_fit_leaves_blas_its_threads():
    KMeans(2).fit(np.eye(4))  # loads every BLAS that a fit uses
    before = threadpool_info()
    KMeans(2).fit(np.eye(4))
    assert threadpool_info() == before
