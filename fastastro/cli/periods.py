"""``fastastro periods``."""

from typing import Annotated

from typer import Option

import fastastro as fa
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample
from fastastro.cli.summary import print_summary, status_counts


def periods(
    table: options.TableFile,
    time: Annotated[str, options.column("The time of each point.")],
    value: Annotated[str, options.column("Its magnitude, flux or velocity.")],
    error: Annotated[str | None, options.column("The error of that value.")] = None,
    ids: Annotated[str | None, options.column("The object, if there are many.", "--id")] = None,
    min_period: Annotated[float | None, Option(help="In the unit of the times.")] = None,
    max_period: Annotated[float | None, Option(help="In the unit of the times.")] = None,
    workers: options.Workers = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """The best Lomb-Scargle period of one light curve, or of many.

    The output table has a row for each object or, without --id, the whole periodogram.
    """
    files = Files(output, plot, overwrite, [table])
    search: dict = {"min_period": min_period, "max_period": max_period, "workers": workers}
    with showing_progress("Searching periods"):
        sample = Sample(table, [time, value, error], group=ids)
        curve = sample.numbers(time), sample.numbers(value), sample.numbers(error)
        with naming_columns({"t": time, "y": value, "dy": error}):
            result = (
                fa.lomb_scargle(*curve, **search)
                if ids is None
                else fa.find_periods(sample.labels(ids), *curve, **search)
            )
        files.write(result)

    if isinstance(result, fa.Periodogram):
        best = {"period": result.best_period, "power": result.best_power}
        chance = {"false_alarm_probability": result.false_alarm_probability()}
        print_summary(best | chance | sample.counts(), {}, json)
    else:
        tally = {"objects": len(result.id), "statuses": status_counts(result.status)}
        print_summary(tally | sample.counts(), result.to_table().columns, json)
