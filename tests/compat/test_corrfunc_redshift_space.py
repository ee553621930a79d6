import astropy.units as u
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro.compat.corrfunc.mocks import DDrppi_mocks, DDsmu_mocks
from fastastro.compat.corrfunc.theory import DDrppi, DDsmu, wp

_rng = np.random.default_rng(1)
X, Y, Z = _rng.uniform(0, 10, (3, 900))
X2, Y2, Z2 = _rng.uniform(0, 10, (3, 300))
W, W2 = _rng.normal(1, 1, 900), _rng.random(300)
PRODUCT = {"weight_type": "pair_product"}
# Two coincident points, and two more that lie straight above them.
FEW = np.array([[1.0, 1, 2, 1, 1], [1, 1, 1, 1, 2], [1, 1, 1, 2.5, 2.1], [1, 2, 3, 5, 7]])
SECOND = {"X2": X2, "Y2": Y2, "Z2": Z2, "weights2": W2}

CALLS = {
    "DDsmu": lambda: DDsmu(
        1, 1, [0, 1, 2], 1.0, 2, X, Y, Z, W, boxsize=10.0, output_savg=True, **PRODUCT
    ),
    "DDsmu cross": lambda: DDsmu(0, 2, [2, 1], 0.6, 2, X, Y, Z, W, False, **SECOND, **PRODUCT),
    "DDsmu ties": lambda: DDsmu(1, 1, [0, 2], 1.0, 2, *FEW, boxsize=20.0, **PRODUCT),
    "DDrppi": lambda: DDrppi(
        1, 1, 2.5, [0, 1, 2], X, Y, Z, W, boxsize=10.0, output_rpavg=True, **PRODUCT
    ),
    "DDrppi cross": lambda: DDrppi(0, 1, 2, [0, 1], X, Y, Z, boxsize=(10, 10, -1), **SECOND),
    "DDrppi ties": lambda: DDrppi(1, 1, 2.5, [0, 0.5], *FEW, boxsize=20.0, **PRODUCT),
    "wp": lambda: wp(10.0, 2.5, 1, [0, 1, 2], X, Y, Z, output_rpavg=True),
    "DDsmu_mocks": lambda: DDsmu_mocks(
        1,
        1,
        1,
        1.0,
        2,
        [0.5, 1, 2],
        X,
        Y,
        Z + 50,
        W,
        is_comoving_dist=True,
        output_savg=True,
        **PRODUCT,
    ),
    "DDrppi_mocks": lambda: DDrppi_mocks(
        0,
        1,
        1,
        2.0,
        [0.5, 2],
        X,
        Y,
        Z + 50,
        W,
        X2,
        Y2,
        Z2 + 50,
        W2,
        True,
        output_rpavg=True,
        **PRODUCT,
    ),
    "LasDamas cz": lambda: DDsmu_mocks(1, 1, 1, 0.9, 2, [1, 8], X, Y, 300 * Z + 30_000),
    "Planck z": lambda: DDrppi_mocks(1, 2, 1, 2.0, [1, 8], X, Y, Z / 1000 + 0.1),
}

