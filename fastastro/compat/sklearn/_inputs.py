"""Check an estimator's input as scikit-learn does, but mind masks and waste no time."""

from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.utils import _safe_indexing, check_consistent_length
from sklearn.utils.validation import _check_sample_weight, validate_data

from fastastro.compat._masks import mask_of, masked_rows


def check_parameters(estimator: Any) -> None:
    """Raise scikit-learn's own error for a parameter that is out of its range."""
    if not get_config()["skip_parameter_validation"]:
        estimator._validate_params()


def read_points(estimator: Any, X: Any, *, reset: bool) -> np.ndarray:
    """Dense, finite ``(n, d)`` numbers, whose features are recorded or checked against the fit's.

    scikit-learn's check takes longer than a small fit, so what plainly passes it is spared it.
    """
    if type(X) in (np.ndarray, list) or hasattr(X, "columns"):
        points = np.asarray(X)
        is_numeric = points.ndim == 2 and points.dtype.kind in "fiu"
        if is_numeric and points.size and np.isfinite(points).all():
            _note_features(estimator, X, points.shape[1], reset)
            return points
    points = validate_data(estimator, X, reset=reset)
    return points.astype(float) if points.dtype.kind == "b" else np.asarray(points)


def _note_features(estimator: Any, X: Any, count: int, reset: bool) -> None:
    has_names = hasattr(X, "columns") or hasattr(estimator, "feature_names_in_")
    if has_names or not (reset or count == estimator.n_features_in_):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    elif reset:
        estimator.n_features_in_ = count


def read_weights(sample_weight: Any, X: np.ndarray, *, signed: bool) -> np.ndarray | None:
    """One float64 weight a row, or None."""
    if sample_weight is None:
        return None
    return _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=not signed)


def unmasked(X: Any, sample_weight: Any = None) -> tuple[Any, Any, np.ndarray | None]:
    """The rows of both that have no masked entry, and which those are; None if they are all."""
    dropped = masked_rows(mask_of(X), mask_of(sample_weight))
    if dropped is None:
        return X, sample_weight, None
    return kept_rows(X, ~dropped), kept_rows(sample_weight, ~dropped), ~dropped


def kept_rows(data: Any, kept: np.ndarray) -> Any:
    """Some rows of any container. None, or one weight for all rows, stays as it is."""
    if data is None or np.isscalar(data):
        return data
    check_consistent_length(data, kept)
    is_array = isinstance(data, np.ndarray | list | tuple)
    return np.asarray(data)[kept] if is_array else _safe_indexing(data, kept)
