"""SciPy's and astropy's tests of their resampling."""

from tests.compat.suite import Suite, random_stream, wrong_answer

SUITES = [
    Suite(
        "scipy resampling",
        [
            "scipy.stats.tests.test_resampling",
            "-k",
            "TestBootstrap or TestPermutationTest or test_parameter_vectorized",
        ],
        {
            "scipy.stats:bootstrap": "fastastro.compat.scipy:bootstrap",
            "scipy.stats:permutation_test": "fastastro.compat.scipy:permutation_test",
        },
        fewest=130,
        excused={
            "test_bootstrap_against_itself": random_stream("counts the intervals that cover"),
            "test_bootstrap_against_theory": random_stream("allows one Monte Carlo error"),
            "test_multisample_BCa_against_R": random_stream("SciPy too fails it for most seeds"),
            r"test_re_bootstrap\[.*1000": random_stream(
                "one generator must give the same resamples in two calls as in one"
            ),
            r"test_bootstrap_degenerate\[.*BCa": wrong_answer(
                "constant data give NaN, not a point"
            ),
        },
    ),
    Suite(
        "astropy bootstrap",
        ["astropy.stats.tests.test_funcs", "-k", "test_bootstrap"],
        {"astropy.stats.funcs:bootstrap": "fastastro.compat.astropy:bootstrap"},
        fewest=2,
        reaches_kernels=False,  # jobs so small keep astropy's own stream
    ),
]
