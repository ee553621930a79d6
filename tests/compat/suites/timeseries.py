"""SciPy's and astropy's tests of periodograms and Bayesian blocks."""

from tests.compat.suite import Suite, private_detail

PERIODOGRAMS = "astropy.timeseries.periodograms"
SINGLE, MULTIBAND = f"{PERIODOGRAMS}.lombscargle", f"{PERIODOGRAMS}.lombscargle_multiband"
OURS = "fastastro.compat.astropy"

SUITES = [
    Suite(
        "scipy-lombscargle",
        ["scipy.signal.tests.test_spectral", "-k", "TestLombscargle"],
        {"scipy.signal:lombscargle": "fastastro.compat.scipy:lombscargle"},
        fewest=19,
    ),
    Suite(
        "astropy-lomb-scargle",
        [f"{SINGLE}.tests.test_lombscargle", f"{SINGLE}.tests.test_statistics"],
        {f"{SINGLE}:LombScargle": f"{OURS}:LombScargle"},
        fewest=1590,
        excused={
            r"test_fast_approximations\[1-": private_detail(
                "it wants fast and direct sums to differ, but so small a job is summed directly"
            )
        },
    ),
    Suite(
        "astropy-time-series",
        [
            f"{SINGLE}.tests.test_utils",
            *(f"astropy.timeseries.tests.test_{name}" for name in ("sampled", "binned")),
            "-k",
            "test_utils or LombScargle",
        ],
        {
            f"{place}:LombScargle": f"{OURS}:LombScargle"
            for place in (f"{SINGLE}.core", PERIODOGRAMS)
        },
        fewest=18,
    ),
    Suite(
        "astropy-multiband",
        [f"{MULTIBAND}.tests"],
        {
            f"{SINGLE}:LombScargle": f"{OURS}:LombScargle",
            f"{MULTIBAND}:LombScargleMultiband": f"{OURS}:LombScargleMultiband",
        },
        fewest=900,
    ),
    Suite(
        "astropy-bayesian-blocks",
        ["astropy.stats.tests.test_bayesian_blocks"],
        {"astropy.stats:bayesian_blocks": f"{OURS}:bayesian_blocks"},
        fewest=9,
    ),
]
