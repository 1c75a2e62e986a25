"""What the estimators check before they fit."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state

from docclust.errors import InputError, UsageError


def check_count(name: str, value: Any) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise UsageError(f"{name} is {value!r}; give a whole number, 1 or more")


def check_weights(sample_weight: Any, n_samples: int) -> np.ndarray:
    """One float64 weight a row: none negative, and not all zero."""
    if sample_weight is None:
        return np.ones(n_samples)
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_samples, sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_samples,):
        raise InputError(f"sample_weight has shape {weights.shape}; give one weight for each of {n_samples} rows")
    if (weights < 0).any() or not weights.any():
        raise InputError("sample_weight must have no negative weight, and at least one weight above zero")
    return weights


def check_centres(init: Any, k: int, n_features: int) -> np.ndarray:
    centres = check_array(init, dtype=np.float64, input_name="init")
    if centres.shape != (k, n_features):
        raise UsageError(f"init has shape {centres.shape}; give {k} centres of {n_features} values each")
    return centres


def reachable_count(k: int, distinct: int, what: str = "rows") -> int:
    """How many clusters can be made, with a warning if that is fewer than were asked for."""
    if distinct < k:
        message = f"n_clusters={k}, but the number of distinct {what} is {distinct}; there are fewer clusters"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return max(min(k, distinct), 1)


def generators(random_state: Any, count: int) -> list[np.random.Generator]:
    """One generator a start, so that the order in which threads run them does not matter."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = check_random_state(random_state).randint(2**31 - 1)
    return np.random.default_rng(random_state).spawn(count)
