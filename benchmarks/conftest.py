"""End a run by writing its report."""

from pathlib import Path

import pytest

from benchmarks.report import results, write_report
from benchmarks.report.tables import regressions, summary

OLD = pytest.StashKey[dict | None]()
LINES = pytest.StashKey[list[str]]()


def pytest_addoption(parser):
    group = parser.getgroup("fastastro")
    group.addoption("--quick", action="store_true", help="one workload of each hot path")
    group.addoption("--compare", metavar="OLD.json", help="flag ratios that fell since that run")
    group.addoption("--report", default="build/report", metavar="FOLDER", help="where it goes")


def pytest_configure(config):
    """Read the old results now, so that a wrong name costs no run."""
    try:
        config.stash[OLD] = results.load(config.option.compare) if config.option.compare else None
    except (OSError, ValueError) as error:
        raise pytest.UsageError(f"--compare: {error}") from None
    if config.option.quick:
        config.option.markexpr = "quick"


def pytest_sessionfinish(session):
    config = session.config
    outcomes = config.pluginmanager.get_plugin("terminalreporter").stats
    tests = {
        report.nodeid: {
            "failure": report.longrepr.reprcrash.message.strip() if report.failed else None,
            "records": report.user_properties,
        }
        for outcome in ("passed", "failed", "skipped", "error")
        for report in outcomes.get(outcome, [])
        if hasattr(report, "user_properties")  # not a file that failed to load
    }
    if not tests:
        return
    run, old = results.new(tests, order=[item.nodeid for item in session.items]), config.stash[OLD]
    page = write_report(run, Path(config.option.report), old)
    lines = [summary(run).markdown()]
    if old and (fallen := regressions(run, old)).rows:
        lines += ["Regressions", fallen.markdown()]
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    config.stash[LINES] = [*lines, f"The report is {page}"]


def pytest_terminal_summary(terminalreporter, config):
    for line in config.stash.get(LINES, []):
        terminalreporter.write_line(f"\n{line}")
