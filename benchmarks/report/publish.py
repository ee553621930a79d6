"""Put a run's results in the manual: ``python -m benchmarks.report.publish RUN.json [LATER.json]``.

A table stands between ``<!-- table: NAME -->`` and ``<!-- end -->``.
"""

import re
import sys
from functools import partial
from pathlib import Path

from benchmarks.report import figures, results, tables

ROOT = Path(__file__).parents[2]
RESULTS, FIGURE = ROOT / "docs" / "benchmarks.json", ROOT / "docs" / "ratios.svg"
PAGE = ROOT / "docs" / "performance.md"
TABLES = {
    "machine": tables.machine,
    "summary": tables.summary,
    "peers": tables.peers,
    "settings": tables.settings,
    "errors": tables.errors,
    "sizes": tables.sizes,
    "threads": tables.threads,
    "first calls": tables.first_calls,
}


def with_tables(text: str, run: dict) -> str:
    def table(marks: re.Match) -> str:
        make = TABLES.get(marks[1]) or partial(tables.as_recorded, section=marks[1])
        return f"<!-- table: {marks[1]} -->\n\n{make(run).markdown()}\n\n<!-- end -->"

    return re.sub(r"<!-- table: (.+?) -->.*?<!-- end -->", table, text, flags=re.S)


def publish(paths: list[str]) -> None:
    results.save(results.merged([results.load(path) for path in paths]), RESULTS)
    run = results.load(RESULTS)
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), run), encoding="utf-8")
    FIGURE.write_text(figures.headline_figure(run), encoding="utf-8")


if __name__ == "__main__":
    try:
        publish(sys.argv[1:] or sys.exit(__doc__))
    except (OSError, ValueError) as error:
        sys.exit(str(error))
