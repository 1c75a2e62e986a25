import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from docclust.clustering.distinct import distinct_directions
from docclust.clustering.rows import as_csr, times, unit_rows
from docclust.clustering.spherical_kmeans import SphericalKMeans
from docclust.errors import DocclustError

# Small whole numbers make ties, copies, multiples, opposites and rows of zeros common.
matrices = arrays(np.int64, st.tuples(st.integers(1, 40), st.integers(1, 6)), elements=st.integers(-2, 3))
inits = st.sampled_from(["random", "k-means++"])
seeds = st.integers(0, 1000)


def fit(X, k, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = SphericalKMeans(min(k, X.shape[0]), **options).fit(X)
    return model, [warning.category for warning in caught]


def directions(X):
    return [tuple(row // np.gcd.reduce(row)) if row.any() else None for row in X]


@given(matrices, st.integers(1, 12), inits, seeds)
def test_k_clusters_whenever_k_directions_exist(X, k, init, seed):
    model, caught = fit(X, k, init=init, random_state=seed)
    homes = {pair for pair in zip(directions(X), model.labels_, strict=True) if pair[0]}
    distinct = len(set(directions(X)) - {None})
    assert len(homes) == distinct, "rows of one direction stay together"
    assert {label for _, label in homes} == set(range(min(model.n_clusters, distinct)))
    assert caught == [ConvergenceWarning] * (distinct < model.n_clusters)


@given(matrices, st.integers(1, 12), inits, seeds)
def test_the_run_ends_with_every_row_nearest_its_own_centroid(X, k, init, seed):
    model, _ = fit(X, k, init=init, random_state=seed)
    assert model.n_iter_ < model.max_iter
    cosines = normalize(X) @ model.cluster_centers_.T
    assert (cosines[np.arange(len(X)), model.labels_] >= cosines.max(axis=1) - 1e-6).all()
    assert model.inertia_ == pytest.approx(-model.score(X), abs=1e-4)


@given(st.integers(2, 70), st.sampled_from([2, 30, 400]), seeds)
def test_centroids_are_the_members_means_on_larger_data(k, width, seed):
    X = sparse.random_array((1500, width), density=min(1, 10 / width), rng=seed).toarray()
    model, _ = fit(X, k, n_init=1, random_state=seed)
    means = normalize([normalize(X)[model.labels_ == c].sum(axis=0) for c in range(k)])
    assert model.n_iter_ < model.max_iter
    np.testing.assert_allclose(model.cluster_centers_, means, atol=1e-6)
    cosines = normalize(X) @ means.T
    assert (cosines[np.arange(len(X)), model.labels_] >= cosines.max(axis=1) - 1e-6).all()


@given(matrices, st.integers(1, 6), inits, seeds)
def test_one_seed_gives_one_result_dense_or_sparse_at_any_thread_count(X, k, init, seed):
    one, _ = fit(X, k, init=init, random_state=seed, n_jobs=1)
    many, _ = fit(sparse.csc_array(X), k, init=init, random_state=seed, n_jobs=4)
    np.testing.assert_array_equal(one.labels_, many.labels_)
    np.testing.assert_array_equal(one.cluster_centers_, many.cluster_centers_)


@pytest.mark.parametrize("width", [1, 16, 17, 48, 64, 113, 200])
def test_products_equal_numpys(width):
    rng = np.random.default_rng(width)
    rows, columns = as_csr(sparse.random_array((3000, 50), density=0.1, rng=rng)), rng.normal(size=(50, width))
    np.testing.assert_allclose(times(rows, columns), rows @ columns, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_many_clusters_with_rare_terms_weights_and_copies(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(900, 500)) * (rng.random((900, 500)) < 3 / np.arange(1, 501) ** 0.8)
    X, weights = np.vstack([X, X[:50]]), rng.integers(0, 4, 950)
    model = SphericalKMeans(200, n_init=1, random_state=seed).fit(X, sample_weight=weights)
    cosines = normalize(X) @ model.cluster_centers_.T
    assert len(set(model.labels_[weights > 0])) == 200
    assert (cosines[np.arange(950), model.labels_] >= cosines.max(axis=1) - 1e-6).all()
    assert model.inertia_ == pytest.approx(weights @ (1 - cosines.max(axis=1)), rel=1e-4)


def test_multiples_are_one_direction_despite_rounding():
    X = np.random.default_rng(0).random((20_000, 12), np.float32)
    distinct = distinct_directions(unit_rows(np.vstack([X, X * np.float32(0.37)])))
    np.testing.assert_array_equal(distinct.group, np.tile(np.arange(len(X)), 2))


def test_a_case_worked_by_hand():
    model = SphericalKMeans(2, init=[[1, 0], [-1, 0]]).fit([[3, 4], [30, -40], [-1e300, 0], [-1e-300, 0], [0, 0]])
    assert model.labels_.tolist() == [0, 0, 1, 1, 0]
    np.testing.assert_allclose(model.cluster_centers_, [[1, 0], [-1, 0]], atol=1e-7)
    np.testing.assert_allclose(model.transform([[3, 4]]), [[0.4, 1.6]], atol=1e-6)
    assert model.inertia_ == pytest.approx(0.4 + 0.4 + 1)


def test_weights_pull_the_centroid():
    model = SphericalKMeans(1).fit([[1, 0], [0, 1], [-1, -1]], sample_weight=[3, 4, 0])
    np.testing.assert_allclose(model.cluster_centers_, [[0.6, 0.8]], atol=1e-7)


def test_the_input_is_left_alone():
    X = sparse.csr_matrix(np.float32([[3, 4], [0, 2]]))
    SphericalKMeans(2).fit(X)
    assert X.data.tolist() == [3, 4, 2]


def test_in_a_pipeline(set_a):
    pipeline = clone(make_pipeline(TfidfVectorizer(), SphericalKMeans(2, random_state=0)))
    labels = pipeline.fit_predict(set_a).tolist()
    assert labels in ([0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0])
    assert pipeline.predict(set_a).tolist() == labels


@pytest.mark.parametrize(
    "options",
    [{"n_clusters": 0}, {"n_clusters": 2.5}, {"n_clusters": 4}, {"n_init": 0}, {"init": "best"}, {"init": [[1, 0]]}],
)
def test_bad_options_are_named(options):
    with pytest.raises(DocclustError, match=next(iter(options))):
        SphericalKMeans(2).set_params(**options).fit(np.eye(3))


def known_gaps(_):
    reason = "the check reorders the rows, and a random start follows their order, as in scikit-learn's KMeans"
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([SphericalKMeans(2, n_init=2)], expected_failed_checks=known_gaps)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
