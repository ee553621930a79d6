"""``fastastro bootstrap``."""

from typing import Annotated, Any

from typer import Context, Option

import fastastro as fa
from fastastro.catalog.roles import check_weights
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.many import Batch, print_groups, print_run
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample, Source, named, numbered
from fastastro.cli.scheduler import connected
from fastastro.cli.summary import print_summary

_STATISTICS = """Of one column: mean, variance, std, median, quantile, mad, nmad, trimmed_mean,
biweight_location, biweight_scale. Of two: weighted_mean (values, weights), pearson, spearman,
kendall, slope (x, y), mean_difference, median_difference."""
_METHODS = "bca, percentile, basic, studentized, half-sample, bayesian, block or parametric."


def bootstrap(
    context: Context,
    table: options.TableFile,
    column: Annotated[list[str], options.column("The values, or x,y.", "--column", "--columns")],
    statistic: Annotated[str, Option(help=_STATISTICS)] = "mean",
    q: Annotated[float | None, Option("--q", help="Which quantile, from 0 to 1.")] = None,
    trim: Annotated[float | None, Option(help="The share trimmed from each end; 0.1.")] = None,
    method: Annotated[str, Option(help=_METHODS)] = "bca",
    block_length: Annotated[
        int | None, Option(help="The rows in a run, for block; by default, from their correlation.")
    ] = None,
    model: Annotated[
        str | None, Option(help="For parametric: normal, lognormal, exponential or poisson.")
    ] = None,
    n_resamples: Annotated[int, Option(help="How many resamples.")] = 9999,
    confidence_level: options.ConfidenceLevel = 0.95,
    group: options.Group = None,
    rng: Annotated[
        int | None, Option("--rng", "--seed", min=0, help="A seed, to repeat a run.")
    ] = None,
    where: options.Where = None,
    extension: options.Extension = None,
    workers: options.Workers = None,
    memory: options.Memory = None,
    scheduler: options.Scheduler = None,
    output: options.OutputOrFolder = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """A statistic with its standard error and confidence interval."""
    from fastastro.catalog.batch.resampling import refuse_perturbation  # too slow for --help

    refuse_perturbation(method)
    source, names = Source(table, where, extension), options.split_names(column)
    check_weights(statistic, names)
    batch = Batch(output, overwrite, memory, scheduler, workers)
    facts = {"statistic": statistic, "method": method.lower(), "confidence_level": confidence_level}
    settings: dict[str, Any] = {
        **facts,
        "n_resamples": n_resamples,
        "q": q,
        "trim": trim,
        "block_length": block_length,
        "model": model,
        "rng": rng,
    }
    if group is not None and plot is None:
        run = batch.run(fa.catalog.bootstrap, source, columns=names, group=group, **settings)
        print_run(run, facts, json)
        return

    batch.refuse("without --group" if group is None else "with --plot", "memory")
    files = Files(context, output, plot, overwrite, [table])
    arguments = {"data": names, **{f"data[{k}]": name for k, name in enumerate(names)}}
    with connected(scheduler) as client, showing_progress("Resampling"):
        sample = Sample(source.open([*numbered(names), named("group", group, "label")]))
        with naming_columns(arguments):
            result = fa.bootstrap(
                tuple(sample.axes()),
                **settings,
                groups=sample["group"],
                workers=workers,
                client=client,
            )
        files.write(result, sample.guessed)

    if group is None:
        found = {name: getattr(result, name) for name in ("estimate", "standard_error", "interval")}
        print_summary(facts | found | sample.counts() | {"n": result.n}, {}, json)
    else:
        print_groups(result, facts, sample.counts(), json)
