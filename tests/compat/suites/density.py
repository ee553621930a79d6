from tests.compat.suite import Suite

SUITES = [
    Suite(
        "scipy-gaussian-kde",
        ["scipy.stats.tests.test_kdeoth"],
        {"scipy.stats:gaussian_kde": "fastastro.compat.scipy:gaussian_kde"},
        fewest=55,
    ),
    Suite(
        "sklearn-kde-dbscan",
        ["sklearn.neighbors.tests.test_kde", "sklearn.cluster.tests.test_dbscan"],
        {
            "sklearn.neighbors:KernelDensity": "fastastro.compat.sklearn:KernelDensity",
            "sklearn.cluster:DBSCAN": "fastastro.compat.sklearn:DBSCAN",
            "sklearn.cluster:dbscan": "fastastro.compat.sklearn:dbscan",
        },
        fewest=89,
    ),
]
