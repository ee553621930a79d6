"""Points for the tests of this topic."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import fastastro as fa


def blobs(n, dimensions, width=2.0, rng=0):
    return fa.simulate.clustered_points(
        n, dimensions, width=width, boxsize=100, cluster_size=40, rng=rng
    )


@st.composite
def awkward_points(draw, fewest=1, most=250):
    """Blobs that are rounded, to make ties and duplicates, and the sides of their box or None."""
    n, dimensions = draw(st.integers(fewest, most)), draw(st.integers(1, 4))
    step = draw(st.sampled_from([2.0**-30, 1.0, 8.0]))
    points = np.floor(blobs(n, dimensions, rng=draw(st.integers(0, 99))) / step) * step
    return points, draw(st.sampled_from([None, np.full(dimensions, 100.0)]))


def whole_sky(n, rng):
    rng = np.random.default_rng(rng)
    return rng.uniform(-180, 360, n), np.degrees(np.arcsin(rng.uniform(-1, 1, n)))


def shapley(data):
    """RA, Dec and velocity."""
    return pd.read_csv(data / "msma" / "Shapley_galaxy.csv")[["R.A.", "Dec.", "Vel"]].to_numpy().T


def ophiuchus(data):
    return pd.read_csv(data / "clustering" / "gaia_dr2_ophiuchus.csv")
