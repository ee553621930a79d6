"""A pytest plugin for SciPy's tests, which look up the array libraries that a function takes."""

import os
from pkgutil import resolve_name

from scipy._lib._array_api import xp_capabilities_table

from tests.compat.suites import SUITES


def pytest_configure():
    for place, ours in SUITES[os.environ["PEER_SUITE"]].substitutes.items():
        if (original := resolve_name(place)) in xp_capabilities_table:
            xp_capabilities_table[resolve_name(ours)] = xp_capabilities_table[original]
