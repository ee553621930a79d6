"""The Shapley galaxies, which the R commands in these tests read as::

s <- read.csv("Shapley_galaxy.csv"); names(s) <- c("x", "y", "mag", "v", "e")
u <- s[!duplicated(s[, 1:2]), ]
"""

import numpy as np
import pytest


@pytest.fixture(scope="session")
def galaxies(data):
    """Velocities and positions: ``s``."""
    table = np.loadtxt(data / "msma" / "Shapley_galaxy.csv", delimiter=",", skiprows=1)
    return table[:, 3], table[:, :2]


@pytest.fixture(scope="session")
def distinct(galaxies):
    """The same without the 26 that repeat a position: ``u``."""
    first = np.sort(np.unique(galaxies[1], axis=0, return_index=True)[1])
    return galaxies[0][first], galaxies[1][first]


@pytest.fixture
def rng():
    return np.random.default_rng(8)
