from tests.compat.suite import Suite

SUITES = [
    Suite(
        "scipy-kdtree",
        # The rest of the module tests methods that the trees inherit.
        [
            "scipy.spatial.tests.test_kdtree",
            "-k",
            "count_neighbo or weights or len0 or noncumulative or empty_input or pickle or "
            "attributes or subclass or tree_access or complex_data or nonfinite or box_",
        ],
        {
            "scipy.spatial:KDTree": "fastastro.compat.scipy:KDTree",
            "scipy.spatial:cKDTree": "fastastro.compat.scipy:cKDTree",
        },
        fewest=30,
    ),
    Suite(
        "astropy-ripley",
        ["astropy.stats.tests.test_spatial"],
        {"astropy.stats.spatial:RipleysKEstimator": "fastastro.compat.astropy:RipleysKEstimator"},
        fewest=12,
    ),
]
