"""Principal components of the true values, behind errors and gaps."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.inputs import NanPolicy, Rows
from fastastro._core.options import one_of, whole_number
from fastastro._core.parallel import thread_count
from fastastro._core.results import PlottableResult
from fastastro._core.units import Unit, unit_power, with_unit, without_unit
from fastastro._kernels.deconvolution import LEAST_VARIANCE, Components
from fastastro.multivariate import low_rank
from fastastro.multivariate.covariance import fit_normal
from fastastro.multivariate.deconvolution import MOST_VARIABLES, posterior
from fastastro.multivariate.low_rank import LowRank
from fastastro.multivariate.measurements import Frame, Measurements, read_measurements
from fastastro.multivariate.variables import Header, refuse_constant, refuse_few

_MOST_FOR_AUTO = 32  # variables, for the whole covariance to be fitted by default
_RESOLVED = 1e-6  # the least share of the measured variance that counts as true variance


class _Solution(NamedTuple):
    """Axes (one a row) and their variances in ``frame``, and the model in its own frame."""

    frame: Frame
    axes: np.ndarray
    variances: np.ndarray
    total: float
    model: Components | LowRank
    model_frame: Frame
    converged: bool = True

    def scores(self, data: Measurements, workers: int | None) -> np.ndarray:
        values = data.values
        if not data.is_exact:
            data = data.within(self.model_frame)
            if isinstance(self.model, LowRank):
                _refuse_correlated(data)
                values = low_rank.true_values(data, self.model)
            else:
                values = posterior(data, self.model, workers).true_values
            values = self.model_frame.centre + self.model_frame.scale * values
        return (values - self.frame.centre) @ (self.axes / self.frame.scale).T


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalComponents(PlottableResult):
    """The axes along which the true values vary most.

    Attributes
    ----------
    components : ndarray, shape (k, d)
        Orthonormal axes, one a row. The largest entry of each is positive.
    variance : ndarray or Quantity, shape (k,)
        The variance along each, without that of the errors.
    variance_fraction : ndarray, shape (k,)
        Each variance as a share of the total.
    scores : ndarray or Quantity, shape (n, k)
        Each input row's expected true place along the axes; NaN for a dropped row.
    mean, scale : ndarray or Quantity, shape (d,)
        What was subtracted from each variable, and what it was then divided by.
    names : tuple of str
        The variables.
    n : int
        The rows used.
    converged : bool
        False if the fit ran out of steps.
    """

    components: np.ndarray = field(repr=False)
    variance: Any
    variance_fraction: np.ndarray
    scores: Any = field(repr=False)
    mean: Any
    scale: Any = field(repr=False)
    names: tuple[str, ...] = field(repr=False)
    n: int
    converged: bool
    _solution: _Solution
    _header: Header
    _score_unit: Unit | None

    _drawn_by = "multivariate.draw_components"

    def transform(
        self,
        points: Any,
        *,
        errors: Any = None,
        error_covariances: Any = None,
        allow_gaps: bool = False,
        nan_policy: NanPolicy = "raise",
        workers: int | None = None,
    ) -> Any:
        """The scores of other points, given as for `pca`."""
        data, rows, _ = read_measurements(
            points, errors, error_covariances, allow_gaps, nan_policy, self._header
        )
        scores = rows.restore(self._solution.scores(data, workers), np.nan)
        return with_unit(scores, self._score_unit)

    def reconstruct(self, n_components: int | None = None) -> Any:
        """The input rows as the first components give them: smoothed, and with gaps filled."""
        k = len(self.components)
        k = k if n_components is None else whole_number("n_components", n_components, most=k)
        centre, scale = self._solution.frame
        offsets = without_unit(self.scores)[:, :k] @ self.components[:k]
        return with_unit(centre + scale * offsets, self._header.unit)

    def _columns(self) -> dict[str, Any]:
        loadings = {f"loading_{name}": each for name, each in zip(self.names, self.components.T)}
        return self._named("variance", "variance_fraction") | loadings


def pca(
    points: Any,
    n_components: int | None = None,
    *,
    errors: Any = None,
    error_covariances: Any = None,
    allow_gaps: bool = False,
    standardize: bool = False,
    method: str = "auto",
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> PrincipalComponents:
    """Find the principal components of the true values behind noisy, incomplete rows.

    The true values are fitted as one normal distribution, by maximum likelihood. Without errors and
    gaps the result is ordinary PCA.

    Parameters
    ----------
    points : array_like, shape (n, d)
        One object a row.
    n_components : int, optional
        How many components to keep; by default all. The low-rank method needs it.
    errors : array_like, shape (n, d), (d,) or (), optional
        The standard deviation of each value's error.
    error_covariances : array_like, shape (n, d, d) or (d, d), optional
        In place of ``errors``, the covariance of each row's errors. Not for the low-rank method.
    allow_gaps : bool
        Whether a masked or NaN entry, or an infinite error, is a gap in a row that is still used.
    standardize : bool
        Whether to divide each variable by its standard deviation, as unlike quantities need.
    method : {"auto", "covariance", "low-rank"}
        With errors or gaps, whether to fit the whole covariance (up to 64 variables), or only
        ``n_components`` and one variance for all the rest. The default is the first for up to 32
        variables, if there are more rows than that.
    nan_policy : {"raise", "omit"}
        Whether a row with NaN or infinity is an error, or is dropped as a masked one is.
    workers : int, optional
        The number of threads; by default, the cores that this process may use.

    Returns
    -------
    PrincipalComponents

    References
    ----------
    Bovy, Hogg & Roweis 2011, Annals of Applied Statistics 5, 1657

    Tipping & Bishop 1999, Journal of the Royal Statistical Society B 61, 611
    """
    one_of("method", method, ("auto", "covariance", "low-rank"))
    data, rows, header = read_measurements(
        points, errors, error_covariances, allow_gaps, nan_policy
    )
    (n, d), workers = data.values.shape, thread_count(workers)
    if n < 2 < rows.total and not allow_gaps:
        raise InputError("points has a gap in nearly every row; pass allow_gaps=True to use them")
    refuse_few("points", n, 2, "a variance")
    k = min(n - 1, d)
    k = k if n_components is None else whole_number("n_components", n_components, most=k)
    frame = data.frame(header)
    if standardize:
        refuse_constant("points", header, frame.scale)
    else:
        header.refuse_mixed()
    if not frame.scale.any():
        raise InputError("points is constant, and so has no components; check the columns")
    if data.is_exact:
        solution = _of_exact(data, frame, k, standardize)
    elif method == "covariance" or (method == "auto" and d <= _MOST_FOR_AUTO and d < n):
        solution = _of_covariance(data, frame, header, standardize, workers)
    else:
        solution = _of_low_rank(data, frame, k, standardize)
    if solution.total < _RESOLVED * np.sum((frame.scale / solution.frame.scale) ** 2):
        raise InputError("points varies no more than its errors allow; check the size of errors")
    return _result(solution, k, data, rows, header, standardize, workers)


def _frames(frame: Frame, n: int, standardize: bool) -> tuple[Frame, Frame, float]:
    """The result's frame, one of about unit variance, and the ratio of their scales."""
    if standardize:
        scaled = frame._replace(scale=frame.scale * np.sqrt(n / (n - 1)))
        return scaled, scaled, 1.0
    ones, typical = np.ones(len(frame.scale)), float(np.sqrt(np.mean(frame.scale**2)))
    return frame._replace(scale=ones), frame._replace(scale=typical * ones), typical


