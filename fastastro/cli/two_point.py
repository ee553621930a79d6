"""``fastastro two-point``."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Context, Option

import fastastro as fa
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample, Source, named, positions
from fastastro.cli.scheduler import connected
from fastastro.cli.summary import print_summary

_ESTIMATORS = "landy-szalay, hamilton, davis-peebles or natural."
_RANDOM_WHERE = "Which randoms to use, or none for all; by default, those that --where keeps."


def two_point(
    context: Context,
    table: options.TableFile,
    min_separation: Annotated[float, Option(help="The first edge; on the sky, in degrees.")],
    max_separation: Annotated[float, Option(help="The last edge.")],
    bins: Annotated[int, Option(min=1, max=10_000, help="How many bins.")] = 20,
    linear: Annotated[bool, Option("--linear", help="Even bins, not logarithmic.")] = False,
    columns: options.Coordinates = None,
    ra: options.RightAscension = None,
    dec: options.Declination = None,
    randoms: Annotated[Path | None, Option(help="Random points, in the same columns.")] = None,
    boxsize: options.BoxSize = None,
    weight: options.Weight = None,
    random_weight: Annotated[str | None, options.column("Each random point's weight.")] = None,
    random_where: Annotated[str | None, Option(help=_RANDOM_WHERE, metavar="CONDITION")] = None,
    random_extension: options.Extension = None,
    estimator: Annotated[str, Option(help=_ESTIMATORS)] = "landy-szalay",
    where: options.Where = None,
    extension: options.Extension = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """The two-point correlation function, in space or on the sky.

    It needs --randoms, except in a periodic box.
    """
    files = Files(context, output, plot, overwrite, [table, randoms])
    names = options.split_names(columns)
    wanted = positions(names, ra, dec, boxsize)
    if len(wanted) not in (2, 3):
        raise fa.InputError(f"--columns takes two or three names, as in x,y,z; got {len(names)}")
    edges = _edges(min_separation, max_separation, bins, linear)
    if randoms is None and (boxsize is None or random_weight or random_where):
        raise fa.InputError("give --randoms that fill the survey, or only --boxsize for a box")
    with connected(scheduler) as client, showing_progress("Counting pairs"):
        data = Sample(Source(table, where, extension).open([*wanted, named("weight", weight)]))
        random = randoms and _randoms(
            Source(randoms, where, random_extension),
            random_where,
            [*wanted, named("weight", random_weight)],
        )
        shared: dict[str, Any] = {
            "estimator": estimator,
            "weights": data["weight"],
            "random_weights": random and random["weight"],
            "workers": workers,
            "client": client,
        }
        with naming_columns({"points": names, "weights": weight, **data.names}):
            if random and not names:
                sky = {"random_ra": random["ra"], "random_dec": random["dec"]}
                result = fa.angular_two_point(data["ra"], data["dec"], edges, **sky, **shared)
            else:
                result = fa.two_point(
                    data.points(),
                    edges,
                    randoms=random and random.points(),
                    boxsize=options.one_or_more("--boxsize", boxsize),
                    **shared,
                )
        files.write(result, data.guessed)

    facts = {"estimator": estimator, **data.counts()}
    if random:
        facts |= {f"randoms_{name}": count for name, count in random.counts().items()}
    print_summary(facts, result.to_table().columns, json)


def _randoms(source: Source, own_where: str | None, wanted: list) -> Sample:
    """The randoms must fill the same region as the data, so the data's cut applies to them too."""
    if own_where is not None:
        source = source._replace(where=None if own_where.lower() == "none" else own_where)
    elif source.where is not None:
        source._replace(where=None).open(wanted)  # so that any error below is the condition's
        try:
            source.open(wanted)
        except fa.InputError as error:
            raise fa.InputError(
                "--where cannot cut the randoms as it does the data; give --random-where a "
                f"condition, or none if the cut leaves the survey's region as it is ({error})"
            ) from None
    return Sample(source.open(wanted))


def _edges(first: float, last: float, bins: int, linear: bool) -> np.ndarray:
    if not 0 <= first < last < np.inf:
        raise fa.InputError(
            f"--min-separation ({first}) must be zero or more, and below --max-separation ({last})"
        )
    if first == 0 and not linear:
        raise fa.InputError("logarithmic bins cannot start at 0; raise it, or add --linear")
    return np.linspace(first, last, bins + 1) if linear else np.geomspace(first, last, bins + 1)
