"""``fastastro two-point``."""

from pathlib import Path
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

_ESTIMATORS = "landy-szalay, hamilton, davis-peebles or natural."


def two_point(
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
    estimator: Annotated[str, Option(help=_ESTIMATORS)] = "landy-szalay",
    workers: options.Workers = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """The two-point correlation function, in space or on the sky.

    It needs --randoms, except in a periodic box.
    """
    files = Files(output, plot, overwrite, [table, randoms])
    names = position_columns(options.split_names(columns), ra, dec, boxsize)
    if len(names) not in (2, 3):
        raise fa.InputError(f"--columns takes two or three names, as in x,y,z; got {len(names)}")
    edges = _edges(min_separation, max_separation, bins, linear)
    if randoms is None and (boxsize is None or random_weight):
        raise fa.InputError("give --randoms that fill the survey, or only --boxsize for a box")
    arguments = {"points": names, "ra": ra, "dec": dec, "weights": weight}
    with showing_progress("Counting pairs"):
        data = Sample(table, [*names, weight])
        random = None if randoms is None else Sample(randoms, [*names, random_weight])
        shared: dict[str, Any] = {
            "estimator": estimator,
            "weights": data.numbers(weight),
            "random_weights": random and random.numbers(random_weight),
            "workers": workers,
        }
        with naming_columns(arguments):
            if random and ra:
                sky = {"random_ra": random.numbers(ra), "random_dec": random.numbers(dec)}
                result = fa.angular_two_point(
                    data.numbers(ra), data.numbers(dec), edges, **sky, **shared
                )
            else:
                result = fa.two_point(
                    data.points(names),
                    edges,
                    randoms=random and random.points(names),
                    boxsize=options.one_or_more("--boxsize", boxsize),
                    **shared,
                )
        files.write(result)

    facts = {"estimator": estimator, **data.counts()}
    if random:
        facts |= {f"randoms_{name}": count for name, count in random.counts().items()}
    print_summary(facts, result.to_table().columns, json)


def _edges(first: float, last: float, bins: int, linear: bool) -> np.ndarray:
    if not 0 <= first < last < np.inf:
        raise fa.InputError(
            f"--min-separation ({first}) must be zero or more, and below --max-separation ({last})"
        )
    if first == 0 and not linear:
        raise fa.InputError("logarithmic bins cannot start at 0; raise it, or add --linear")
    return np.linspace(first, last, bins + 1) if linear else np.geomspace(first, last, bins + 1)
