import astropy.units as u
import numpy as np
import pytest
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats

import fastastro as fa
from fastastro.fitting.sources.image import read_image
from fastastro.fitting.sources.search import log_chance_of_peak, scan
from tests.naive import sources as naive

QUICK = {"n_resamples": 100, "rng": 0}


def gaussian(shape, x, y, sigma):
    rows, columns = (
        np.diff(special.ndtr((np.arange(side + 1) - 0.5 - at) / sigma))
        for side, at in zip(shape, (y, x))
    )
    return np.outer(rows, columns)


@pytest.mark.twin
@pytest.mark.parametrize("is_free", [False, True])
@pytest.mark.parametrize("level", [0.02, 3])
def test_every_pixel_is_the_full_fit(level, is_free):
    rng, shape = np.random.default_rng(2), (6, 8)
    psf = rng.random((3, 5)) ** 3  # lopsided, so that a flip would show
    exposure, background = rng.uniform(0.5, 2, shape), level * rng.uniform(0.5, 2, shape)
    counts = rng.poisson(background + 12 * exposure * naive.placed(psf, shape, 1, 6))
    used = rng.random(shape) > 0.15
    options = {"background": background, "rescale_background": is_free, "exposure": exposure}
    result = fa.ts_map(np.ma.array(counts, mask=~used), psf, **options, **QUICK)
    assert_array_equal(np.isnan(result.ts), ~used)
    for y, x in np.argwhere(used):
        source = exposure * naive.placed(psf, shape, y, x)
        expected = naive.fit(counts[used], source[used], background[used], is_free)
        assert_allclose((result.ts[y, x], result.flux[y, x]), expected, atol=1e-5)


def test_against_gammapy():
    y, x = np.indices((21, 21))
    counts = ((x * 7 + y * 13 + x * y) % 5 == 0) * 1
    counts[9:12, 9:12] += [[1, 2, 0], [2, 4, 1], [1, 1, 1]]
    options = {"exposure": 1 + x / 20, "background": 0.2 + y / 100}
    result = fa.ts_map(counts, gaussian((9, 9), 4, 4, 1.5), **options, **QUICK)
    # gammapy 2.1: BrentqFluxEstimator(rtol=1e-10).estimate_best_fit(SimpleMapDataset(...)) on
    # the 9 by 9 pixels about each. At the last it finds a negative flux, -2.499.
    pixels = [10, 9, 6], [10, 12, 7]
    assert_allclose(result.ts[pixels], [15.560907833737, 1.127658464664, 0], rtol=1e-9)
    assert_allclose(result.flux[pixels], [8.057983161934, 2.418564091032, 0], rtol=1e-9)
    assert result.peak == (10, 10)


@pytest.mark.twin
@pytest.mark.parametrize(("level", "is_free"), [(0.01, False), (0.04, True), (5, False)])
def test_the_peaks_pvalue_is_its_frequency_in_noise(level, is_free):
    rng = np.random.default_rng(3)
    exposure = np.linspace(0.4, 1, 16) * np.ones((12, 1))
    exposure[5] = 0
    means, peaks = level * exposure, []
    for _ in range(1000):
        if is_free:
            counts = rng.multinomial(5, means.ravel() / means.sum()).reshape(means.shape)
        else:
            counts = rng.poisson(means)
        image = read_image(counts, 0.8, means, is_free, exposure, "raise")
        ts, _ = scan(image, image.field, None)
        peaks.append(np.nanmax(ts))
    for share in (0.2, 0.03):
        threshold = np.quantile(peaks, 1 - share, method="higher")
        chance = np.exp(log_chance_of_peak(image, image.field, 0 * ts + threshold, (2000, 0), 1))
        reached = np.sum(np.array(peaks) >= threshold * (1 - 1e-9))
        assert stats.binomtest(int(reached), len(peaks), chance).pvalue > 0.002


@pytest.mark.parametrize("n", [2, 6, 150])
def test_a_box_is_an_aperture(n):
    """Then the tails are exactly Poisson and binomial, down to a p-value of 1e-170."""
    counts = np.zeros((9, 9))
    counts[4, 4], counts[0, 0] = n, 7
    box = {"psf": np.ones((3, 3)), "position": (4, 4), "rng": 0}
    known = fa.fit_source(counts, background=0.05, **box)
    assert abs(known.log_pvalue - fa.significance(counts=n, background=0.45).log_pvalue) < 0.25
    assert_allclose(known.upper_limit, fa.counts_interval(n, 0.45).upper_limit, rtol=3e-4)
    assert_allclose((known.flux, known.flux_error), (n - 0.45, n**0.5))
    free, off = fa.fit_source(counts, **box), {"n_off": 7, "alpha": 9 / 72}
    on_off = fa.on_off_significance(n, **off)
    assert_allclose((free.statistic, free.flux), (on_off.statistic, on_off.excess))
    assert_allclose((free.flux_error, free.background), ((n + 7 / 64) ** 0.5, 7 / 72))
    assert abs(free.log_pvalue - on_off.log_pvalue) < 0.25
    assert_allclose(free.upper_limit, fa.counts_interval(n, **off).upper_limit, rtol=3e-4)


