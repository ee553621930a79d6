"""``fastastro ripley``."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Context, Option

import fastastro as fa
from fastastro._core.options import positive
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample, Source, numbered
from fastastro.cli.summary import print_summary


def ripley(
    context: Context,
    table: options.TableFile,
    columns: Annotated[list[str], options.column("The coordinates, x,y.", "--columns", "--column")],
    max_radius: Annotated[float, Option(help="The largest radius.")],
    n_radii: Annotated[int, Option(min=1, max=10**6, help="How many even steps to it.")] = 20,
    window: Annotated[
        str | None, Option(help="The rectangle that was searched.", metavar="XMIN,XMAX,YMIN,YMAX")
    ] = None,
    polygon: Annotated[Path | None, Option(help="Or a table of a polygon's vertices.")] = None,
    polygon_columns: Annotated[
        list[str] | None, options.column("Their coordinates, if not named as --columns.")
    ] = None,
    correction: Annotated[
        str, Option(help="isotropic, translation, ohser, border or none.")
    ] = "isotropic",
    where: options.Where = None,
    extension: options.Extension = None,
    workers: options.Workers = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Ripley's K and Besag's L of points in a plane."""
    files = Files(context, output, plot, overwrite, [table, polygon])
    names = options.split_names(columns)
    if len(names) != 2:
        raise fa.InputError(f"--columns takes two names, as in x,y; got {len(names)}")
    radii = np.linspace(0, positive("--max-radius", max_radius), n_radii + 1)[1:]
    with showing_progress("Counting pairs"):
        region = _window(window, polygon, options.split_names(polygon_columns) or names)
        sample = Sample(Source(table, where, extension).open(numbered(names)))
        with naming_columns({"points": names}):
            result = fa.ripley_k(
                sample.points(), radii, window=region, correction=correction, workers=workers
            )
        files.write(result, sample.guessed)
    facts = {"correction": correction, "area": result.area, **sample.counts()}
    print_summary(facts, result.to_table().columns, json)


def _window(rectangle: str | None, polygon: Path | None, names: list[str]) -> Any:
    if rectangle is not None and polygon is None:
        return np.reshape(options.split_numbers("--window", rectangle, (4,)), (2, 2))
    if polygon is not None and rectangle is None:
        vertices = Sample(Source(polygon).open(numbered(names))).points()
        with naming_columns({}):
            return fa.Polygon(vertices)
    raise fa.InputError("give the region that was searched, as either --window or --polygon")
