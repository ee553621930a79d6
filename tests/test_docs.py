"""The manual's examples run, and its links lead somewhere."""

import ast
import inspect
import re
import shlex
from operator import attrgetter
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import fastastro as fa
from fastastro.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    """Python blocks run in one namespace, and so do the `fastastro` commands of console blocks."""
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text(encoding="utf-8"), {}
    for language, block in re.findall(r"^```(python|console)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        else:
            for command in re.findall(r"^\$ fastastro (.*)", block.replace("\\\n", ""), re.M):
                assert main(shlex.split(command)) == 0, command
    plt.close("all")
    for target in re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)(?:#[\w-]+)?\)", text):
        assert (page.parent / target).exists(), target


def test_the_map_has_every_function_and_recipe():
    text = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    functions = {name for name in fa.__all__ if inspect.isfunction(getattr(fa, name))}
    mocks = {f"simulate.{name}" for name in fa.simulate.__all__ if name.islower()}
    assert not (functions | mocks) - set(re.findall(r"`fa\.([\w.]+)", text))
    for page in (ROOT / "docs").glob("recipes-*.md"):
        titles = re.findall(r"^#{2,3} (.+)\n+(?!#)", page.read_text(encoding="utf-8"), re.M)
        assert titles
        assert [title for title in titles if f"[{title}]({page.name}#" not in text] == []


def test_the_calls_on_the_map_fit_their_functions():
    text = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    for name, arguments in re.findall(r"`fa\.([\w.]+)(\(.*?\))?", text):
        function, call = attrgetter(name)(fa), ast.parse(f"f{arguments or '()'}").body[0].value
        keywords = dict.fromkeys(keyword.arg for keyword in call.keywords)
        inspect.signature(function).bind_partial(*call.args, **keywords)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text(encoding="utf-8")))
    assert listed == {page.name for page in PAGES[1:]}
