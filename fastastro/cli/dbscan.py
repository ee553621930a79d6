"""``fastastro dbscan``."""

from typing import Annotated, Any

import numpy as np
from typer import Option

import fastastro as fa
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample, position_columns
from fastastro.cli.summary import print_summary


def dbscan(
    table: options.TableFile,
    eps: Annotated[float, Option(help="The reach of a neighbourhood; on the sky, in degrees.")],
    min_samples: Annotated[int, Option(help="Points in reach, itself too, that make a core.")] = 5,
    columns: options.Coordinates = None,
    ra: options.RightAscension = None,
    dec: options.Declination = None,
    weight: options.Weight = None,
    boxsize: options.BoxSize = None,
    ids: Annotated[str | None, options.column("Copy this to the output, as id.", "--id")] = None,
    workers: options.Workers = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Clusters of points, in space of any dimension or on the sky.

    The output table labels every row of the input, in order; -1 is noise, or a dropped row.
    """
    files = Files(output, plot, overwrite, [table])
    names = position_columns(options.split_names(columns), ra, dec, boxsize)
    with showing_progress("Clustering"):
        sample = Sample(table, [*names, weight], labels=[ids])
        shared: dict[str, Any] = {"weights": sample.numbers(weight), "workers": workers}
        with naming_columns({"points": names, "ra": ra, "dec": dec, "weights": weight}):
            if ra:
                sky = sample.numbers(ra), sample.numbers(dec)
                result = fa.sky_dbscan(*sky, eps, min_samples, **shared)
            else:
                box = options.one_or_more("--boxsize", boxsize)
                result = fa.dbscan(sample.points(names), eps, min_samples, boxsize=box, **shared)
        files.write(result, {"id": sample.labels(ids)} if ids else {})

    sizes, counts = np.bincount(result.labels[result.labels >= 0]), sample.counts()
    facts = {"n_clusters": result.n_clusters, "noise": counts["n"] - sizes.sum(), **counts}
    largest_first = np.argsort(-sizes, kind="stable")
    print_summary(facts, {"label": largest_first, "size": sizes[largest_first]}, json)
