"""``fastastro demo``: each hot path on a mock catalog whose truth is known."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from typer import Context, Option

import fastastro as fa
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.progress import showing_progress
from fastastro.cli.summary import print_columns, print_summary

_OWN_FIGURE = Path("fastastro-demo.png")


class Finding(NamedTuple):
    """What one method recovered, and the result to draw with the label of its x axis."""

    method: str
    quantity: str
    put_in: float
    recovered: float
    result: Any
    x_label: str | None = None


def demo(
    context: Context,
    plot: Annotated[Path | None, Option(help=f"The figure; {_OWN_FIGURE} by default.")] = None,
    rng: Annotated[int, Option("--rng", "--seed", min=0, help="The survey's seed.")] = 0,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Run all six methods on a simulated survey.

    It prints what was put in beside what was recovered, and draws one figure.
    """
    if plot is None and find_spec("matplotlib"):
        plot, overwrite = _OWN_FIGURE, True
    files = Files(context, None, plot, overwrite)
    findings: list[Finding] = []
    for step, stream in zip(_STEPS, np.random.default_rng(rng).spawn(len(_STEPS))):
        with showing_progress(f"{len(findings) + 1} of {len(_STEPS)} (a first run compiles)"):
            findings.append(step(stream))
    files.write_figure((14, 8), lambda figure: _draw(findings, figure))

    columns = dict(zip(Finding._fields[:4], zip(*findings)))
    if json:
        print_summary({"figure": plot and str(plot)}, columns, json)
    else:
        print_columns(columns, "<", digits=5)
        print(f"\nThe figure is in {plot}" if plot else "\nFor a figure: pip install matplotlib")


def _draw(findings: list[Finding], figure: Any) -> None:
    for finding, ax in zip(findings, figure.subplots(2, 3).flat):
        finding.result.plot(ax)
        outcome = f"{finding.put_in:.5g} put in, {finding.recovered:.5g} recovered"
        ax.set_title(f"{finding.method}: {finding.quantity}\n{outcome}", fontsize=11)
        ax.set_xlabel(finding.x_label or ax.get_xlabel())


def _variable_star(rng: np.random.Generator) -> Finding:
    star = fa.simulate.light_curves(1, epochs=(200, 200), periods=(0.4, 0.8), rng=rng)
    result = fa.lomb_scargle(star.t, star.y, star.dy, min_period=0.2)
    quantity = "period of a variable star, d"
    return Finding("Lomb-Scargle", quantity, star.period[0], result.best_period, result)


def _galaxy_clustering(rng: np.random.Generator) -> Finding:
    n, side, width, share, richness = 200_000, 1000.0, 3.0, 0.6, 100
    galaxies = fa.simulate.clustered_points(
        n, width=width, boxsize=side, clustered_fraction=share, cluster_size=richness, rng=rng
    )
    result = fa.two_point(galaxies, np.geomspace(0.5, 16, 16), boxsize=side)
    # Two members of one cluster are apart by a Gaussian with twice the cluster's variance.
    r = np.linspace(result.edges[9], result.edges[10], 100)
    offsets = np.exp(-(r**2) / (4 * width**2)) / (4 * np.pi * width**2) ** 1.5
    xi = share * richness * side**3 / n * np.average(offsets, weights=r**2)
    quantity = f"galaxy ξ at {r[0]:.0f} to {r[-1]:.0f} Mpc"
    return Finding("Pair counts", quantity, xi, result.xi[9], result, "separation [Mpc]")


def _star_clusters(rng: np.random.Generator) -> Finding:
    centers = np.mgrid[112:129:5.0, -5:6:5.0].reshape(2, -1).T + rng.uniform(-1.5, 1.5, (12, 2))
    members = rng.normal(np.repeat(centers, 150, axis=0), 0.2)
    ra, dec = np.vstack([members, rng.uniform((109, -8), (130, 8), (4000, 2))]).T
    result = fa.sky_dbscan(ra, dec, eps=0.25, min_samples=20)
    return Finding("DBSCAN", "star clusters", len(centers), result.n_clusters, result)


def _globular_colors(rng: np.random.Generator) -> Finding:
    blue, red = 0.95, 1.35
    colors = np.concatenate([rng.normal(blue, 0.07, 3000), rng.normal(red, 0.11, 2000)])
    result = fa.kde(colors)
    grid = np.linspace(0.5, 2, 1501)
    peak = grid[result.pdf(grid).argmax()]
    return Finding("KDE", "blue peak of globular clusters", blue, peak, result, "g − z")


def _faint_sources(rng: np.random.Generator) -> Finding:
    median = 42.0
    luminosity, limit = rng.normal(median, 0.8, 600), rng.normal(41.7, 0.6, 600)
    result = fa.kaplan_meier(np.maximum(luminosity, limit), upper_limit=luminosity < limit)
    quantity = f"median log L, {result.n_limits / result.n:.0%} upper limits"
    return Finding("Kaplan-Meier", quantity, median, result.median, result, "log L")


def _velocity_dispersion(rng: np.random.Generator) -> Finding:
    dispersion = 900.0
    result = fa.bootstrap(rng.normal(14_000, dispersion, 2000), "biweight_scale", rng=rng)
    quantity = "velocity dispersion, km/s"
    return Finding("Bootstrap", quantity, dispersion, result.estimate, result, quantity)


_STEPS: tuple[Callable[[np.random.Generator], Finding], ...] = (
    _variable_star,
    _galaxy_clustering,
    _star_clusters,
    _globular_colors,
    _faint_sources,
    _velocity_dispersion,
)
