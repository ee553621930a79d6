"""The report as one HTML page, which needs no other file."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from benchmarks.report import figures, tables
from benchmarks.report.results import records


def embedded(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def hot_paths(run: dict) -> list[dict]:
    sections = ("sizes", "threads", "first call")
    names = dict.fromkeys(found["path"] for section in sections for found in records(run, section))
    paths = []
    for name in names:
        plots = {}
        if curves := records(run, "sizes", path=name):
            plots["size"] = figures.svg(figures.against_size, *curves)
        if curves := records(run, "threads", path=name):
            plots["threads"] = figures.svg(figures.against_threads, curves)
        paths.append({"name": name, "plots": plots, "start": tables.first_calls(run, path=name)})
    return paths


def render(run: dict, old: dict | None = None) -> str:
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    pages.filters["embedded"] = embedded
    headline = figures.headline_figure(run) if figures.headlines(run) else None
    return pages.get_template("page.html").render(
        run=run, old=old, tables=tables, headline=headline, paths=hot_paths(run)
    )
