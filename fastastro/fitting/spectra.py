"""Count spectra, fitted by folding a model forward through the instrument's response."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from fastastro._core import inputs
from fastastro._core.errors import InputError
from fastastro._core.options import positive
from fastastro._core.units import unit_of
from fastastro.fitting.background import MIN_BACKGROUND_COUNTS
from fastastro.fitting.counts import check_counts, count_likelihood
from fastastro.fitting.designs import MOST_PIECES, Bins
from fastastro.fitting.parameters import read_model
from fastastro.fitting.result import FitResult
from fastastro.fitting.solving import solve


class Response:
    """What an instrument makes of a photon of each energy.

    Parameters
    ----------
    energies : array_like
        The bins of true energy in keV: ``m + 1`` edges, or ``m`` pairs of low and high.
    matrix : array_like or sparse array, optional
        ``(m, n)``: the chance that a photon of each bin lands in each channel. By default every
        bin is its own channel.
    channels : array_like, optional
        The channels' nominal energies, as edges or pairs. By default they are ``energies``.
    area : array_like or float
        The effective area in each bin, in cm².
    """

    def __init__(
        self, energies: Any, matrix: Any = None, *, channels: Any = None, area: Any = 1.0
    ) -> None:
        self.energies = _bins("energies", energies)
        self.channels = self.energies if channels is None else _bins("channels", channels)
        shape = len(self.energies), len(self.channels)
        self.area = _each("area", _in_unit("area", area, "cm2"), shape[0])
        if matrix is None:
            matrix = sparse.eye_array(shape[0])
        elif not sparse.issparse(matrix):
            matrix = inputs.setting("matrix", matrix)
        if matrix.shape != shape:
            raise InputError(
                f"matrix must have shape {shape}, a row for each of energies and a column for "
                f"each of channels; got {matrix.shape}"
            )
        self.matrix = sparse.csr_array(matrix, dtype=float, copy=True)
        for name, values in (("matrix", self.matrix.data), ("area", self.area)):
            if not (np.isfinite(values) & (values >= 0)).all():
                raise InputError(f"{name} holds a negative or NaN value; set such entries to zero")

    def __repr__(self) -> str:
        return f"Response({len(self.energies):,} energies, {len(self.channels):,} channels)"

    def fold(self, model: Callable[..., Any], *parameters: Any) -> np.ndarray:
        """The counts a second in each channel, from a model in photons / (cm² s keV)."""
        design = self._design(np.ones(len(self.channels), bool), np.ones(len(self.channels)))
        curve = read_model(model, parameters, None, None)
        # One evaluation can afford the most nodes that a fit would ever use.
        return replace(design, pieces=MOST_PIECES).expect(partial(curve, theta=curve.start))

    def _design(self, chosen: np.ndarray, exposure: np.ndarray) -> Bins:
        """The chosen channels, and only the energies that reach them."""
        matrix = sparse.diags_array(exposure) @ self.matrix.T @ sparse.diags_array(self.area)
        matrix = matrix.tocsr()[chosen]
        seen = matrix.sum(axis=0) > 0
        low, high = self.channels[chosen].T
        softest, hardest = self.energies[seen].T
        return Bins((low + high) / 2, high - low, softest, hardest, matrix[:, seen])


class CountSpectrum:
    """Counts in an instrument's channels. `fastastro.catalog.read_spectrum` reads one from files.

    Parameters
    ----------
    counts : array_like
        One count a channel of the ``response``. Masked channels are left out of fits.
    response : Response
    exposure : float or array_like
        In seconds, times any scaling of the area; one number, or one a channel.
    background, background_scale : array_like, optional
        Counts measured without the source, and the source's area times exposure over theirs.
    """

    def __init__(
        self,
        counts: Any,
        response: Response,
        *,
        exposure: Any = 1.0,
        background: Any = None,
        background_scale: Any = None,
    ) -> None:
        on = inputs.numbers("counts", counts)
        off = inputs.optional(inputs.numbers, "background", background)
        n = len(on.values)
        if not isinstance(response, Response) or len(response.channels) != n:
            raise InputError(f"response must be a Response with {n:,} channels; got {response!r}")
        if off is None and background_scale is not None:
            raise InputError("background_scale is no use without background; leave it out")
        scale = None
        if background_scale is not None:
            ratios = inputs.setting("background_scale", background_scale)
            scale = inputs.Column("background_scale", _each("background_scale", ratios, n))
        rows = inputs.usable_rows(on, off, scale, nan_policy="raise")
        check_counts(on, off, scale, rows, must_be_whole=True)
        self.counts, self.response = on.values.copy(), response
        self.good = rows.restore(np.ones(len(rows), bool), False)
        self.exposure = _each("exposure", _in_unit("exposure", exposure, "s"), n)
        positive("exposure", self.exposure[self.good].min(initial=1))
        self.background = None if off is None else off.values.copy()
        self.background_scale = None if scale is None else scale.values

    def __repr__(self) -> str:
        off = "no" if self.background is None else f"{self.background[self.good].sum():,.0f}"
        return (
            f"CountSpectrum({self.good.sum():,} good channels, "
            f"{self.counts[self.good].sum():,.0f} counts, {off} background counts)"
        )

    def fit(
        self,
        model: Callable[..., Any],
        start: Any,
        *,
        energy_range: Any = None,
        statistic: str | None = None,
        min_background_counts: int = MIN_BACKGROUND_COUNTS,
        bounds: Mapping[str, Any] | None = None,
        fixed: Mapping[str, Any] | Collection[str] | None = None,
        n_starts: int = 1,
        rng: Any = None,
    ) -> FitResult:
        """Fit ``model(energy, ...)``, in photons / (cm² s keV) at energies in keV.

        ``energy_range`` is ``(low, high)``, or several such pairs, and keeps the good channels
        that overlap it. The other options are those of `fastastro.fit`.
        """
        response = self.response
        chosen = self.good & (response.area @ response.matrix > 0) & self._within(energy_range)
        if not chosen.any():
            raise InputError(
                f"no good channel is left in energy_range={energy_range}; the channels span "
                f"{response.channels.min():.4g} to {response.channels.max():.4g} keV"
            )
        columns = (self.counts, self.background, self.background_scale)
        taken = [each[chosen] for each in columns if each is not None]
        design = response._design(chosen, self.exposure)
        data = count_likelihood(statistic, design, *taken, min_counts=min_background_counts)
        curve = read_model(model, start, bounds, fixed)
        if any(unit is not None for unit in curve.units):
            raise InputError("start must be plain numbers, for a model in keV, cm² and seconds")
        return solve(curve, data, n_starts, rng)

    def _within(self, energy_range: Any) -> np.ndarray:
        low, high = self.response.channels.T
        if energy_range is None:
            return np.ones(len(low), bool)
        ranges = np.atleast_2d(_in_unit("energy_range", energy_range, "keV"))
        if ranges.shape[1:] != (2,) or not (ranges[:, 0] < ranges[:, 1]).all():
            raise InputError(f"energy_range must be (low, high), or such pairs; got {energy_range}")
        # Files keep edges in single precision, so a channel that only touches may seem to overlap.
        slack = 1e-3 * (high - low)
        return ((high - slack > ranges[:, :1]) & (low + slack < ranges[:, 1:])).any(axis=0)


def _in_unit(name: str, values: Any, unit: str) -> np.ndarray:
    """Plain numbers in the usual unit, from numbers, a Quantity or a sequence of Quantities."""
    if isinstance(values, list | tuple) and any(np.ndim(v) or unit_of(v) for v in values[:1]):
        return inputs.setting(name, [_in_unit(name, each, unit).tolist() for each in values])
    if unit_of(values) is None:
        return inputs.setting(name, values)
    from astropy.units import Unit

    return inputs.setting(name, values, Unit(unit))


def _each(name: str, values: np.ndarray, n: int) -> np.ndarray:
    if values.shape not in ((), (n,)):
        raise InputError(f"{name} must be one number, or {n:,} of them; got shape {values.shape}")
    return np.full(n, values)


def _bins(name: str, edges: Any) -> np.ndarray:
    """``(n, 2)`` lows and highs."""
    given = _in_unit(name, edges, "keV")
    pairs = np.column_stack([given[:-1], given[1:]]) if given.ndim == 1 else given
    if pairs.shape[1:] != (2,) or not len(pairs) or (pairs[:, 0] > pairs[:, 1]).any():
        raise InputError(f"{name} must be rising edges, or (n, 2) pairs of low and high")
    return pairs
