"""Forward folding, the W statistic, and OGIP files."""

import shutil

import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import pytest
from astropy.io import fits
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fastastro as fa
from tests.fitting.models import errors, power_law, values

# Sherpa 4.17.1, with `from sherpa.astro.ui import *`:
#   load_pha("3c273.pi"); ungroup(); notice(0.5, 7.0); set_source(powlaw1d.p)
#   set_method("neldermead"); set_stat(name); fit()
#   set_conf_opt("sigma", 1.6448536); set_conf_opt("eps", 1e-5); conf()
# Before chi2gehrels: get_data().staterror = None; get_data().delete_background()
SHERPA = {  # ampl, gamma, the statistic, and gamma's 90% interval
    "cstat": (1.83393452e-4, 1.87379067, 497.144517, -0.09434201, 0.09449440),
    "cash": (1.83393452e-4, 1.87379067, 345.535379, -0.09434201, 0.09449440),
    "wstat": (1.82148551e-4, 1.89511584, 497.532153, -0.09717659, 0.09800863),
    "chi2-gehrels": (1.58725316e-4, 2.02171239, 86.199661, -0.22274597, 0.24060134),
}


@pytest.fixture
def pha(data, tmp_path):
    """A copy of the spectrum of 3C 273 and its companions, free to be edited."""
    for file in (data / "spectra").iterdir():
        shutil.copyfile(file, tmp_path / file.name)
    return tmp_path / "3c273.pi"


def set_cards(path, **cards):
    with fits.open(path, "update") as file:
        file[1].header.update(cards)


@pytest.mark.parametrize("statistic", SHERPA)
def test_3c273_matches_sherpa(data, statistic):
    background = None if statistic == "wstat" else False
    spectrum = fa.catalog.read_spectrum(data / "spectra" / "3c273.pi", background=background)
    options = {"energy_range": (0.5, 7), "statistic": statistic, "min_background_counts": 0}
    result = spectrum.fit(power_law, [1, 1], **options)
    reach = np.subtract(result.profile("index", confidence_level=0.9).interval, values(result)[1])
    assert result.dof == 444
    assert_allclose([*values(result), result.statistic], SHERPA[statistic][:3], rtol=1e-6)
    assert_allclose(reach, SHERPA[statistic][3:], rtol=1e-4)
    if statistic == "cstat":  # covar()
        assert_allclose(errors(result), [9.626485e-6, 0.05739107], rtol=2e-3)


def test_quality_scales_and_ranges(pha):
    plain = fa.catalog.read_spectrum(pha)
    assert_allclose(plain.background_scale, 2.5264364698914 / 18.72535141462)
    set_cards(pha, AREASCAL=0.5)
    set_cards(pha.with_name("3c273_bg.pi"), EXPOSURE=4 * plain.exposure[0])
    with fits.open(pha, "update") as file:
        file[1].data["QUALITY"][100:110] = 5
    edited = fa.catalog.read_spectrum(pha)
    assert_allclose(edited.exposure[edited.good], plain.exposure[0] / 2)
    assert_allclose(edited.background_scale[edited.good], plain.background_scale[0] / 8)
    result = edited.fit(power_law, [1e-4, 2], energy_range=(500 * u.eV, 7 * u.keV))
    assert result.n == 436
    assert result.plot().get_xlabel() == "energy [keV]"
    plt.close("all")
    assert plain.fit(power_law, [1e-4, 2], energy_range=[(0.5, 1.46), (1.606, 7)]).n == 436


def test_channels_may_count_from_zero(pha):
    plain = fa.catalog.read_spectrum(pha).response
    with fits.open(pha.with_suffix(".rmf")) as file:
        # Astropy writes back only those columns of variable length that have been read.
        starts, *_ = (file[1].data[name] for name in ("F_CHAN", "N_CHAN", "MATRIX"))
        for row in range(len(starts)):
            starts[row] = starts[row] - 1
        file[1].header["TLMIN4"] = 0
        file[2].data["CHANNEL"] -= 1
        file.writeto(pha.with_name("zero.rmf"))
    shifted = fa.catalog.read_spectrum(pha, rmf=pha.with_name("zero.rmf")).response
    assert_array_equal(shifted.matrix.toarray(), plain.matrix.toarray())


@pytest.mark.parametrize("name", ["http://127.0.0.1/cal/3c273.arf", "../../3c273.arf"])
def test_a_header_names_files_only_beside_it(pha, name):
    set_cards(pha, ANCRFILE=name)
    assert fa.catalog.read_spectrum(pha).response.area.max() > 100
    pha.with_suffix(".arf").unlink()
    with pytest.raises(fa.InputError, match="not beside it"):
        fa.catalog.read_spectrum(pha)


@pytest.mark.parametrize(
    ("message", "cards"),
    [
        ("subtracted", {"HDUCLAS2": "NET"}),
        ("no EXPOSURE", {"EXPOSURE": 0}),
        ("no response matrix", {"RESPFILE": "none"}),
        ("no effective area", {"ANCRFILE": "NONE"}),
        ("right file", {"RESPFILE": "3c273.arf"}),
    ],
)
def test_files_that_would_give_a_wrong_fit_are_refused(pha, message, cards):
    set_cards(pha, **cards)
    with pytest.raises(fa.InputError, match=message):
        fa.catalog.read_spectrum(pha)


def test_wide_bins_are_integrated():
    edges = np.geomspace(0.1, 100, 7)
    exact = -np.diff(edges**-0.7) / 0.7
    response = fa.Response(edges, area=10)
    assert_allclose(response.fold(power_law, 1, 1.7), 10 * exact, rtol=1e-8)
    spectrum = fa.CountSpectrum(np.rint(1e7 * exact), response, exposure=1000 * u.ks)
    assert_allclose(values(spectrum.fit(power_law, [3, 1])), [1, 1.7], rtol=1e-5)


def test_a_line_narrower_than_its_bin_keeps_its_flux():
    spectrum = fa.CountSpectrum([10, 10, 110, 10], fa.Response([1, 2, 3, 4, 5]))
    result = spectrum.fit(lambda x, a, flux: a + flux * stats.norm.pdf(x, 3.37, 0.02), [5, 50])
    assert_allclose(values(result), [10, 100], rtol=1e-3)


def test_on_and_off_counts_give_the_textbook_excess():
    result = fa.fit(lambda x, s: s, [0], [130], 1, background=[505], background_scale=0.1)
    assert_allclose([*values(result), *errors(result)], [79.5, np.sqrt(130 + 5.05)], rtol=1e-6)


def test_empty_background_bins_do_not_bias_the_default():
    rng, x = np.random.default_rng(0), np.linspace(1, 10, 300)
    rate = 0.9 / x + 15 * (np.arange(300) == 150)  # with a line of the instrument's own
    found = {10: [], 0: []}
    for _ in range(40):
        on, off = rng.poisson([power_law(x, 14, 1.7) + 2 * rate, rate])
        for least, indices in found.items():
            options = {"background": off, "background_scale": 2, "min_background_counts": least}
            result = fa.fit(power_law, x, on, [14, 1.7], **options)
            indices.append((result.parameters["index"] - 1.7) / result.errors["index"])
    assert stats.kstest(found[10], "norm").pvalue > 0.01
    assert np.mean(found[0]) > 1
