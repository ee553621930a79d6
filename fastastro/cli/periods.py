"""``fastastro periods``."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import numpy as np
from typer import Option

import fastastro as fa
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample
from fastastro.cli.summary import print_summary, status_counts

_METHODS = "lomb-scargle, or one that folds: aov, pdm, string-length or conditional-entropy."


def periods(
    table: options.TableFile,
    time: Annotated[str, options.column("The time of each point.")],
    value: Annotated[str, options.column("Its magnitude, flux or velocity.")],
    error: Annotated[str | None, options.column("The error of that value.")] = None,
    ids: Annotated[str | None, options.column("The object, if there are many.", "--id")] = None,
    band: Annotated[str | None, options.column("The filter, if there are several.")] = None,
    min_period: Annotated[float | None, Option(help="In the unit of the times.")] = None,
    max_period: Annotated[float | None, Option(help="In the unit of the times.")] = None,
    method: Annotated[str, Option(help=_METHODS)] = "lomb-scargle",
    bins: Annotated[int | None, Option(help="The bins of phase of those that fold; 10.")] = None,
    refine: Annotated[
        bool, Option(help="Choose among aliases and multiples, or take the highest peak.")
    ] = True,
    nterms: Annotated[int, Option(help="The harmonics of one light curve's periodogram.")] = 1,
    workers: options.Workers = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """The period of one light curve, or of many.

    The output table has a row for each object or, without --id, the whole periodogram.
    """
    folds = method != "lomb-scargle"
    if nterms != 1 and (folds or ids is not None):
        raise fa.InputError(
            "--nterms is for one Lomb-Scargle periodogram; leave out --id and --method"
        )
    if bins is not None and not folds:
        raise fa.InputError("--bins is for a --method that folds, such as aov")
    result: fa.Periodogram | fa.Periods | None
    files = Files(output, plot, overwrite, [table])
    with showing_progress("Searching periods"):
        sample = Sample(table, [time, value, error], group=ids, band=band)
        search = {
            "t": sample.numbers(time),
            "y": sample.numbers(value),
            "dy": sample.numbers(error),
            "bands": sample.labels(band),
            "min_period": min_period,
            "max_period": max_period,
            "workers": workers,
            **({"method": method} if folds else {}),
            **({} if bins is None else {"bins": bins}),
        }
        with naming_columns({"t": time, "y": value, "dy": error, "bands": band}):
            if ids is None:
                scan = fa.phase_periodogram if folds else partial(fa.lomb_scargle, nterms=nterms)
                # A refined period needs no periodogram, which would double the work.
                result = scan(**search) if output or plot or not refine else None
                facts, columns = _refined(search, scan) if refine else _best_peak(result), {}
            else:
                result = fa.find_periods(sample.labels(ids), **search, refine=refine)
                facts = {"objects": len(result.id), "statuses": status_counts(result.status)}
                columns = result.to_table().columns
        files.write(result)
    print_summary(facts | sample.counts(), columns, json)


def _best_peak(periodogram: Any) -> dict[str, Any]:
    return {
        "period": periodogram.best_period,
        "power": periodogram.best_power,
        "false_alarm_probability": periodogram.peaks(1).false_alarm_probability[0],
    }


def _refined(search: dict[str, Any], scan: Callable[..., object]) -> dict[str, Any]:
    """The row that this light curve would have in a survey's table."""
    found = fa.find_periods(np.zeros(len(search["t"]), int), **search)
    if found.status[0] != "ok":
        scan(**search)  # raises the cause and its cure, if it too can find no period
        raise fa.InputError(f"no band has a period to refine ({found.status[0]}); add --no-refine")
    columns = found.to_table()
    columns.remove_columns(["id", "n_points", "status"])
    return dict(columns[0])