def test_the_far_tail_follows_the_euler_characteristic():
    image = read_image(np.zeros((200, 200)), 2.5, 1e8, False, None, "raise")
    ts, slope = 36.0, 1 / (2 * (2.5**2 + 1 / 12))
    patches = 200**2 * slope * ts**0.5 * np.exp(-ts / 2) / (2 * np.pi) ** 1.5
    ours = np.exp(log_chance_of_peak(image, image.field, np.full((200, 200), ts), (1000, 0), 1))
    assert 0.7 < ours / patches < 1.1  # a grid of pixels misses a few of the summits


@pytest.mark.twin
def test_a_free_position_is_the_joint_maximum():
    shape = (20, 24)
    counts = np.random.default_rng(4).poisson(0.5 + 300 * gaussian(shape, 22.4, 7.7, 1.3))

    def loss(p):
        return -stats.poisson.logpmf(counts, p[3] + p[0] * gaussian(shape, p[1], p[2], 1.3)).sum()

    best = optimize.minimize(loss, [300, 22, 8, 0.5], method="Nelder-Mead", tol=1e-7)
    ts = 2 * (loss([0, 0, 0, counts.mean()]) - best.fun)
    for psf in (1.3, gaussian((15, 15), 7, 7, 1.3), gaussian((16, 14), 6.5, 7.5, 1.3)):
        for where in ({}, {"position": (21, 9), "search_radius": 3}):
            fit = fa.fit_source(counts, psf, **where, **QUICK)
            assert_allclose((fit.x, fit.y), best.x[1:3], atol=0.01)
            assert_allclose((fit.flux, fit.background, fit.statistic), (*best.x[[0, 3]], ts), 5e-3)
    held = fa.fit_source(counts, 1.3, position=(20.4, 7.7), search_radius=0.5, **QUICK)
    assert_allclose(np.hypot(held.x - 20.4, held.y - 7.7), 0.5, rtol=1e-4)


@pytest.mark.parametrize("sigma", [0.3, 1.5])
def test_counts_beside_a_mask_are_not_a_brilliant_source_under_it(sigma):
    counts = np.ma.zeros((21, 24))
    counts[10, 7], counts[:, 8:] = 2, np.ma.masked
    fit = fa.fit_source(counts, sigma, background=0.01, **QUICK)
    assert 1.5 < fit.flux < 10
    assert fit.x < 9


@pytest.mark.parametrize("hidden_by", ["gap", "core", "left edge", "top edge"])
@pytest.mark.twin
def test_a_bright_source_is_followed_out_of_view(hidden_by):
    j, i = np.indices((24, 30))
    x, y = {"left edge": (-1.8, 11.6), "top edge": (14.3, 25.2)}.get(hidden_by, (14.3, 11.6))
    masks = {"gap": np.abs(i - 14) <= 2, "core": np.hypot(i - x, j - y) < 3.2}
    counts = np.random.default_rng(8).poisson(1 + 1e4 * gaussian(i.shape, x, y, 1.5))
    fit = fa.fit_source(np.ma.array(counts, mask=masks.get(hidden_by, False)), 1.5, **QUICK)
    errors = np.array([fit.flux_error, fit.x_error, fit.y_error])
    assert np.all(np.abs([fit.flux - 1e4, fit.x - x, fit.y - y]) < 3 * errors)
    assert fit.flux_error < 2e3


def test_a_lopsided_psf_keeps_its_orientation_whatever_its_sides():
    def lopsided(shape, x, y):
        return 0.7 * gaussian(shape, x, y, 1.2) + 0.3 * gaussian(shape, x + 3, y - 1, 1.5)

    counts = np.rint(100 + 1e6 * lopsided((25, 40), 27.3, 11.6))
    for height, width in (21, 21), (20, 22), (19, 24):
        psf = lopsided((height, width), (width - 1) / 2, (height - 1) / 2)
        fit = fa.fit_source(counts, psf, **QUICK)
        assert_allclose((fit.flux / 1e6, fit.x, fit.y), (1, 27.3, 11.6), atol=2e-3)


def test_a_source_in_one_pixel_may_be_anywhere_in_it():
    counts = np.ones((7, 9))
    counts[4, 2] = 100
    fit = fa.fit_source(counts, 0.01, **QUICK)
    expected = 99, 2, 4, 12**-0.5, 12**-0.5  # the moments of a uniform distribution
    assert_allclose((fit.flux, fit.x, fit.y, fit.x_error, fit.y_error), expected, atol=0.03)
    for seed in range(12):  # noise peaks often lie at an edge
        noise = np.random.default_rng(seed).poisson(1, (4, 4))
        assert fa.fit_source(noise, 0.15, **QUICK).x_error < 1


def test_pixels_may_be_given_as_a_unit():
    plain = fa.fit_source(COUNTS, 1, position=(4, 5), search_radius=2, background=1, **QUICK)
    where = {"position": (4, 5) * u.pix, "search_radius": 2 * u.pix}
    fit = fa.fit_source(COUNTS * u.ct / u.pix, 1, **where, background=u.ct / u.pix * 1, **QUICK)
    assert (fit.flux.value, fit.flux.unit, fit.x) == (plain.flux, u.ct, plain.x)


