"""Marks for the tests that hold a drop-in against the release of its peer that it follows."""

from importlib.metadata import version

import pytest
from packaging.version import Version


def _from(peer, release):
    reason = f"the drop-ins follow {peer} {release}, and {version(peer)} behaves differently"
    return pytest.mark.skipif(Version(version(peer)) < Version(release), reason=reason)


recent_astropy = _from("astropy", "8.0")
recent_scipy = _from("scipy", "1.17")
