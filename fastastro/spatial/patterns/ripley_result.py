"""What `ripley_k` returns."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fastastro._core.results import PlottableResult


@dataclass(frozen=True, eq=False, repr=False)
class RipleyK(PlottableResult):
    """Ripley's K function of a point pattern.

    With ``groups``, all but ``radii`` and ``correction`` gain a first axis over the labels, and the
    table has a row for each group and radius.

    Attributes
    ----------
    group : ndarray or None
        The labels, ascending.
    radii : ndarray or Quantity
        The radii, in the order given.
    k : ndarray or Quantity
        K at each radius: π r² for random points, or 4π r³ / 3 in three dimensions. NaN where the
        correction is not defined.
    l : ndarray or Quantity
        Besag's L, the radius of the disc or ball whose size is K: r for random points.
    correction : str
        The edge correction.
    n : int
        The number of points used.
    area : float or Quantity
        The area of the window, or its volume.
    status : str
        ``"ok"``, or why a group's K and L are NaN.
    """

    group: np.ndarray | None
    radii: Any
    k: Any
    l: Any  # noqa: E741
    correction: str
    n: Any
    area: Any
    status: Any

    _drawn_by = "ripley.draw_ripley_k"

    def _columns(self) -> dict[str, Any]:
        if self.group is None:
            return {"radius": self.radii, "k": self.k, "l": self.l}
        each = partial(np.repeat, repeats=len(self.radii))
        return {
            "group": each(self.group),
            "radius": np.tile(self.radii, len(self.group)),
            "k": self.k.ravel(),
            "l": self.l.ravel(),
            "n": each(self.n),
            "status": each(self.status),
        }
