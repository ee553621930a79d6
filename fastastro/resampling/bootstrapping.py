"""The bootstrap's standard errors and confidence intervals."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fastastro._core import inputs
from fastastro._core.distributed import check_client
from fastastro._core.errors import InputError
from fastastro._core.groups import NOT_FINITE, OK
from fastastro._core.options import fraction, one_of, whole_number
from fastastro._core.parallel import thread_count
from fastastro._core.seeds import MOST_RESAMPLES
from fastastro._core.units import unit_power, with_unit
from fastastro.resampling import built_in
from fastastro.resampling.batches import Gathered, gather, is_tuple_of_arrays
from fastastro.resampling.built_in import BuiltIn
from fastastro.resampling.engine import OUT_OF_RANGE, UNDEFINED, Answers, Job
from fastastro.resampling.functions import Custom, Function, name_of
from fastastro.resampling.intervals import METHODS
from fastastro.resampling.on_cluster import ClusterJob
from fastastro.resampling.result import BootstrapResult

_MOST_ROWS = 2**31 - 1


def bootstrap(
    data: Any,
    statistic: str | Callable = "mean",
    *,
    n_resamples: int = 9999,
    confidence_level: float = 0.95,
    method: str = "bca",
    groups: Any = None,
    q: float | None = None,
    trim: float | None = None,
    paired: bool | None = None,
    rng: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    workers: int | None = None,
    client: Any = None,
) -> BootstrapResult:
    """The standard error and confidence interval of a statistic, by resampling the rows.

    Parameters
    ----------
    data : array_like, or a tuple of them
        One value a row, or as many arrays as the statistic takes.
    statistic : str or callable
        Of one array: ``"mean"``, ``"variance"`` and ``"std"`` (both with n - 1), ``"median"``,
        ``"quantile"``, ``"mad"``, ``"nmad"``, ``"trimmed_mean"``, ``"biweight_location"`` or
        ``"biweight_scale"``. Of paired arrays: ``"weighted_mean"`` (values, weights),
        ``"pearson"``, ``"spearman"`` or ``"slope"`` (x, y). Of two independent samples:
        ``"mean_difference"`` or ``"median_difference"`` (x minus y).

        Or a function of the arrays that returns one number, and ignores the order of the rows.
        NumPy's, SciPy's and astropy's functions for the statistics above run as those do, and a
        function under ``numba.njit`` runs compiled, on threads.
    n_resamples : int
        Up to 10⁸.
    confidence_level : float
    method : {"bca", "percentile", "basic"}
        How the interval is formed. BCa corrects the percentiles for bias and skewness.
    groups : array_like, optional
        One label a row, in any order; for independent samples, also a tuple of such arrays.
        Each label is resampled on its own, and one that fails gets a ``status``.
    q : float, optional
        The quantile, between 0 and 1.
    trim : float, optional
        The share that the trimmed mean cuts from each end; 0.1 by default.
    paired : bool, optional
        A function's arrays are resampled row by row together, unless this is False.
    rng : int or numpy.random.Generator, optional
        The seed. It gives the same result for any order of the rows and any ``workers``, and
        for a group whatever other groups there are.
    nan_policy : {"raise", "omit"}
        What NaN and infinity do. Masked rows are always dropped.
    workers : int, optional
        The number of threads; by default, the cores available.
    client : dask.distributed.Client, optional
        Resample on this cluster instead, with the same result to the bit.

    Returns
    -------
    BootstrapResult

    Notes
    -----
    A resample can leave a statistic undefined, as when one row fills it and has no correlation.
    Such resamples are left out while they are fewer than one tail of the interval holds. More
    of them, or an undefined statistic of the data, is an error.

    References
    ----------
    Efron 1979, Ann. Stat. 7, 1; Efron 1987, JASA 82, 171.

    Examples
    --------
    >>> bootstrap([7.0] * 12, "mean").interval
    (7.0, 7.0)
    """
    n_resamples = whole_number("n_resamples", n_resamples, least=2, most=MOST_RESAMPLES)
    confidence_level = fraction("confidence_level", confidence_level)
    method = one_of("method", method.lower() if isinstance(method, str) else method, METHODS)
    workers = thread_count(workers)
    check_client(client)

    found = built_in.find(statistic, q, trim)
    columns = _read_columns(data, found, name_of(statistic), paired)
    units = [column.unit for column in columns]
    chosen: BuiltIn | Custom
    if found is not None:
        chosen = found
    else:
        assert callable(statistic)
        chosen = Custom(Function(statistic, units), paired is None or bool(paired))
        workers = chosen.function.threads(workers)
    samples = [columns] if chosen.paired else [[column] for column in columns]
    rows = gather(samples, groups, nan_policy, rng)

    status = _screen(rows)
    settings = (chosen, rows.batches, n_resamples, method, (1 - confidence_level) / 2, workers)
    job = Job(*settings) if client is None else ClusterJob(*settings, client)
    n: Any = sum(batch.sizes for batch in rows.batches)
    answers: Any
    if groups is None:
        answers, distribution = _run_single(job)
        n = n.item()
    else:
        answers, distribution = job.run_groups(status), None

    unit = chosen.unit(units)
    return BootstrapResult(
        group=rows.labels,
        statistic=name_of(statistic),
        estimate=with_unit(answers.estimate, unit),
        standard_error=with_unit(answers.standard_error, unit_power(unit, 1)),
        interval=(with_unit(answers.low, unit), with_unit(answers.high, unit)),
        confidence_level=confidence_level,
        method=method,
        n=n,
        n_resamples=n_resamples,
        n_undefined=answers.n_undefined,
        status=answers.status,
        distribution=None if distribution is None else with_unit(distribution, unit),
    )


def _read_columns(
    data: Any, statistic: BuiltIn | None, name: str, paired: bool | None
) -> list[inputs.Column]:
    """The arrays of ``data``, checked against what the statistic takes."""
    several = is_tuple_of_arrays(data)
    named = {f"data[{k}]": array for k, array in enumerate(data)} if several else {"data": data}
    if statistic is not None and len(named) != len(statistic.arrays):
        roles = ", ".join(statistic.arrays)
        wanted = f"the tuple ({roles})" if len(statistic.arrays) > 1 else "one array"
        raise InputError(f"data must be {wanted} for {name}; got {len(named)} array(s)")
    columns = [inputs.numbers(*item) for item in named.items()]
    if statistic is None:
        if paired is None and len({len(column.values) for column in columns}) > 1:
            raise InputError(
                "data holds arrays of different lengths; pass paired=False if they are "
                "independent samples"
            )
        return columns
    if paired is not None and columns[1:] and paired != statistic.paired:
        cure = "leave it out" if statistic.paired else "for pairs, resample x - y"
        raise InputError(f"paired={paired} does not suit {name}; {cure}")
    if not statistic.paired:
        columns[1] = columns[1].to(columns[0].unit)
    if statistic.arrays[-1] == "weights":  # a weight of zero is a row deleted
        weights = inputs.weights(columns[1].name, data[1])
        columns[1] = replace(weights, null=inputs.any_of([weights.null, weights.values == 0]))
    return columns


def _screen(rows: Gathered) -> np.ndarray:
    """The status of each group before it is resampled. Without groups, a bad one raises."""
    sizes = np.array([batch.sizes for batch in rows.batches])
    if sizes.max(initial=0) > _MOST_ROWS:
        raise InputError(f"data has more than {_MOST_ROWS:,} rows in one sample; thin it")
    too_few = sizes.min(axis=0) < 2
    if rows.labels is None and too_few[0]:
        raise InputError(f"data has {sizes.min()} usable row(s); give at least 2 to resample")
    return np.select([rows.spoiled, too_few], [NOT_FINITE, "fewer than 2 rows"], OK)


def _run_single(job: Job) -> tuple[Answers, np.ndarray]:
    """The answers, as scalars, and the distribution of the only group."""
    arrays, distribution = job.run_single()
    answers = Answers(*(array.item() for array in arrays))
    if answers.status == UNDEFINED:
        raise InputError(
            "statistic is NaN or infinite on the data; check for a constant column, for values "
            "outside its domain, or for units that take it beyond 1e±308"
        )
    if answers.status == OUT_OF_RANGE:
        raise InputError("data is too near 1e±308 to have an error in float64; use other units")
    if answers.status != OK:
        raise InputError(
            f"statistic is NaN or infinite in {answers.n_undefined:,} of {job.n_resamples:,} "
            "resamples, too many to leave out of the interval; give more distinct rows"
        )
    return answers, distribution
