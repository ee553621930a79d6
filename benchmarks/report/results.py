"""A run's results, as they are kept in JSON.

Beside the date, the machine and the versions, ``tests`` maps each test to its ``failure`` (or null)
and its ``records``, which are pairs of a section's name and the values measured.
"""

import json
import platform
import re
from datetime import date
from importlib import metadata
from pathlib import Path

from cpuinfo import get_cpu_info

from fastastro._core.parallel import thread_count

FORMAT = 1


def new(tests: dict, order: list[str]) -> dict:
    import llvmlite.binding as llvm

    from fastastro._kernels.simd import LANES

    return {
        "format": FORMAT,
        "date": date.today().isoformat(),
        "machine": {
            "CPU": f"{get_cpu_info().get('brand_raw', platform.machine())}"
            f" ({llvm.get_host_cpu_name()})",
            "Cores": thread_count(None),
            "Vectors": f"{64 * LANES} bits",
            "System": f"{platform.system()} {platform.machine()}",
            "Python": platform.python_version(),
        },
        "versions": dict(
            sorted((found.name.lower(), found.version) for found in metadata.distributions())
        ),
        "tests": {name: tests[name] for name in order if name in tests},
    }


def save(run: dict, path: Path) -> None:
    """One line a test and four digits a number, so that the file is small and its changes read."""
    short = json.loads(json.dumps(run), parse_float=lambda text: float(f"{float(text):.4g}"))
    tests = ",\n".join(
        f"{json.dumps(name)}: {json.dumps(test)}" for name, test in short.pop("tests").items()
    )
    path.write_text(f'{json.dumps(short)[:-1]}, "tests": {{\n{tests}\n}}}}\n', encoding="utf-8")


def load(path: str | Path) -> dict:
    try:
        run = json.loads(Path(path).read_bytes())
    except ValueError:
        run = None
    if not isinstance(run, dict) or run.get("format") != FORMAT or "tests" not in run:
        raise ValueError(f"{path} is not a run's results; name the benchmarks.json of a report")
    return run


def merged(runs: list[dict]) -> dict:
    """The tests of all the runs, each from the last run that has it."""
    if any(run["machine"] != runs[0]["machine"] for run in runs):
        raise ValueError("the runs are from different machines; publish those of one")
    return {
        **runs[-1],
        "tests": {name: run["tests"][name] for run in runs for name in run["tests"]},
    }


def records(run: dict, section: str, **wanted: str) -> list[dict]:
    """The values recorded in a section, or those of them that have the ``wanted`` ones."""
    return [
        values
        for test in run["tests"].values()
        for name, values in test["records"]
        if name == section and wanted.items() <= values.items()
    ]


def natural_order(name: str) -> list:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
