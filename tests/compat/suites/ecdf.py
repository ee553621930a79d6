from tests.compat.suite import Suite, private_detail

SUITES = [
    Suite(
        "scipy-ecdf",
        ["scipy.stats.tests.test_survival", "-k", "TestSurvival"],
        {"scipy.stats:ecdf": "fastastro.compat.scipy:ecdf"},
        fewest=17,
        excused={"against_uncensored": private_detail("reads the result's _n, _d and _sf")},
    )
]
