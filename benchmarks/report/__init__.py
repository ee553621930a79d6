"""The benchmark report: a run's results as JSON, as one HTML page and as the manual's tables."""

from pathlib import Path

from benchmarks.report import page, results


def write_report(run: dict, folder: Path, old: dict | None = None) -> Path:
    """Write ``benchmarks.json`` and ``benchmarks.html``, and return the latter's path."""
    folder.mkdir(parents=True, exist_ok=True)
    results.save(run, folder / "benchmarks.json")
    path = folder / "benchmarks.html"
    path.write_text(page.render(run, old), encoding="utf-8")
    return path
