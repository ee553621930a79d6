import subprocess
import sys

import astropy.units as u
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastastro as fa
from fastastro.compat.corrfunc import DD, DDtheta_mocks, xi
from tests.naive import spatial as naive

_rng = np.random.default_rng(1)
X, Y, Z = _rng.uniform(0, 10, (3, 900))
X2, Y2, Z2 = _rng.uniform(0, 10, (3, 300))
W, W2 = _rng.normal(1, 1, 900), _rng.random(300)
PRODUCT = {"weight_type": "pair_product"}

# What Corrfunc 2.5.3 returns for the same calls.
STORED = [
    (
        lambda: DD(1, 1, [2, 0, 1], X, Y, Z, W, boxsize=10.0, output_ravg=True, **PRODUCT),
        [
            (0.0, 1.0, 0.59523681013, 4300, 1.18021767561),
            (1.0, 2.0, 1.60602225304, 23702, 0.939026739635),
        ],
    ),
    (
        lambda: DD(1, 1, [0.5, 1, 1, 2], X, Y, Z, W, periodic=False),
        [(0.5, 1.0, 0.0, 2636, 0.0), (1.0, 1.0, 0.0, 0, 0.0), (1.0, 2.0, 0.0, 18394, 0.0)],
    ),
    (
        lambda: DD(1, 1, [0, 1, 2], X - 5, Y, Z, 2.0, boxsize=(10, -1, 0), **PRODUCT),
        [(0.0, 1.0, 0.0, 4160, 4.0), (1.0, 2.0, 0.0, 21912, 4.0)],
    ),
    (
        lambda: DD(
            0, 2, [0, 1, 2], X, Y, Z, None, True, 0.0, X2, Y2, Z2, W2, output_ravg=True, **PRODUCT
        ),
        [
            (0.0, 1.0, 0.75498136901, 1182, 0.483657292656),
            (1.0, 2.0, 1.60677671311, 7768, 0.49759535163),
        ],
    ),
    (
        lambda: xi(10.0, 1, [0, 1, 2], X, Y, Z, output_ravg=True),
        [
            (0.0, 1.0, 0.59523681013, 0.00252960258233, 4300, 0.0),
            (1.0, 2.0, 1.60602225304, -0.00092948218547, 23702, 0.0),
        ],
    ),
    (
        lambda: DDtheta_mocks(1, 1, [0, 1, 2], X, Y, W[None], output_thetaavg=True, **PRODUCT),
        [
            (0.0, 1.0, 0.637206238311, 24374, 0.976497744415),
            (1.0, 2.0, 1.54407072953, 62622, 0.933430411311),
        ],
    ),
    (
        lambda: DDtheta_mocks(
            0, 1, [0.5, 1, 2], X, Y, W, X2, Y2, W2, output_thetaavg=True, **PRODUCT
        ),
        [
            (0.5, 1.0, 0.772510597265, 5750, 0.495100907823),
            (1.0, 2.0, 1.54701275099, 20362, 0.479719635061),
        ],
    ),
]


@pytest.mark.parametrize(("call", "expected"), STORED, ids=range(len(STORED)))
def test_corrfuncs_own_numbers(call, expected):
    assert_allclose(call().tolist(), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("result", "names"),
    [
        (lambda: DD(1, 1, [0, 1], X, Y, Z, boxsize=10), "rmin rmax ravg npairs weightavg"),
        (lambda: xi(10, 1, [0, 1], X, Y, Z), "rmin rmax ravg xi npairs weightavg"),
        (lambda: DDtheta_mocks(1, 1, [0, 1], X, Y), "thetamin thetamax thetaavg npairs weightavg"),
    ],
)
def test_record_types(result, names):
    assert type(result()) is np.ndarray
    assert result().dtype == [(name, "u8" if name == "npairs" else "f8") for name in names.split()]