def _of_exact(data: Measurements, frame: Frame, k: int, standardize: bool) -> _Solution:
    n, d = data.values.shape
    frame, inner, ratio = _frames(frame, n, standardize)
    values = data.within(inner).values
    # The triangle has the same axes, and spares the decomposition a second array of n rows.
    _, lengths, axes = np.linalg.svd(np.linalg.qr(values, "r"), full_matrices=False)
    variances = lengths**2 / (n - 1)
    model: Components | LowRank
    if d <= _MOST_FOR_AUTO:
        covariance = (axes.T * variances) @ axes + LEAST_VARIANCE * np.eye(d)
        model = Components(np.zeros(1), np.zeros((1, d)), covariance[None])
    else:
        kept = min(k, low_rank.MOST_COMPONENTS, d - 1)
        residual = max(variances[kept:].sum() / (d - kept), LEAST_VARIANCE)
        loadings = axes[:kept].T * np.sqrt(np.maximum(variances[:kept] - residual, 0))
        model = LowRank(np.zeros(d), loadings, residual)
    return _Solution(frame, axes, variances * ratio**2, variances.sum() * ratio**2, model, inner)


def _of_covariance(
    data: Measurements, inner: Frame, header: Header, standardize: bool, workers: int
) -> _Solution:
    n, d = data.values.shape
    if d > MOST_VARIABLES:
        raise InputError(
            f"points has {d:,} columns, and method='covariance' takes {MOST_VARIABLES}; "
            "use method='low-rank'"
        )
    refuse_few("points", n, d + 1, f"a covariance of {d} variables")
    refuse_constant("points", header, inner.scale)
    data.refuse_unpaired(header)
    model, converged = fit_normal(data.within(inner), workers)
    # The factor makes small errors give what none do.
    covariance = model.covariances[0] * np.outer(inner.scale, inner.scale) * n / (n - 1)
    scale = np.sqrt(np.diag(covariance)) if standardize else np.ones(d)
    if standardize:
        _refuse_drowned(data, scale, header)
    variances, axes = np.linalg.eigh(covariance / np.outer(scale, scale))
    variances = np.maximum(variances[::-1], 0)
    frame = Frame(inner.centre + inner.scale * model.means[0], scale)
    return _Solution(frame, axes.T[::-1], variances, variances.sum(), model, inner, converged)


