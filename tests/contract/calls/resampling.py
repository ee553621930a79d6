import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(0)
X = _rng.integers(10, 100, N).astype(float)
Y = X + _rng.integers(0, 90, N)
ERRORS = _rng.integers(1, 9, N).astype(float)
IDS, BLOCKS = np.arange(N) % 3, np.arange(N) // 4
FEW = {"n_resamples": 49, "rng": 1}
INTERVAL = dict.fromkeys(("estimate", "standard_error", "low", "high"), 1)
ENDS = ("estimate", "low", "high")
_CENTRES = "median trimean trimmed_mean huber_location biweight_location"
CENTRES = (*_CENTRES.split(), "lower_quartile", "upper_quartile")

CALLS = [
    *(
        Call(
            "bootstrap",
            {"data": X, **rows},
            {**options, **FEW},
            variant,
            labels="groups" if "groups" in rows else None,
            dimension=("data",),
            powers=INTERVAL,
            shifts=ENDS,
        )
        for variant, rows, options in [
            ("blocks", {"blocks": BLOCKS}, {"method": "block"}),
            ("parametric-groups", {"groups": IDS}, {"method": "parametric", "model": "normal"}),
        ]
    ),
    Call("bootstrap", {"data": X, "errors": ERRORS}, {"statistic": "std", **FEW}, "errors"),
    *(
        Call(
            "jackknife",
            {"data": X, **rows},
            {"statistic": statistic, **FEW},
            statistic,
            labels="groups" if rows else None,
            dimension=("data",),
            powers=INTERVAL | {"bias": 1, "bias_corrected": 1},
            shifts=(*ENDS, "bias_corrected"),
        )
        for statistic, rows in [("mean", {}), ("median", {"groups": IDS})]
    ),
    Call("correlation", {"x": X, "y": Y, "y_err": ERRORS}, {"method": "pearson", **FEW}),
    Call("correlation_test", {"x": X, "y": Y}, FEW, dimension=("y",)),
    Call("k_sample_test", {"values": X, "groups": IDS}, FEW, dimension=("values",)),
    *(
        Call(
            "robust_summary",
            {"values": X, **rows},
            variant="".join(rows),
            labels="groups" if rows else None,
            dimension=("values",),
            powers=dict.fromkeys((*CENTRES, "iqr", "mad", "nmad", "biweight_scale"), 1),
            shifts=CENTRES,
        )
        for rows in ({}, {"groups": IDS})
    ),
]
