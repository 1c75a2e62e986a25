"""Vietnamese and English text to TF-IDF vectors, as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from docclust.errors import NO_WORDS, InputError, UsageError
from docclust.parallel import thread_map, using_jobs
from docclust.text.block import Block, merge
from docclust.text.inputs import batches
from docclust.text.tokenizer import Tokenizer
from docclust.text.wordlists import WordList
from docclust.vectors.vocabulary import fit_vocabulary
from docclust.vectors.weights import idf, weigh


class TextVectorizer(TransformerMixin, BaseEstimator):
    """Segment Vietnamese, stem English, and weigh the terms by sublinear TF-IDF in rows of length 1.

    Parameters
    ----------
    language : "auto", "vi" or "en"
    stop_words : words to drop, on top of the built-in function words
    phrases : phrases to keep as single terms
    min_df : the fewest documents that a term must occur in; by default 1 for small collections, else 2
    n_jobs : cores to use; by default all

    Attributes
    ----------
    vocabulary_ : each term, as it is usually written, and its column
    idf_ : each column's weight
    """

    def __init__(
        self,
        *,
        language: str = "auto",
        stop_words: WordList = (),
        phrases: WordList = (),
        min_df: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.language = language
        self.stop_words = stop_words
        self.phrases = phrases
        self.min_df = min_df
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[Any], y: object = None) -> sparse.csr_matrix:
        if self.min_df is not None and not (isinstance(self.min_df, int | np.integer) and self.min_df >= 1):
            raise UsageError(f"min_df is {self.min_df!r}; give a number of documents, 1 or more")
        self._tokenizer = Tokenizer.of(self.language, self.stop_words, self.phrases)
        with using_jobs(self.n_jobs):
            block = self._read(X)
            self._vocabulary = fit_vocabulary(block, fewest=self.min_df)
            if not len(self._vocabulary):
                too_rare = self.min_df and block.documents["terms"].any()
                raise InputError(f"no term is in {self.min_df} documents; lower min_df" if too_rare else NO_WORDS)
            counts = self._vocabulary.count(block)
            self.idf_ = idf(counts)
            self.vocabulary_ = {term: column for column, term in enumerate(self._vocabulary.terms)}
            return weigh(counts, self.idf_)

    def transform(self, X: Iterable[Any]) -> sparse.csr_matrix:
        check_is_fitted(self)
        with using_jobs(self.n_jobs):
            return weigh(self._vocabulary.count(self._read(X)), self.idf_)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self._vocabulary.terms, object)

    def _read(self, texts: Iterable[Any]) -> Block:
        return merge(list(thread_map(self._tokenizer, batches(texts))) or [self._tokenizer([])])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