def _refuse_drowned(data: Measurements, scale: np.ndarray, header: Header) -> None:
    """Raise for a variance under 3σ from zero, whose chance correlations would be blown up."""
    with np.errstate(divide="ignore", over="ignore"):
        significance = np.sqrt(np.sum((scale**2 / data.variances) ** 2, axis=0) / 2)
    if significance.min() < 3:
        raise InputError(
            f"points varies hardly more than its errors in column "
            f"{header.names[significance.argmin()]!r}, which cannot be standardized; leave it out"
        )


def _of_low_rank(data: Measurements, frame: Frame, k: int, standardize: bool) -> _Solution:
    n, d = data.values.shape
    _refuse_correlated(data)
    if k > (most := min(n - 2, d - 1, low_rank.MOST_COMPONENTS)):
        raise InputError(
            f"n_components must be given, and at most {most}, for a low-rank fit of {n:,} rows and "
            f"{d:,} columns with errors or gaps; try a few"
        )
    frame, inner, ratio = _frames(frame, n, standardize)
    model, converged = low_rank.fit_low_rank(data.within(inner), k)
    axes, lengths, _ = np.linalg.svd(model.loadings, full_matrices=False)
    factor = ratio**2 * n / (n - 1)
    variances, total = lengths**2 + model.residual, lengths @ lengths + d * model.residual
    frame = frame._replace(centre=inner.centre + inner.scale * model.mean)
    return _Solution(frame, axes.T, variances * factor, total * factor, model, inner, converged)


def _refuse_correlated(data: Measurements) -> None:
    if data.is_correlated:
        raise InputError("error_covariances needs method='covariance'; pass that, or give errors")


def _result(
    solution: _Solution,
    k: int,
    data: Measurements,
    rows: Rows,
    header: Header,
    standardize: bool,
    workers: int,
) -> PrincipalComponents:
    axes, variances = solution.axes[:k], solution.variances[:k]
    # Of entries equal but for rounding, as two standardized variables have, the first decides.
    sizes = np.abs(axes)
    leading = (sizes >= (1 - 1e-9) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    solution = solution._replace(axes=axes * np.sign(axes[np.arange(k), leading])[:, None])
    step = unit_power(header.unit, 1)
    score_unit = None if standardize else step
    return PrincipalComponents(
        components=solution.axes,
        variance=with_unit(variances, unit_power(score_unit, 2)),
        variance_fraction=variances / solution.total,
        scores=with_unit(rows.restore(solution.scores(data, workers), np.nan), score_unit),
        mean=with_unit(solution.frame.centre, header.unit),
        scale=with_unit(solution.frame.scale, step if standardize else None),
        names=header.names,
        n=len(data),
        converged=solution.converged,
        _solution=solution,
        _header=header,
        _score_unit=score_unit,
    )
