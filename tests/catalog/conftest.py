import re
from importlib.util import find_spec

import pytest


@pytest.fixture(autouse=True)
def hdf5_needs_h5py(request):
    """Its wheels for a new Python come later than Numba's."""
    if re.search(r"hdf5|\.h5", request.node.name) and not find_spec("h5py"):
        pytest.skip("h5py is not installed")
