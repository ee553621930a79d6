"""End a run with the tables of docs/performance.md."""

from itertools import groupby


def seconds(value):
    return (
        f"{value:,.0f} s"
        if value >= 100
        else f"{value:.3g} s"
        if value >= 1
        else f"{value * 1000:.3g} ms"
    )


def speed_row(race):
    info = race.extra_info
    ratio = info["ratio"]
    return {
        "": info["workload"],
        "fastastro": seconds(race.stats.min),
        "Peer": info["peer"],
        "Its time": seconds(min(info["peer_times"])),
        "Ratio": f"{ratio:,.{(ratio < 1) + (ratio < 20)}f}×",
        "Target": f"{info['target']:,g}×" if info["target"] else "",
    }


def pytest_terminal_summary(terminalreporter, config):
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    rows = [speed_row(race) for race in config._benchmarksession.benchmarks if race.extra_info]
    rows += [row for report in reports for _, row in report.user_properties]
    for header, table in groupby(sorted(rows, key=list), key=list):
        terminalreporter.write_line("")
        for cells in (header, ["---"] * len(header), *(row.values() for row in table)):
            terminalreporter.write_line(f"| {' | '.join(cells)} |")
