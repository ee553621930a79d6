"""A pytest plugin that puts our objects in a peer's place, and records how its tests end."""

import json
import os
from pathlib import Path
from pkgutil import resolve_name

import pytest
from scipy._lib._array_api import xp_capabilities_table

from tests.compat.suites import SUITES

outcomes = {"passed": [], "failed": []}


@pytest.hookimpl(tryfirst=True)
def pytest_collection():
    substitutes = SUITES[os.environ["PEER_SUITE"]].substitutes
    ours = {place: resolve_name(name) for place, name in substitutes.items()}
    for place, replacement in ours.items():
        # SciPy's tests look up which array libraries a function takes.
        if (original := resolve_name(place)) in xp_capabilities_table:
            xp_capabilities_table[replacement] = xp_capabilities_table[original]
        module, name = place.split(":")
        pytest.MonkeyPatch().setattr(resolve_name(module), name, replacement)


def pytest_runtest_logreport(report):
    if report.failed or (report.passed and report.when == "call"):
        outcomes[report.outcome].append(report.nodeid)


def pytest_sessionfinish():
    from fastastro._kernels.jit import KERNELS

    outcomes["kernels"] = [kernel.__name__ for kernel in KERNELS if kernel.signatures]
    Path("outcomes.json").write_text(json.dumps(outcomes))