def test_errors_and_limits_cover():
    rng, shape, pulls, covered = np.random.default_rng(5), (14, 14), [], []
    for _ in range(80):
        counts = rng.poisson(1 + 150 * gaussian(shape, 0.8, 6.3, 1.2))
        fit = fa.fit_source(counts, 1.2, confidence_level=0.8, **QUICK)
        errors = fit.flux_error, fit.x_error, fit.y_error, fit.background_error
        pulls.append(
            (np.array([fit.flux, fit.x, fit.y, fit.background]) - [150, 0.8, 6.3, 1]) / errors
        )
        covered.append(fit.upper_limit >= 150)
    assert_allclose(np.sqrt(np.mean(np.square(pulls), axis=0)), 1, atol=0.22)
    assert 0.68 < np.mean(covered) < 0.92


@pytest.mark.parametrize("background", [None, 0.1])
def test_an_empty_image_limits_the_source_to_three_counts(background):
    fit = fa.fit_source(np.zeros((21, 21)), 1, background=background, exposure=10)
    assert (fit.flux, fit.statistic, fit.pvalue, fit.x_error) == (0, 0, 1, np.inf)
    assert_allclose(fit.upper_limit, np.log(20) / 10, rtol=1e-3)


@pytest.mark.parametrize("flux", [1, 20, 1e11])
def test_a_source_with_no_background(flux):
    counts = np.rint(flux * gaussian((25, 25), 12, 12, 0.3))
    fit = fa.fit_source(counts, 0.3, **QUICK)
    assert_allclose((fit.flux, fit.x, fit.y), (counts.sum(), 12, 12), rtol=1e-4)
    assert fit.flux < fit.upper_limit < fit.flux + 2 * flux**0.5 + 3
    assert np.isfinite(fit.log_pvalue)
    assert (fit.significance > 5) == (flux > 1)  # one count is bound to fall somewhere


COUNTS = np.random.default_rng(6).poisson(1 + 30 * gaussian((9, 12), 4, 5, 1))


def test_any_container_and_any_way_to_leave_a_pixel_out():
    mask = np.zeros(COUNTS.shape, bool)
    mask[5, 3] = True
    expected = fa.ts_map(np.ma.array(np.where(mask, -999, COUNTS), mask=mask), 1, **QUICK)
    for counts, options in [
        (np.where(mask, np.nan, COUNTS).astype(">f4"), {"nan_policy": "omit"}),
        (np.asfortranarray(COUNTS), {"exposure": np.asfortranarray(~mask)}),
        (np.ma.array(COUNTS, mask=mask).tolist(), {}),
        (Masked(COUNTS.astype(np.uint8), mask), {}),
        (COUNTS, {"background": np.ma.array(~mask * 7, mask=mask), "rescale_background": True}),
    ]:
        result = fa.ts_map(counts, 1, **options, **QUICK)
        assert_allclose(result.ts, expected.ts, rtol=1e-10)
    assert fa.fit_source(np.ma.array(COUNTS, mask=mask), 1, position=(3, 5), **QUICK).flux > 10
    assert fa.ts_map(COUNTS * u.ct, 1 * u.pix, exposure=2 * u.s, **QUICK).flux.unit == u.ct / u.s


def test_threads_do_not_change_a_bit():
    counts = np.random.default_rng(7).poisson(0.3, (150, 160))
    one, many = (fa.ts_map(counts, 2, n_resamples=600, rng=1, workers=n) for n in (1, 3))
    assert_array_equal(one.ts, many.ts)
    assert one.pvalue == many.pvalue


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"counts": COUNTS - 0.5}, "counts is negative or not a whole number"),
        ({"counts": COUNTS[0]}, "counts must be a 2-D image"),
        ({"counts": COUNTS * np.nan}, "counts is NaN .* x=0, y=0.*nan_policy"),
        ({"counts": COUNTS / u.s}, "counts is in 1 / s"),
        ({"counts": [[4]], "psf": 0.4}, "too few usable pixels"),
        ({"exposure": 0}, "no pixel that is unmasked"),
        ({"exposure": -1}, "exposure is negative"),
        ({"background": 0}, "background is zero"),
        ({"background": COUNTS.T}, "background has shape"),
        ({"psf": 0}, "psf must be above zero"),
        ({"psf": 2 * u.arcsec}, "psf is in arcsec"),
        ({"psf": -np.ones((3, 3))}, "psf is negative"),
        ({"position": (4, 11)}, "x is the column"),
        ({"position": (4, 5) * u.deg}, "position is in deg"),
        ({"position": (4, 5), "search_radius": -1}, "search_radius must be"),
        ({"search_radius": 2}, "needs a position"),
        ({"position": (0, 0), "exposure": np.arange(108).reshape(9, 12) > 90}, "no usable pixel"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(fa.InputError, match=message):
        fa.fit_source(**{"counts": COUNTS, "psf": 1, **QUICK, **changes})
