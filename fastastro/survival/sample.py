"""Detections and limits, sorted the way that the kernels take them."""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from fastastro.survival.curves import sort_parts, sorted_times
from fastastro.survival.limits import Direction, main_direction, sign_of

Limits: TypeAlias = Direction | Literal["both"]


class Sample(NamedTuple):
    """Each group's sorted parts, end to end: its detections, and then its limits.

    With limits in both directions the upper and the lower ones are a part each. With upper limits
    alone, ``times`` are the negated values.
    """

    times: np.ndarray
    cuts: np.ndarray
    limits: Limits

    @property
    def parts(self) -> int:
        """The number of parts to a group."""
        return 3 if self.limits == "both" else 2

    @property
    def sizes(self) -> np.ndarray:
        """The rows of each group."""
        return self.cuts[self.parts :: self.parts] - self.cuts[: -1 : self.parts]

    @property
    def n_limits(self) -> np.ndarray:
        """The limits of each group."""
        return self.cuts[self.parts :: self.parts] - self.cuts[1 :: self.parts]

    def only(self, group: int) -> "Sample":
        """A view of one group."""
        cuts = self.cuts[group * self.parts : (group + 1) * self.parts + 1]
        return Sample(self.times[cuts[0] : cuts[-1]], cuts - cuts[0], self.limits)

    def one_way_groups(self) -> dict[Direction, np.ndarray]:
        """Among mixed limits, the groups with one kind. Those with none count as upper."""
        detections, upper, lower = np.diff(self.cuts).reshape(-1, 3).T > 0
        return {
            "upper": np.flatnonzero(detections & ~lower),
            "lower": np.flatnonzero(detections & lower & ~upper),
        }

    def one_way(self, groups: np.ndarray, direction: Direction, workers: int | None) -> "Sample":
        """Some ascending `one_way_groups`, as a sample with limits in that direction alone."""
        part = np.arange(len(self.cuts) - 1).repeat(np.diff(self.cuts))
        rows = np.isin(part // 3, groups)
        offsets = np.append(0, self.sizes[groups].cumsum())
        return sorted_sample(self.times[rows], {direction: part[rows] % 3 > 0}, offsets, workers)

    def limit_values(self) -> dict[Direction, np.ndarray]:
        """The limits of a single group, by each direction that has any."""
        parts = np.split(self.times, self.cuts[1:-1])[1:]
        if self.limits != "both":
            return {self.limits: sign_of(self.limits) * parts[0]} if len(parts[0]) else {}
        return {name: part for name, part in zip(get_args(Direction), parts) if len(part)}

    def without_detections(self, groups: np.ndarray) -> "Sample":
        """The sample with no detection in the flagged ``groups``, which then get no curve."""
        cuts = self.cuts.copy()
        cuts[1 :: self.parts][groups] = cuts[: -1 : self.parts][groups]
        return self._replace(cuts=cuts)


def sorted_sample(
    values: np.ndarray, flags: dict[Direction, np.ndarray], offsets: np.ndarray, workers: int | None
) -> Sample:
    """Sort rows that are already in groups."""
    if len(flags) < 2 or not (flags["upper"].any() and flags["lower"].any()):
        direction = main_direction(flags)
        is_limit = flags[direction] if flags else np.zeros(len(values), bool)
        times, cuts = sorted_times(values, is_limit, sign_of(direction), offsets, workers)
        return Sample(times, cuts, direction)
    count = len(offsets) - 1
    part = np.repeat(3 * np.arange(count), np.diff(offsets)) + flags["upper"] + 2 * flags["lower"]
    times = values[np.argsort(part, kind="stable")] + 0.0
    cuts = np.append(0, np.bincount(part, minlength=3 * count).cumsum())
    sort_parts(times, cuts, workers)
    return Sample(times, cuts, "both")
