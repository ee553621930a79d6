"""The TS of every searched pixel, and the chance that noise alone would reach the highest."""

import math
from typing import Any

import numpy as np
from scipy import special

from fastastro._core.errors import InputError
from fastastro._core.options import whole_number
from fastastro._core.parallel import run_chunks, spans, spans_by_cost
from fastastro._core.seeds import draw_seeds
from fastastro._core.tails import with_trials
from fastastro._kernels.sources.excursions import add_source, log_weight
from fastastro._kernels.sources.fit import Field, Patch, fill_map
from fastastro.fitting.sources.image import Image

_WORK = 4e6  # pixels under the PSF, in one chunk


def read_draws(n_resamples: Any, rng: Any) -> tuple[int, int]:
    """The number of simulations and their seed, checked before the long work."""
    count = whole_number("n_resamples", n_resamples, least=100, most=10**7)
    return count, int(draw_seeds(rng, 1)[0])


def scan(image: Image, field: Field, workers: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The maps of TS and of relative flux, with NaN where no source is sought or could be seen."""
    out = np.full((2, field.searched.size), np.nan)

    def fill(span: tuple[int, int]) -> None:
        fill_map(field, image.patch, span, image.scratch(), out)

    chunks = spans_by_cost(field.searched.ravel(), max(_WORK // field.psf.size, 1))
    run_chunks(fill, chunks, workers, "Fitting pixels")
    ts, flux = out.reshape(2, *field.searched.shape)
    if np.isnan(ts).all():
        raise InputError("psf reaches no usable pixel from any position tried; check the mask")
    return ts, flux


def highest(ts: np.ndarray) -> tuple[int, int]:
    """The row and column of the peak. Of equals, as in an empty image, the most central."""
    equals = np.argwhere(ts == np.nanmax(ts))
    row, column = equals[np.argmin(np.sum((equals - equals.mean(axis=0)) ** 2, axis=1))]
    return int(row), int(column)


def log_chance_of_peak(
    image: Image, field: Field, ts: np.ndarray, draws: tuple[int, int], workers: int | None
) -> float:
    """The log of the chance that an image without a source has as high a TS anywhere in the map."""
    # Few counts give few distinct values of TS, and a tie must not be lost to rounding.
    threshold = float(np.nanmax(ts)) * (1 - 1e-7)
    if threshold < 1e-6:
        return 0.0
    (count, seed), places = draws, np.flatnonzero(~np.isnan(ts))
    field = field._replace(searched=~np.isnan(ts))
    area = 1 / np.sum(field.psf**2)  # 4 pi sigma² for a Gaussian
    reach = math.ceil(0.7 * math.sqrt(area)) if len(places) > 1 else 0

    def simulate(span: tuple[int, int]) -> list[float]:
        rng, scratch = np.random.default_rng([seed, span[0]]), image.scratch()
        # One place from each of `count` equal runs of the pixels.
        at = (np.arange(*span) + rng.random(span[1] - span[0])) / count * len(places)
        chosen = places[np.minimum(at.astype(int), len(places) - 1)].tolist()
        width = ts.shape[1]
        return [_draw(field, divmod(p, width), threshold, reach, rng, scratch) for p in chosen]

    size = int(np.clip(_WORK / field.psf.size / (area + 20), 1, 250))
    terms = np.concatenate(run_chunks(simulate, spans(count, size), workers, "Simulating"))
    if np.isfinite(terms).sum() >= 10:
        log_per_place = special.logsumexp(terms) - math.log(count)
    else:  # no source of the PSF's shape reaches the threshold, so take Chernoff's bound
        log_per_place = -threshold / 2
    # The patches fall independently into cells of the PSF's size: Poisson's law for a large map.
    cells = max(len(places) / area, 1.0)
    log_per_cell = min(log_per_place + math.log(len(places) / cells), 0.0)
    return float(with_trials(np.array(log_per_cell), cells))


def _draw(
    field: Field,
    place: tuple[int, int],
    threshold: float,
    reach: int,
    rng: np.random.Generator,
    scratch: np.ndarray,
) -> float:
    """Simulate only the pixels that bear on the TS within ``reach`` of ``place``."""
    margins = [reach + side // 2 for side in field.psf.shape]
    rows, columns = (slice(max(at - m, 0), at + m + 1) for at, m in zip(place, margins))
    means = Patch(field.background[rows, columns].copy(), rows.start, columns.start)
    amplitude = add_source(field, means, *place, threshold)
    if field.per_count:  # given the image's total, the counts do not depend on the unknown level
        total = round(1 / field.per_count)
        shares = np.minimum(np.append(means.counts, 0.0) / (total + amplitude), 1.0)
        counts = rng.multinomial(total, shares)[:-1].reshape(means.counts.shape)
    else:
        counts = rng.poisson(means.counts)
    patch = means._replace(counts=counts.astype(float))
    visited = np.zeros((2 * reach + 1, 2 * reach + 1), bool)
    queue = np.empty((visited.size, 2), np.int64)
    return log_weight(field, patch, place, amplitude, threshold, scratch, visited, queue)
