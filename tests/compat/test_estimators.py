"""KernelDensity and DBSCAN as citizens of scikit-learn."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster, neighbors
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from fastastro.compat.sklearn import DBSCAN, KernelDensity, dbscan

POINTS = np.random.default_rng(0).normal(size=(200, 2))
WEIGHTS = np.random.default_rng(1).integers(1, 4, 200)


@parametrize_with_checks([DBSCAN(), KernelDensity(), KernelDensity(bandwidth="scott")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(DBSCAN, cluster.DBSCAN), (KernelDensity, neighbors.KernelDensity), (dbscan, cluster.dbscan)],
)
def test_the_signatures_are_the_originals(ours, theirs):
    ours, theirs = (inspect.signature(each).parameters.values() for each in (ours, theirs))
    assert [each.replace(annotation=each.empty) for each in ours] == list(theirs)


@pytest.mark.parametrize("kind", [DBSCAN, KernelDensity])
def test_feature_names_are_kept_checked_and_forgotten(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind())
    for frame in (pd.DataFrame, pl.DataFrame):
        model = kind().fit(frame({"l": POINTS[:, 0], "b": POINTS[:, 1]}))
        assert model.feature_names_in_.tolist() == ["l", "b"]
    assert not hasattr(model.fit(POINTS), "feature_names_in_")


def test_a_pipeline_routes_weights_to_dbscan():
    with sklearn.config_context(enable_metadata_routing=True):
        ours, theirs = (
            make_pipeline(
                StandardScaler().set_fit_request(sample_weight=False),
                kind(0.2).set_fit_request(sample_weight=True),
            ).fit_predict(POINTS, sample_weight=WEIGHTS)
            for kind in (DBSCAN, cluster.DBSCAN)
        )
    assert_array_equal(ours, theirs)
    assert ours.max() > 1


def test_a_grid_search_with_routed_weights_finds_the_originals_scores():
    grid = {"bandwidth": [0.4, 0.6, 1.0], "kernel": ["gaussian", "exponential"]}
    with sklearn.config_context(enable_metadata_routing=True):
        ours, theirs = (
            GridSearchCV(kind().set_fit_request(sample_weight=True), grid, cv=3)
            .fit(POINTS, sample_weight=WEIGHTS)
            .cv_results_["mean_test_score"]
            for kind in (KernelDensity, neighbors.KernelDensity)
        )
    assert_allclose(ours, theirs, rtol=1e-9)