@pytest.mark.parametrize("n", [0, 1, 40, 600])
@pytest.mark.parametrize("first_edge", [0, 0.3])
def test_equals_brute_force_over_ordered_pairs(n, first_edge):
    points, weights, edges = np.floor([X[:n], Y[:n], Z[:n]]).T, W[:n], [first_edge, 1, 2, 3, 5]
    both = {"others": points, "weights": weights, "other_weights": weights, "boxsize": 10}
    counts, weight, separation, _ = naive.pair_sums(points, edges, **both)
    found = DD(1, 2, edges, *points.T, weights, boxsize=10, output_ravg=True, **PRODUCT)
    assert_array_equal(found["npairs"], counts)
    assert_allclose(found["weightavg"] * counts, weight, rtol=1e-11)
    assert_allclose(found["ravg"] * counts, separation, rtol=1e-11)


def test_weighted_xi_is_normalised_by_the_weight_of_all_pairs():
    weights, edges = np.abs(W) * (np.arange(900) < 600), [0.5, 1, 2]
    expected = fa.two_point(np.c_[X, Y, Z][:600], edges, boxsize=10, weights=weights[:600]).xi
    assert_allclose(xi(10, 1, edges, X, Y, Z, weights, **PRODUCT)["xi"], expected, rtol=1e-9)


def test_equal_weights_of_any_size_change_no_xi():
    expected = xi(10, 1, [0, 1, 2], X, Y, Z)["xi"]
    assert_allclose(xi(10, 1, [0, 1, 2], X, Y, Z, 7.0, **PRODUCT)["xi"], expected, rtol=1e-9)


def test_bin_files(tmp_path):
    path, given = tmp_path / "bins", {"boxsize": 10, "output_ravg": True}
    path.write_text("# rmin rmax\n0 1\n\n1\t2\n")
    for binfile in (path, str(path)):
        assert_array_equal(
            DD(1, 1, binfile, X, Y, Z, **given), DD(1, 1, [0, 1, 2], X, Y, Z, **given)
        )
    path.write_text("0.5 1\n1.5 3\n2 4\n")  # with a gap and an overlap
    for row in xi(10, 1, path, X, Y, Z, output_ravg=True):
        alone = xi(10, 1, [row["rmin"], row["rmax"]], X, Y, Z, output_ravg=True)
        assert_allclose(row.tolist(), alone[0].tolist(), rtol=1e-10)
    for text in ("1\n2\n", "low high\n", "2 1\n"):
        path.write_text(text)
        with pytest.raises(RuntimeError, match="binfile"):
            DD(1, 1, path, X, Y, Z, **given)
    with pytest.raises(OSError, match="absent"):
        DD(1, 1, str(tmp_path / "absent"), X, Y, Z, **given)


def test_small_angles_and_the_seam():
    mas = 1 / 3.6e6
    assert DDtheta_mocks(1, 1, [mas / 2, 2 * mas], [10, 10], [0, mas])["npairs"] == 2
    ra = np.array([-0.1])
    found = DDtheta_mocks(0, 1, [0, 1], ra, [0], RA2=[0.1], DEC2=[0], output_thetaavg=True)
    assert_allclose(found[0].tolist(), (0, 1, 0.2, 1, 0))
    assert ra == -0.1


def test_a_catalog_crossed_with_itself_is_its_autocorrelation():
    crossed = DDtheta_mocks(0, 1, [0, 0.1, 1], X, Y, RA2=X, DEC2=Y)
    assert_array_equal(crossed, DDtheta_mocks(1, 1, [0, 0.1, 1], X, Y))


def test_masks_units_and_foreign_arrays():
    x, y, z, edges = np.floor(X), np.floor(Y), np.floor(Z), np.array([0, 1.5, 2.5])
    expected = xi(10, 1, edges, x[1:], y[1:], z[1:], W[1:], **PRODUCT)
    masked = np.ma.masked_invalid([np.nan, *y[1:]])
    assert_array_equal(
        xi(10, 1, edges, x.astype(">f4"), masked, z.astype(int), W, **PRODUCT), expected
    )
    in_units = x[1:] * u.Mpc, y[1:] * 1000 * u.kpc, z[1:]
    assert_array_equal(xi(10, 1, edges * u.Mpc, *in_units, W[1:], **PRODUCT), expected)
    in_radians = DDtheta_mocks(1, 1, edges * 60 * u.arcmin, np.radians(X) * u.rad, Y)
    assert_array_equal(in_radians["npairs"], DDtheta_mocks(1, 1, edges, X, Y)["npairs"])


