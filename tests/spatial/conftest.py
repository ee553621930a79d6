import pytest


@pytest.fixture(params=["pair by pair", "tree"])
def either_path(request, monkeypatch):
    """Send a few points down their own path, and then down that of many."""
    if request.param == "tree":
        monkeypatch.setattr("fastastro._kernels.pairs.direct.MOST_POINTS", 0)
        monkeypatch.setattr("fastastro._kernels.pairs.direct_grid.MOST_POINTS", 0)
        monkeypatch.setattr("fastastro._kernels.ripley.rectangle.MOST_POINTS", 0)
        monkeypatch.setattr("fastastro.spatial.patterns.ripley_sums.LONGEST_SCAN", 0)
