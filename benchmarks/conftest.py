"""End a run with the tables of docs/performance.md."""


def seconds(value):
    return f"{value:.3g} s" if value >= 1 else f"{value * 1000:.3g} ms"


def pytest_terminal_summary(terminalreporter, config):
    write = terminalreporter.write_line
    if races := [race for race in config._benchmarksession.benchmarks if race.extra_info]:
        write("\n| | fastastro | Peer | Its time | Ratio | Target |\n|---|---|---|---|---|---|")
    for race in races:
        info = race.extra_info
        ratio = f"{info['ratio']:,.{1 if info['ratio'] < 20 else 0}f}×"
        target = f"{info['target']:,g}×" if info["target"] else ""
        write(
            f"| {info['workload']} | {seconds(race.stats.min)} | {info['peer']} "
            f"| {seconds(min(info['peer_times']))} | {ratio} | {target} |"
        )

    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    if peaks := [dict(report.user_properties) for report in reports if report.user_properties]:
        write("\n| | Peak, MB | Bound, MB |\n|---|---|---|")
    for peak in peaks:
        write(f"| {peak['workload']} | {peak['peak'] / 1e6:,.0f} | {peak['bound'] / 1e6:,.0f} |")
