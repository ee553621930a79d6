"""Bootstrap every slice of an array with a built-in statistic."""

import zlib
from collections.abc import Callable
from types import ModuleType

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.bootstrap import mean, moments, quantile, robust, together
from fastastro.resampling.arrays.intervals import Request
from fastastro.resampling.batches import Batch
from fastastro.resampling.built_in import BuiltIn, Prepared
from fastastro.resampling.engine import CHUNK, STAGE, Draws
from fastastro.resampling.intervals import Resampled
from fastastro.resampling.precision import were_single
from fastastro.resampling.scaling import restored

_KERNELS: dict[ModuleType, Callable] = {
    mean: together.means,
    moments: together.variances,
    quantile: together.quantiles,
    robust: together.robust_statistics,
}
# A chunk of slices shares the cost of drawing, and holds about so many values and resamples.
_VALUES_A_CHUNK = 1 << 19
_FEWEST_SLICES = 32
_DRAWS_A_CHUNK = 1 << 26


def bootstrap_slices(
    table: np.ndarray, statistic: BuiltIn, request: Request, out: np.ndarray, workers: int | None
) -> np.ndarray:
    """The `Request.numbers` of each row of ``table``, whose resamples complete those in ``out``."""
    count, n = table.shape
    at_once = min(max(_VALUES_A_CHUNK // request.stop, _FEWEST_SLICES), _VALUES_A_CHUNK // n + 1)
    chunks = [slice(*span) for span in spans(count, at_once)]
    # Threads go to the chunks, or else to the resamples of each.
    is_long = count == 1 or at_once * n * request.stop > _DRAWS_A_CHUNK
    outer, inner = (1, workers) if is_long else (workers, 1)

    def run(chunk: slice) -> np.ndarray:
        x, values = np.ascontiguousarray(table[chunk], float), out[chunk]
        offsets = np.arange(0, x.size + 1, n)
        keys = _own_key(x[0], request) if count == 1 else request.keys.repeat(len(x))
        ordered = np.sort(x).ravel()
        samples = statistic.prepare([Batch((ordered,), offsets, keys)])
        if count > 1:
            _resample_together(statistic, samples[0], np.argsort(x), request, values, inner)
        elif request.stop > request.start:
            draws = Draws(statistic, samples, int(statistic.costs(offsets[1:])[0]))
            values[:, request.start :] = draws.between(request.start, request.stop, inner, STAGE)
        single = were_single(ordered, offsets)
        return request.numbers(Resampled(*statistic.estimate(samples), values, single))

    return np.concatenate(run_chunks(run, chunks, outer, STAGE if count > 1 else ""), axis=1)


def _own_key(x: np.ndarray, request: Request) -> np.ndarray:
    """The key for a lone slice, which is resampled by rank.

    With one key, unrelated samples would draw the same ranks, and so rise and fall together. The
    ups and downs from row to row tell samples apart, whatever their unit.
    """
    return request.keys + np.uint64(zlib.crc32(np.packbits(x[1:] > x[:-1]).data))


def _resample_together(
    statistic: BuiltIn,
    prepared: Prepared,
    order: np.ndarray,
    request: Request,
    out: np.ndarray,
    workers: int | None,
) -> None:
    count, n = order.shape
    x = prepared.sample.x.reshape(count, n)

    def resample(span: tuple[int, int]) -> None:
        start, stop = request.start + span[0], request.start + span[1]
        blocks = -((start - stop) // together.BLOCK)
        counts = np.empty((blocks, n, together.BLOCK), np.int8)
        together.draw(request.keys[0], start, counts)
        is_all = stop - start == out.shape[1]
        values = out if is_all else np.empty((count, stop - start))
        _KERNELS[statistic.family](together.Table(x, order, counts), statistic.option, values)
        out[:, start:stop] = restored(values, prepared.exponents[:, np.newaxis])

    blocks = min(_DRAWS_A_CHUNK // x.size, CHUNK // n) // together.BLOCK + 1
    run_chunks(resample, spans(request.stop - request.start, together.BLOCK * blocks), workers)
