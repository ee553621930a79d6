"""Build the manual into build/site: docs/, with a front page, a reference and the benchmark report.

The menu is the README's table of pages, a section to a row.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import main as sphinx

import fastastro as fa
from benchmarks.report import page, publish, results

ROOT = Path(__file__).parents[1]
SETTINGS = {
    "project": "fastastro",
    "release": fa.__version__,
    "extensions": ["myst_parser", "sphinx.ext.autodoc", "numpydoc"],
    "autodoc_default_options": {
        "members": True,
        "member-order": "bysource",
        "inherited-members": "tuple, BaseException",
    },
    "autodoc_typehints": "none",
    "default_role": "literal",
    "numpydoc_show_class_members": False,
    "numpydoc_attributes_as_param_list": True,
    "myst_heading_anchors": 3,
    "html_theme": "furo",
    "html_extra_path": ["benchmarks.html"],
    "html_show_copyright": False,
    "html_copy_source": False,
}


def menu(title: str, entries: list[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", f":caption: {title}", *entries, "```\n"])


def reference() -> dict[str, str]:
    """A page for each topic, with its functions before its classes."""
    modules = ("catalog", "simulate")
    owners = {name: getattr(fa, name) for name in modules}
    entries = [(topic, owner, name) for topic, owner in owners.items() for name in owner.__all__]
    entries += [
        (getattr(fa, name).__module__.split(".")[1].strip("_"), fa, name)
        for name in set(fa.__all__) - set(modules)
    ]
    pages: dict[str, str] = {}
    for topic, owner, name in sorted(entries, key=lambda e: (e[0], e[2][0].isupper(), e[2])):
        kind = "autoclass" if isinstance(getattr(owner, name), type) else "autofunction"
        path, title = f"api/{topic}.rst", f"{topic}\n{'=' * len(topic)}\n"
        pages[path] = f"{pages.get(path, title)}\n.. {kind}:: {owner.__name__}.{name}\n"
    return pages


def made_pages() -> dict[str, str]:
    readme, changes = (
        (ROOT / name).read_text(encoding="utf-8").replace("](docs/", "](")
        for name in ("README.md", "CHANGELOG.md")
    )
    api = reference()
    rows = re.findall(r"^\| (.+?) \| (\[.+) \|$", readme.partition("## Manual")[2], re.M)
    menus = [menu(title, re.findall(r"\]\((.+?)\)", links)) for title, links in rows]
    return {
        "index.md": "\n".join([readme, *menus, menu("API reference", list(api))]),
        "CHANGELOG.md": changes,
        "LICENSE": (ROOT / "LICENSE").read_text(encoding="utf-8"),
        "benchmarks.html": page.render(results.load(publish.RESULTS)),
        "conf.py": "\n".join(f"{name} = {value!r}" for name, value in SETTINGS.items()),
        **api,
    }


def build(folder: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(shutil.copytree(ROOT / "docs", Path(scratch, "source")))
        (source / "api").mkdir()
        for path, text in made_pages().items():
            (source / path).write_text(text, encoding="utf-8")
        with (source / "performance.md").open("a", encoding="utf-8") as performance:
            performance.write(
                '\n## The report\n\n<a href="benchmarks.html">This run\'s plots</a>.\n'
            )
        options = ["--quiet", "--fail-on-warning", "--doctree-dir", f"{scratch}/trees"]
        return sphinx([*options, str(source), str(folder)])


if __name__ == "__main__":
    sys.exit(build(ROOT / "build" / "site"))
