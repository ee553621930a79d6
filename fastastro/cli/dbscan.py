"""``fastastro dbscan``."""

from typing import Annotated, Any

import numpy as np
from typer import Context, Option

import fastastro as fa
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample, Source, named, positions
from fastastro.cli.summary import print_summary


def dbscan(
    context: Context,
    table: options.TableFile,
    eps: Annotated[float, Option(help="The reach of a neighbourhood; on the sky, in degrees.")],
    min_samples: Annotated[int, Option(help="Points in reach, itself too, that make a core.")] = 5,
    columns: options.Coordinates = None,
    ra: options.RightAscension = None,
    dec: options.Declination = None,
    weight: options.Weight = None,
    boxsize: options.BoxSize = None,
    ids: Annotated[str | None, options.column("Copy this to the output, as id.", "--id")] = None,
    where: options.Where = None,
    extension: options.Extension = None,
    workers: options.Workers = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Clusters of points, in space of any dimension or on the sky.

    The output table labels every row of the input, in order; -1 is noise, or an unused row.
    """
    files = Files(context, output, plot, overwrite, [table])
    names = options.split_names(columns)
    wanted = [*positions(names, ra, dec, boxsize), named("id", ids, "flag")]
    source = Source(table, where, extension)
    with showing_progress("Clustering"):
        sample = Sample(source.open([*wanted, named("weight", weight)]))
        shared: dict[str, Any] = {"weights": sample["weight"], "workers": workers}
        with naming_columns({"points": names, "weights": weight, **sample.names}):
            if not names:
                result = fa.sky_dbscan(sample["ra"], sample["dec"], eps, min_samples, **shared)
            else:
                box = options.one_or_more("--boxsize", boxsize)
                result = fa.dbscan(sample.points(), eps, min_samples, boxsize=box, **shared)
        leading = {"id": sample["id"]} if ids else {}
        if ids and where and output:  # the rows that were left out keep their ids too
            leading = {"id": source._replace(where=None).open(wanted).read().columns["id"]}
        files.write(result, sample.guessed, leading)

    sizes, counts = np.bincount(result.labels[result.labels >= 0]), sample.counts()
    facts = {"n_clusters": result.n_clusters, "noise": counts["n"] - sizes.sum(), **counts}
    largest_first = np.argsort(-sizes, kind="stable")
    print_summary(facts, {"label": largest_first, "size": sizes[largest_first]}, json)
