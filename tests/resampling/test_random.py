"""The random streams, and the laws drawn from them."""

import hashlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import fastastro as fa
from fastastro._kernels import random, rows, simd
from fastastro._kernels.bootstrap.order_statistics import pair_table
from fastastro._kernels.jit import kernel
from tests.naive import resampling as naive

pytestmark = pytest.mark.twin
KEY = np.uint64(12345)


@kernel(cached=False)
def fill_words(state, out):
    for start in range(0, len(out), 8):
        state, words = random.words(state)
        simd.store(out, start, words)


@kernel(cached=False)
def fill_binomials(state, trials, p, out):
    for k in range(len(out)):
        state, out[k] = random.binomial(state, trials, p)


def assert_follows(counts, probabilities):
    """A chi-square test, with the rare cells pooled."""
    expected = probabilities * counts.sum()
    common = expected >= 10
    observed = np.append(counts[common], counts[~common].sum())
    expected = np.append(expected[common], max(counts.sum() - expected[common].sum(), 1e-6))
    assert stats.chi2.sf(((observed - expected) ** 2 / expected).sum(), common.sum()) > 1e-4


def test_words_are_splitmix64():
    words = np.empty(32, np.uint64)
    fill_words(np.uint64(0x9E3779B97F4A7C15), words)
    assert words[0] == 0xE220A8397B1DCDAF  # the reference generator's first word for seed 0
    assert words.tolist() == naive.splitmix64(0x9E3779B97F4A7C15, 32)


@pytest.mark.parametrize(("trials", "p"), [(2048, 0.5), (10_000, 0.1024), (10**8, 1.024e-5)])
def test_binomial_law(trials, p):
    draws = np.empty(500_000, np.int64)
    fill_binomials(KEY, trials, p, draws)
    counts = np.bincount(draws)
    assert_follows(counts, stats.binom.pmf(np.arange(len(counts)), trials, p))


@pytest.mark.parametrize("n", [3, 100, 2047, 2048, 5000])
def test_resamples_are_multinomial(n):
    drawn = np.empty((1_000_000 // n, n), np.int64)
    rows.draw_with_replacement(KEY, 0, drawn)
    assert_follows(np.bincount(drawn.ravel(), minlength=n), np.full(n, 1 / n))
    counts = np.bincount((drawn + n * np.arange(len(drawn))[:, None]).ravel(), minlength=drawn.size)
    repeats = np.bincount(counts[:: 3 if n == 3 else 1])
    assert_follows(repeats, stats.binom.pmf(np.arange(len(repeats)), n, 1 / n))
    in_first_half = (drawn < n // 2).sum(axis=1)
    variance = stats.binom.var(n, n // 2 / n)
    assert in_first_half.var() == pytest.approx(variance, rel=4 * np.sqrt(2 / len(drawn)))


def test_every_subset_is_as_likely():
    subsets, taken = np.empty((100_000, 3), np.int64), np.zeros(7, bool)
    rows.draw_subsets(KEY, 0, taken, subsets)
    masks, counts = np.unique((1 << subsets).sum(axis=1), return_counts=True)
    assert_array_equal(np.bitwise_count(masks), np.full(35, 3))
    assert_follows(counts, np.full(35, 1 / 35))
    assert not taken.any()


@pytest.mark.parametrize(("n", "q"), [(2, 0.5), (5, 0.5), (6, 0.5), (6, 0.03), (6, 0.97), (5, 0.3)])
def test_quantiles_follow_the_law_of_all_resamples(n, q):
    x = np.sqrt([2.0, 3, 5, 7, 11, 13][:n])
    values, ways = np.unique(
        np.quantile(x[naive.every_resample(n)], q, axis=1).round(10), return_counts=True
    )
    drawn = fa.bootstrap(x, "quantile", q=q, n_resamples=400_000, rng=1).distribution
    cells = np.searchsorted(values, drawn - 1e-9)
    assert np.abs(values[cells] - drawn).max() < 1e-9
    assert_follows(np.bincount(cells, minlength=len(values)), ways / ways.sum())


@pytest.mark.parametrize(("n", "k"), [(101, 51), (4097, 2), (4097, 4096), (2**18 + 1, 2**17 + 1)])
def test_order_statistics_follow_the_binomial_law(n, k):
    result = fa.bootstrap(np.arange(n), "quantile", q=(k - 1) / (n - 1), n_resamples=300_000, rng=2)
    at_most = stats.binom.sf(k - 1, n, np.arange(n + 1) / n)
    assert_follows(np.bincount(result.distribution.astype(int), minlength=n), np.diff(at_most))


@kernel(cached=False, allocates=True)
def table_of_pairs(n, k):
    return pair_table(n, k)


@pytest.mark.parametrize(("n", "k"), [(2, 1), (100, 50), (300, 3), (300, 299), (100_000, 16_000)])
def test_the_table_holds_the_exact_law_of_both_order_statistics(n, k):
    table = table_of_pairs(n, k)
    slots = len(table.chance)
    first = np.minimum(table.chance, 1)
    chances = np.column_stack([first, 1 - first]).ravel() / slots
    for rank, drawn in [(k, table.low), (k + 1, table.high)]:
        at_most = np.cumsum(np.bincount(drawn[: 2 * slots], chances, n))
        assert np.abs(at_most - stats.binom.sf(rank - 1, n, np.arange(1, n + 1) / n)).max() < 1e-10


def test_a_seed_gives_these_bits_on_every_cpu():
    """CI runs this for its own CPU and for a generic one, with other registers and no FMA."""
    x = np.arange(2501.0) * 7919 % 1009 / 7
    y = x[::-1] + x + 1
    digest = hashlib.sha256()
    for name in sorted(naive.STATISTICS):
        options = {"q": 0.3} if name == "quantile" else {}
        data = x if name in naive.OF_ONE else (x, y)
        digest.update(fa.bootstrap(data, name, n_resamples=99, rng=1, **options).distribution)
    assert digest.hexdigest()[:16] == "28271f5b7acbe952"
