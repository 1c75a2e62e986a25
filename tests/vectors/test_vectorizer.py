import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from docclust import SphericalKMeans, TextVectorizer


def test_a_hand_worked_matrix():
    vectorizer = TextVectorizer()
    vectors = vectorizer.fit_transform(["The batteries, the battery", "Charging batteries"]).toarray()
    assert vectorizer.get_feature_names_out().tolist() == ["batteries", "Charging"]
    rare = 1 + np.log(3 / 2)
    assert np.allclose(vectors, [[1, 0], np.array([1, rare]) / np.hypot(1, rare)])


def test_in_a_pipeline(set_a):
    pipeline = clone(make_pipeline(TextVectorizer(stop_words=["giảm"]), SphericalKMeans(2, random_state=0))).fit(set_a)
    labels = pickle.loads(pickle.dumps(pipeline)).predict([*set_a, "lai suat zebra"])
    assert labels.tolist() in ([0, 0, 0, 1, 1, 1, 0], [1, 1, 1, 0, 0, 0, 1])
    assert "giảm" not in pipeline[0].vocabulary_


def test_transform_agrees_with_fit_row_by_row(articles):
    texts, vectorizer = [text for text, _, _ in articles], TextVectorizer()
    fitted = vectorizer.fit_transform(iter(texts))
    assert all((vectorizer.transform([texts[row]]) != fitted[row]).nnz == 0 for row in range(0, 96, 7))
    assert vectorizer.transform([]).shape == (0, fitted.shape[1])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    """Those that feed numbers do not apply to an estimator of text."""
    estimator_checks.check_estimator(TextVectorizer())
    for name in (
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
    ):
        getattr(estimator_checks, f"check_{name}")("TextVectorizer", TextVectorizer())


def test_wrong_calls():
    with pytest.raises(NotFittedError):
        TextVectorizer().transform(["a text"])
    with pytest.raises(ValueError, match="list of texts"):
        TextVectorizer().fit("one text")
    with pytest.raises(ValueError, match="no usable words"):
        TextVectorizer().fit(["the of and"])
