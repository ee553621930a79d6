"""The report's figures, as SVG."""

import io

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from benchmarks.report.races import by_workload, fastest, reference
from benchmarks.report.tables import duration, factor

OURS, THEIRS, THIRD = "#1f5fbf", "#8a8f98", "#c2571a"
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": mpl.cycler(color=[OURS, THIRD, "#2a8a57"]),
    "font.size": 10,
    "legend.frameon": False,
    "lines.markersize": 4,
    "svg.hashsalt": "fastastro",  # the same results give the same file
}
HEADLINES = {
    "B1": "Bootstrap",
    "L1": "Lomb-Scargle",
    "P1": "Pair counts",
    "D1-3d": "DBSCAN",
    "K2": "KDE bandwidth",
    "S1": "Kaplan-Meier",
}


def svg(draw, *arguments, size=(4.2, 3.0)) -> str:
    with mpl.rc_context(STYLE):
        figure, text = Figure(size, layout="constrained"), io.StringIO()
        draw(figure.subplots(), *arguments)
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None, "Type": None})
    return text.getvalue()


def headlines(run: dict) -> dict[str, list]:
    """For each hot path that was timed, its races with the reference and the fastest peer."""
    workloads = by_workload(run)
    return {
        title: [race for race in races if race in (reference(races), fastest(races)) and race.times]
        for name, title in HEADLINES.items()
        if fastest(races := workloads.get(name, []))
    }


def ratios(ax, run: dict) -> None:
    shown = headlines(run)
    for row, races in enumerate(shown.values()):
        for place, race in enumerate(sorted(races, key=lambda race: race.ratio)):
            y = row + 0.38 * (place - (len(races) - 1) / 2)
            bar = ax.barh(y, race.ratio - 1, 0.34, left=1, color=THEIRS if place else OURS)
            ax.bar_label(bar, [f"{factor(race.ratio)}× {race.peer}"], padding=4, fontsize=9)
    ax.set(xscale="log", yticks=range(len(shown)), yticklabels=shown)
    ax.set_xlabel("Times faster than the fastest peer (blue)\nand than a slower reference (grey)")
    ax.set_xlim(min(ax.dataLim.xmin, 1), 25 * ax.dataLim.xmax)
    ax.xaxis.set_major_formatter("{x:,g}×")
    ax.xaxis.set_minor_locator(NullLocator())
    ax.invert_yaxis()


def against_size(ax, curve: dict) -> None:
    sizes, theirs = curve["sizes"], curve["peer_times"]
    ax.loglog(sizes[: len(theirs)], theirs, "o-", color=THEIRS, label=curve["peer"])
    ax.loglog(sizes, curve["times"], "o-", color=OURS, label=f"fastastro, {curve['workload']}")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    ax.set(xlabel="Points", ylabel="Time")
    ax.minorticks_off()
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderpad=0)


def against_threads(ax, curves: list[dict]) -> None:
    """Dotted lines show perfect scaling."""
    for curve in curves:
        counts, times = curve["threads"], curve["times"]
        (line,) = ax.loglog(counts, times, "o-", label=curve["workload"])
        ax.loglog(counts, [times[0] / count for count in counts], ":", color=line.get_color())
    ax.yaxis.set_major_locator(mpl.ticker.LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    ax.set(xlabel="Threads (dotted: perfect scaling)", ylabel="Time")
    ax.set_xticks(counts, map(str, counts))
    ax.minorticks_off()
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderpad=0)


def headline_figure(run: dict) -> str:
    return svg(ratios, run, size=(5.6, 3.6))
