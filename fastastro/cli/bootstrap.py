"""``fastastro bootstrap``."""

from typing import Annotated

from typer import Option

import fastastro as fa
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample
from fastastro.cli.summary import print_summary, status_counts

_STATISTICS = """Of one column: mean, variance, std, median, quantile, mad, nmad, trimmed_mean,
biweight_location, biweight_scale. Of two: weighted_mean (values, weights), pearson, spearman,
slope (x, y), mean_difference, median_difference."""


def bootstrap(
    table: options.TableFile,
    column: Annotated[list[str], options.column("The values, or x,y.", "--column", "--columns")],
    statistic: Annotated[str, Option(help=_STATISTICS)] = "mean",
    q: Annotated[float | None, Option("--q", help="Which quantile, from 0 to 1.")] = None,
    trim: Annotated[float | None, Option(help="The share trimmed from each end; 0.1.")] = None,
    method: Annotated[str, Option(help="bca, percentile or basic.")] = "bca",
    n_resamples: Annotated[int, Option(help="How many resamples.")] = 9999,
    confidence_level: options.ConfidenceLevel = 0.95,
    group: options.Group = None,
    rng: Annotated[
        int | None, Option("--rng", "--seed", min=0, help="A seed, to repeat a run.")
    ] = None,
    workers: options.Workers = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """A statistic with its standard error and confidence interval."""
    files = Files(output, plot, overwrite, [table])
    names = options.split_names(column)
    arguments = {"data": names, **{f"data[{k}]": name for k, name in enumerate(names)}}
    with showing_progress("Resampling"):
        sample = Sample(table, names, group=group)
        with naming_columns(arguments):
            result = fa.bootstrap(
                tuple(map(sample.numbers, names)),
                statistic,
                n_resamples=n_resamples,
                confidence_level=confidence_level,
                method=method,
                groups=sample.labels(group),
                q=q,
                trim=trim,
                rng=rng,
                workers=workers,
            )
        files.write(result)

    facts = {"statistic": statistic, "method": result.method, "confidence_level": confidence_level}
    if group is None:
        errors = {"standard_error": result.standard_error, "interval": result.interval}
        found = {"estimate": result.estimate, **errors, **sample.counts(), "n": result.n}
        print_summary(facts | found, {}, json)
    else:
        tally = {"statuses": status_counts(result.status), "dropped": sample.dropped}
        print_summary(facts | tally, result.to_table().columns, json)