# What Corrfunc 2.5.3 returns for the same calls.
STORED = {
    "DDsmu": (
        "smin smax savg mu_max npairs weightavg",
        [
            (0.0, 1.0, 0.496666219092, 0.5, 2620, 0.657024143385),
            (0.0, 1.0, 0.748959993773, 1.0, 1680, 0.966329004189),
            (1.0, 2.0, 1.60289758833, 0.5, 11730, 0.956366579675),
            (1.0, 2.0, 1.60908375629, 1.0, 11972, 0.922037404214),
        ],
    ),
    "DDsmu cross": (
        "smin smax savg mu_max npairs weightavg",
        [(1.0, 2.0, 0.0, 0.3, 1811, 0.485047260894), (1.0, 2.0, 0.0, 0.6, 1710, 0.466379635099)],
    ),
    "DDsmu ties": (
        "smin smax savg mu_max npairs weightavg",
        [(0.0, 2.0, 0.0, 0.5, 11, 8.0), (0.0, 2.0, 0.0, 1.0, 8, 14.25)],
    ),
    "DDrppi": (
        "rmin rmax rpavg pimax npairs weightavg",
        [
            (0.0, 1.0, 0.593240654075, 1.25, 7388, 0.802565726681),
            (0.0, 1.0, 0.668362520081, 2.5, 6474, 0.960621560653),
            (1.0, 2.0, 1.55669675067, 1.25, 18918, 0.959980771974),
            (1.0, 2.0, 1.55086221957, 2.5, 19142, 0.932359067283),
        ],
    ),
    "DDrppi cross": (
        "rmin rmax rpavg pimax npairs weightavg",
        [(0.0, 1.0, 0.0, 1.0, 1635, 0.0), (0.0, 1.0, 0.0, 2.0, 1340, 0.0)],
    ),
    "DDrppi ties": (
        "rmin rmax rpavg pimax npairs weightavg",
        [(0.0, 0.5, 0.0, 1.25, 7, 0.571428571429), (0.0, 0.5, 0.0, 2.5, 4, 7.5)],
    ),
    "wp": (
        "rmin rmax rpavg wp npairs weightavg",
        [
            (0.0, 1.0, 0.628324982493, 0.0928360301564, 13862, 0.0),
            (1.0, 2.0, 1.55376231572, -0.00890937743374, 38060, 0.0),
        ],
    ),
    "DDsmu_mocks": (
        "smin smax savg mumax npairs weightavg",
        [
            (0.5, 1.0, 0.79542723151, 0.5, 1550, 0.954619419143),
            (0.5, 1.0, 0.802897228364, 1.0, 1404, 0.916813993655),
            (1.0, 2.0, 1.59943215488, 0.5, 10068, 0.905784900417),
            (1.0, 2.0, 1.59414634219, 1.0, 10076, 0.908072579849),
        ],
    ),
    "DDrppi_mocks": (
        "rmin rmax rpavg pimax npairs weightavg",
        [
            (0.5, 2.0, 1.37011523893, 1.0, 5221, 0.484627408748),
            (0.5, 2.0, 1.3771519092, 2.0, 4716, 0.504798471871),
        ],
    ),
    "LasDamas cz": (
        "smin smax savg mumax npairs weightavg",
        [(1.0, 8.0, 0.0, 0.45, 7760, 0.0), (1.0, 8.0, 0.0, 0.9, 7346, 0.0)],
    ),
    "Planck z": (
        "rmin rmax rpavg pimax npairs weightavg",
        [(1.0, 8.0, 0.0, 1.0, 3454, 0.0), (1.0, 8.0, 0.0, 2.0, 3168, 0.0)],
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_corrfuncs_own_numbers(name):
    found, (fields, rows) = CALLS[name](), STORED[name]
    assert found.dtype == [(each, "u8" if each == "npairs" else "f8") for each in fields.split()]
    assert_allclose(found.tolist(), rows, rtol=1e-9)


def test_weighted_wp_is_the_native_one():
    options = {"pi_edges": [0, 1, 3], "line_of_sight": "z", "boxsize": 10, "weights": W2}
    native = fa.redshift_space_two_point(np.column_stack([X2, Y2, Z2]), [0.5, 1, 2], **options)
    found = wp(10.0, 3.0, 1, [0.5, 1, 2], X2, Y2, Z2, W2, **PRODUCT)
    assert_allclose(found["wp"], native.projected().wp, rtol=1e-10)


def test_timers():
    _, seconds, cells = wp(10.0, 2.0, 1, [1, 2], X, Y, Z, c_api_timer=True, c_cell_timer=True)
    assert cells[["N1", "N2", "time_in_ns"]].tolist() == [(900, 900, int(1e9 * seconds))]
    assert DDsmu(1, 1, [1, 2], 1.0, 1, X, Y, Z, periodic=False, c_api_timer=True)[1] > 0


def test_a_bin_file_with_a_gap(tmp_path):
    (tmp_path / "bins").write_text("0.5 1\n1.5 2\n")
    found, every = (
        DDrppi(1, 1, 2, bins, X, Y, Z, boxsize=10.0)
        for bins in (tmp_path / "bins", [0.5, 1, 1.5, 2])
    )
    assert_array_equal(found, every[[0, 1, 4, 5]])


def test_negative_ra_and_units():
    def count(ra, cz):
        return DDsmu_mocks(0, 1, 1, 1.0, 2, [1, 8], ra, Y, cz, None, X2, Y2, 300 * Z2 + 9000)

    cz = 300 * Z + 9000
    assert_array_equal(count(X - 5, cz * 1000 * u.m / u.s), count((X - 5) % 360, cz))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DDsmu(1, 1, [1, 2], 1.5, 2, X, Y, Z, boxsize=10), "mu_max"),
        (lambda: DDsmu(1, 1, [1, 2], 1.0, 0, X, Y, Z, boxsize=10), "nmu_bins"),
        (lambda: DDrppi(1, 1, 0.5, [1, 2], X, Y, Z, boxsize=10), "pimax must be from 1"),
        (lambda: wp(10, 6, 1, [1, 2], X, Y, Z), "pimax is 6.0, past half"),
        (lambda: DDsmu_mocks(1, 3, 1, 1.0, 2, [1, 2], X, Y, Z), "cosmology must be 1"),
        (lambda: DDsmu_mocks(0, 1, 1, 1.0, 2, [1, 2], X, Y, Z), "needs RA2, DEC2, CZ2"),
        (lambda: DDrppi_mocks(1, 1, 1, 2, [1, 2], X, Y, Z - 1), "CZ1 is negative"),
        (lambda: DDrppi_mocks(1, 1, 1, 2, [1, 2], X, Y + 85, Z), "DEC1 is beyond"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(RuntimeError, match=message):
        call()
