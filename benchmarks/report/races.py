"""What the timed rounds of a workload say."""

from dataclasses import dataclass

from benchmarks.report.results import natural_order, records

# The reference is SciPy, or the first of these that does the job where SciPy does not.
REFERENCES = ("scipy", "scikit-learn", "statsmodels", "astropy", "fastastro")


@dataclass(frozen=True)
class Race:
    """Our call against one peer. Unless its ``state`` is "timed" it has no times."""

    workload: str
    description: str
    peer: str
    target: float | None
    share: float
    note: str
    state: str
    times: tuple[float, ...] = ()
    peer_times: tuple[float, ...] = ()

    @property
    def ratio(self) -> float:
        return min(self.peer_times) / min(self.times)

    @property
    def spread(self) -> tuple[float, float]:
        """The lowest and highest ratio within one round, between which ``ratio`` lies."""
        ratios = [theirs / ours for theirs, ours in zip(self.peer_times, self.times)]
        return min(ratios), max(ratios)

    @property
    def package(self) -> str:
        return self.peer.partition(" ")[0].lower()


def all_races(run: dict) -> list[Race]:
    races = [Race(**values) for values in records(run, "speed")]
    return sorted(races, key=lambda race: natural_order(race.workload))


def by_workload(run: dict) -> dict[str, list[Race]]:
    workloads: dict[str, list[Race]] = {}
    for race in all_races(run):
        workloads.setdefault(race.workload, []).append(race)
    return workloads


def reference(races: list[Race]) -> Race | None:
    return next((race for name in REFERENCES for race in races if race.package == name), None)


def fastest(races: list[Race]) -> Race | None:
    """Of the other tools: a race between two calls of ours does not count."""
    timed = [race for race in races if race.times and race.package != "fastastro"]
    return min(timed, key=lambda race: race.ratio, default=None)
