"""Mixed limits, fitted distributions and truncated samples."""

import numpy as np

from tests.contract.call import Call, N

_rng = np.random.default_rng(6)
VALUES = _rng.integers(20, 100, N).astype(float)
LEAST = np.minimum(_rng.integers(1, 50, N), VALUES - 1)
COVARIATE = _rng.integers(1, 30, N).astype(float)
MIXED = {
    "values": VALUES,
    "upper_limit": np.arange(N) % 4 == 0,
    "lower_limit": np.arange(N) % 4 == 1,
}
TRUNCATED = {"values": VALUES, "truncation": LEAST}
BOTH = ("values", "truncation")


class Truncated(Call):
    """The column named ``truncation`` is the low end of that pair."""

    def run(self, **changes):
        least = changes.pop("truncation", self.rows["truncation"])
        return super().run(**changes, truncation=(least, None))


def _each(name):
    return (name, f"{name}_low", f"{name}_high")


CALLS = [
    Call(
        "kaplan_meier",
        MIXED,
        variant="both",
        dimension=("values",),
        powers={"value": 1},
        shifts=("value",),
    ),
    Call(
        "kaplan_meier",
        {**MIXED, "groups": np.arange(N) % 3},
        variant="both-groups",
        labels="groups",
    ),
    Call(
        "fit_distribution",
        MIXED,
        {"distribution": "normal"},
        answer=lambda fit: dict(fit.to_table()[(*_each("mean"), *_each("sigma"))].columns),
        dimension=("values",),
        powers=dict.fromkeys((*_each("mean"), *_each("sigma")), 1),
        shifts=_each("mean"),
    ),
    Truncated("fit_distribution", TRUNCATED, {"distribution": "power-law"}, variant="truncated"),
    Truncated(
        "lynden_bell",
        TRUNCATED,
        {"n_resamples": 50, "rng": 1},
        dimension=BOTH,
        powers={"value": 1},
        shifts=("value",),
    ),
    Truncated("efron_petrosian_test", {**TRUNCATED, "covariate": COVARIATE}, dimension=BOTH),
    Call(
        "vmax_luminosity_function",
        {"values": VALUES, "max_volume": COVARIATE},
        {"edges": np.array([10, 50.5, 110])},
        variant="volumes",
    ),
    Call(
        "vmax_luminosity_function",
        {"values": VALUES // 20 + 18, "redshift": COVARIATE // 10 + 1},
        {
            "edges": np.array([-31.0, -25, -20]),
            "magnitude_limit": 23,
            "area": 2,
            "redshift_range": (0, 4),
        },
        needs_cosmology=True,
    ),
]