def test_a_masked_weight_for_all_drops_all():
    weight = np.ma.masked_equal([-999.0], -999)
    assert DD(1, 1, [0, 1], X, Y, Z, weight, boxsize=10, **PRODUCT)["npairs"] == 0


def test_tuning_timing_and_progress(capsys):
    plain = DD(1, 1, [0, 1], X, Y, Z, boxsize=10)
    assert capsys.readouterr() == ("", "")
    tuning = {"xbin_refine_factor": 3, "isa": "AVX", "copy_particles": False, "verbose": True}
    result, seconds = DD(1, 3, [0, 1], X, Y, Z, boxsize=10, c_api_timer=True, **tuning)
    assert_array_equal(result, plain)
    assert isinstance(seconds, float)
    assert seconds > 0
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "message", "options"),
    [
        (ValueError, "boxsize is needed", {"boxsize": None}),
        (ValueError, "needs X2, Y2, Z2", {"autocorr": 0}),
        (ValueError, "isa must be one of", {"isa": "quick"}),
        (TypeError, "isa must be a string", {"isa": 3}),
        (TypeError, "len", {"binfile": 3.0}),
        (RuntimeError, "binfile", {"binfile": [1]}),
        (RuntimeError, "binfile", {"binfile": [1, 1]}),
        (RuntimeError, "binfile", {"binfile": [-1, 1]}),
        (RuntimeError, "binfile .*half the shortest side", {"binfile": [1, 6]}),
        (RuntimeError, "binfile .*10,001", {"binfile": np.linspace(0, 1, 10**5)}),
        (RuntimeError, "boxsize", {"boxsize": -2}),
        (RuntimeError, "boxsize", {"boxsize": (10, 10)}),
        (RuntimeError, "well beyond boxsize", {"boxsize": 5}),
        (RuntimeError, "nthreads", {"nthreads": 0}),
        (RuntimeError, "Z1 has 300 rows", {"Z1": Z2}),
        (RuntimeError, "Y1 is NaN or infinite in row 0", {"Y1": np.r_[np.nan, Y[1:]]}),
        (RuntimeError, "there are no weights", PRODUCT),
        (RuntimeError, "weight_type", {"weights1": W, "weight_type": "sum"}),
        (RuntimeError, "weights1", {"weights1": [W, W], **PRODUCT}),
        (RuntimeError, "weights1 has 300 rows", {"weights1": W2, **PRODUCT}),
    ],
)
def test_errors_are_of_corrfuncs_types(error, message, options):
    given = {"autocorr": 1, "nthreads": 1, "binfile": [0, 1], "X1": X, "Y1": Y, "Z1": Z}
    with pytest.raises(error, match=message):
        DD(**{**given, "boxsize": 10, **options})


def test_a_declination_past_the_pole_is_refused():
    with pytest.raises(RuntimeError, match="DEC1 is beyond"):
        DDtheta_mocks(1, 1, [0, 1], X, Y - 95)


def test_it_is_imported_as_corrfunc_is_and_without_it():
    script = """
import sys
sys.modules["Corrfunc"] = None
import fastastro.compat.corrfunc as Corrfunc
from fastastro.compat.corrfunc.theory.DD import DD
from fastastro.compat.corrfunc.theory.xi import xi
from fastastro.compat.corrfunc.mocks.DDtheta_mocks import DDtheta_mocks
assert DD is Corrfunc.DD is Corrfunc.theory.DD and xi is Corrfunc.theory.xi
assert DDtheta_mocks is Corrfunc.mocks.DDtheta_mocks
"""
    subprocess.run([sys.executable, "-c", script], check=True)
