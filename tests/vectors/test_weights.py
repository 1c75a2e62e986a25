import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from docclust.vectors.weights import idf, weigh

words = st.lists(st.tuples(st.sampled_from(["bank", "rate", "goal", "team"]), st.integers(1, 100)), max_size=4)


@given(st.lists(words, max_size=8))
def test_with_idf_it_is_scikit_learns_tf_idf(documents):
    texts = ["loan", *(" ".join(f"{word} " * times for word, times in document) for document in documents)]
    counts, theirs = CountVectorizer().fit_transform(texts), TfidfVectorizer(sublinear_tf=True)
    expected = theirs.fit_transform(texts).toarray()
    np.testing.assert_allclose(weigh(counts, idf(counts)).toarray(), expected, atol=1e-6)
    np.testing.assert_allclose(idf(counts), theirs.idf_, rtol=1e-6)


def test_a_fraction_of_a_count_stays_linear():
    vectors = weigh(sparse.csr_matrix([[0.3, 0.2, 0], [0, 1, np.e]]), np.float32([1, 2, 0.75]))
    np.testing.assert_allclose(vectors.toarray(), [[0.6, 0.8, 0], [0, 0.8, 0.6]], atol=1e-6)
    assert (vectors.dtype, vectors.indices.dtype) == (np.float32, np.int32)


def test_no_rows_and_weightless_rows():
    assert weigh(sparse.csr_matrix((0, 2)), np.ones(2)).shape == (0, 2)
    assert weigh(sparse.csr_matrix([[2, 0], [0, 0]]), np.float32([0, 1])).toarray().tolist() == [[0, 0], [0, 0]]


def test_weights_of_another_vocabulary_are_refused():
    with pytest.raises(ValueError, match="3 weights for 2 terms"):
        weigh(sparse.csr_matrix([[2, 0]]), np.ones(3))
