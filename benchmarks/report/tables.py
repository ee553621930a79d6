"""The tables of the report and of the manual."""

from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.report.races import Race, all_races, by_workload, fastest, reference
from benchmarks.report.results import records

LEAST_KEPT = 0.8  # of an earlier ratio; ratios vary by about a tenth from run to run
OUR_LIBRARIES = ("fastastro", "numba", "llvmlite", "numpy", "scipy")


class Cell(NamedTuple):
    """A value, a remark in smaller type, and whether it is bad news."""

    text: str
    remark: str = ""
    alert: bool = False

    def markdown(self) -> str:
        text = f"**{self.text}**" if self.alert else self.text
        return f"{text} ({self.remark})" if self.remark else text


@dataclass
class Table:
    header: list[str]
    rows: list[list]

    def __post_init__(self) -> None:
        self.rows = [
            [cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in row]
            for row in self.rows
        ]

    def markdown(self) -> str:
        rows = ([cell.markdown().replace("|", "\\|") for cell in row] for row in self.rows)
        lines = (self.header, ["---"] * len(self.header), *rows)
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def duration(seconds: float) -> str:
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def factor(ratio: float) -> str:
    """To two digits, which is all that a ratio keeps from run to run."""
    rounded = float(f"{ratio:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"


def outcome(race: Race | None, named: bool = True) -> Cell:
    if race is None:
        return Cell("")
    if not race.times:
        return Cell(f"{race.peer} {race.state}" if named else race.state, alert=True)
    spread = " to ".join(map(factor, race.spread))
    verdict = "; it wins" if race.ratio < 1 and race.package != "fastastro" else ""
    text = f"{factor(race.ratio)}× {race.peer if named else ''}".strip()
    return Cell(text, spread + verdict, bool(verdict) or race.ratio < (race.target or 0))


def our_time(races: list[Race]) -> str:
    times = [min(race.times) for race in races if race.times]
    return duration(min(times)) if times else ""


def summary(run: dict) -> Table:
    rows = []
    for name, races in by_workload(run).items():
        errors = [f"{found['error']:.1g}" for found in records(run, "accuracy", workload=name)]
        peaks = [
            Cell(f"{peak / 1e6:,.0f}", f"of {bound / 1e6:,.0f}", peak > bound)
            for peak, bound in (
                (found["peak"], found["bound"]) for found in records(run, "memory", workload=name)
            )
        ]
        best = outcome(fastest(races))
        if absent := [race.peer for race in races if not race.times]:
            best = best._replace(remark=f"{best.remark}; without {', '.join(absent)}".lstrip("; "))
        row = [Cell(name, races[0].description), our_time(races), outcome(reference(races)), best]
        rows.append([*row, *(errors or [""]), *(peaks or [""])])
    header = ["Workload", "Time", "Reference", "Fastest peer", "Error", "Peak at 10×, MB"]
    return Table(header, rows)


def peers(run: dict) -> Table:
    rows = []
    for race in all_races(run):
        their_time = duration(min(race.peer_times)) if race.times else ""
        share = f"scaled from {100 * race.share:.2g}% of the job" if race.share < 1 else ""
        avx2 = [
            f"{factor(min(race.peer_times) / found['time'])}×"
            for found in records(run, "avx2", workload=race.workload)
            if race.times
        ]
        target = f"{round(race.target, 2):,g}×" if race.target else ""
        row = [race.workload, race.peer, Cell(their_time, share), outcome(race, named=False)]
        rows.append([*row, *(avx2 or [""]), target])
    return Table(["Workload", "Peer", "Its time", "Ratio", "Built for AVX2", "Target"], rows)


def settings(run: dict) -> Table:
    workloads: dict[tuple[str, str], list[str]] = {}
    for race in all_races(run):
        if race.note:
            workloads.setdefault((race.peer, race.note), []).append(race.workload)
    rows = [[peer, ", ".join(names), note] for (peer, note), names in sorted(workloads.items())]
    return Table(["Peer", "Workloads", "How it is run, and what is compared"], rows)


def errors(run: dict) -> Table:
    workloads: dict[str, list[str]] = {}
    for name in by_workload(run):
        for found in records(run, "accuracy", workload=name):
            workloads.setdefault(found["meaning"], []).append(name)
    rows = [[", ".join(names), meaning] for meaning, names in workloads.items()]
    return Table(["Workloads", "The error is"], rows)


def sizes(run: dict) -> Table:
    rows = []
    for curve in records(run, "sizes"):
        ratios = [theirs / ours for theirs, ours in zip(curve["peer_times"], curve["times"])]
        least, n = min(zip(ratios, curve["sizes"]))
        largest = Cell(duration(curve["times"][-1]), f"{curve['sizes'][-1]:,} points")
        closest = Cell(f"{factor(least)}× {curve['peer']}", f"{n:,} points", least < 1)
        rows.append([curve["workload"], duration(curve["times"][0]), largest, closest])
    return Table(["Workload", "At 10 points", "At ten times its size", "Lowest ratio"], rows)


def threads(run: dict) -> Table:
    curves = records(run, "threads")
    counts = curves[0]["threads"][1:] if curves else []
    rows = [
        [curve["workload"], duration(one), *(f"{one / time:.2f}×" for time in more)]
        for curve in curves
        for one, *more in [curve["times"]]
    ]
    return Table(["Workload", "One thread", *(f"Gain from {count}" for count in counts)], rows)


def first_calls(run: dict, **wanted: str) -> Table:
    rows = [
        [call["function"], f"{call['first']:.1f} s", f"{call['later']:.1f} s"]
        for call in records(run, "first call", **wanted)
    ]
    return Table(["Function", "First call ever", "With saved kernels"], rows)


def as_recorded(run: dict, section: str) -> Table:
    rows = records(run, section)
    return Table(list(rows[0]) if rows else [], [list(row.values()) for row in rows])


def machine(run: dict) -> Table:
    used = {*OUR_LIBRARIES, *(race.package for race in all_races(run))}
    versions = [f"{name} {version}" for name, version in run["versions"].items() if name in used]
    facts = {"Date": run["date"], **run["machine"], "Packages": ", ".join(versions)}
    return Table(["Measured", "With"], [list(fact) for fact in facts.items()])


def failures(run: dict) -> Table:
    rows = [
        [name.rpartition("::")[2], Cell(test["failure"].splitlines()[0], alert=True)]
        for name, test in run["tests"].items()
        if test["failure"]
    ]
    return Table(["Check", "Failure"], rows)


def regressions(run: dict, old: dict) -> Table:
    before = {(race.workload, race.peer): race.ratio for race in all_races(old) if race.times}
    rows = [
        [race.workload, race.peer, f"{factor(was)}×", Cell(f"{factor(race.ratio)}×", alert=True)]
        for race in all_races(run)
        if race.times
        and race.ratio < LEAST_KEPT * (was := before.get((race.workload, race.peer), 0))
    ]
    return Table(["Workload", "Peer", "Before", "Now"], rows)
