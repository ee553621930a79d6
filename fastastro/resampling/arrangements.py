"""A statistic over the ways to rearrange rows: all of them, or random ones."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.crossed import Places, shuffled_sums
from fastastro._kernels.rows import numbered_partitions, shuffle
from fastastro._kernels.simd.memory import aligned_zeros
from fastastro._kernels.simd.padded import WIDTH

OfOrders: TypeAlias = Callable[[np.ndarray], np.ndarray]

STAGE = "Permuting"
CHEAP = 50_000  # a built-in statistic counts so many arrangements: eight pairs, or 3 × 4 rows
_ROWS_A_CHUNK = 1 << 17
_SWAPS_A_CHUNK = 320_000  # about a millisecond


def ways_to_deal(sizes: np.ndarray, most: int) -> np.ndarray | None:
    """The ways to fill each part in turn with that many rows; None if over ``most`` in all."""
    ways, left = [], int(sizes.sum())
    for size in map(int, sizes):
        if min(size, left - size) > most.bit_length():  # there are at least 2**that
            return None
        ways.append(math.comb(left, size))
        left -= size
        if math.prod(ways) > most:
            return None
    return np.array(ways)


def over_every_order(
    statistic: OfOrders, sizes: np.ndarray, ways: np.ndarray, workers: int
) -> np.ndarray:
    """The statistic of each way to deal the rows out to parts of these sizes."""
    n = int(sizes.sum())

    def task(span: tuple[int, int]) -> np.ndarray:
        orders = np.empty((span[1] - span[0], n), np.int64)
        numbered_partitions(np.arange(*span), sizes, ways, orders)
        return statistic(orders)

    chunks = spans(int(ways.prod()), _ROWS_A_CHUNK // n + 1)
    return np.concatenate(run_chunks(task, chunks, workers, STAGE))


def over_random_orders(
    statistic: OfOrders, n: int, key: np.uint64, count: int, workers: int
) -> np.ndarray:
    """The statistic of so many independent shuffles."""

    def task(span: tuple[int, int]) -> np.ndarray:
        orders = np.empty((span[1] - span[0], 1, n), np.int64)
        shuffle(key, span[0], orders)
        return statistic(orders[:, 0])

    return np.concatenate(run_chunks(task, spans(count, _ROWS_A_CHUNK // n + 1), workers, STAGE))


class Dealing(NamedTuple):
    """A statistic of the sums that `shuffled_sums` makes, shaped (3, arrangements, runs).

    The first of the ``values`` are at the first places in the data as given.
    """

    values: np.ndarray
    places: Places
    statistic: Callable[[np.ndarray], np.ndarray]

    def of_orders(self, orders: np.ndarray) -> np.ndarray:
        """The statistic with the values in each of these orders."""
        return self._of_values(self.values[orders[:, : len(self.places.weights)]])

    def crossed(self, key: np.uint64, count: int, workers: int) -> np.ndarray:
        """The statistic of so many random arrangements: eight orders, crossed with many shuffles.

        Any two cells of that grid are independent, so a p-value scatters just as it would over
        separate shuffles. The data take the place of a cell chosen at random, which is left out.
        Their rank among the cells is then uniform under the hypothesis, and the test exact.
        """
        rng, n = np.random.default_rng(key), len(self.values)
        own_cell = int(rng.integers(count + 1))
        own_shuffle, own_lane = divmod(own_cell, WIDTH)
        table = aligned_zeros((n, WIDTH))
        for lane in range(WIDTH):
            table[:, lane] = self.values if lane == own_lane else rng.permutation(self.values)
        n_places, n_runs = len(self.places.weights), len(self.places.offsets) - 1

        def task(span: tuple[int, int]) -> np.ndarray:
            sums = np.empty((span[1] - span[0], n_runs, 3, WIDTH))
            shuffled_sums(table, self.places, key, span[0], np.arange(n), sums)
            return self.statistic(sums.transpose(2, 0, 3, 1).reshape(3, -1, n_runs))

        a_chunk = max(_SWAPS_A_CHUNK, n) // (n_places + WIDTH * n_runs) + 1
        cells = np.concatenate(run_chunks(task, spans(count // WIDTH + 1, a_chunk), workers, STAGE))
        lanes = spans(WIDTH, _ROWS_A_CHUNK // n_places + 1)
        unshuffled = [self._of_values(table[:n_places, a:b].T.copy()) for a, b in lanes]
        cells.reshape(-1, WIDTH)[own_shuffle] = np.concatenate(unshuffled)
        return np.delete(cells[: count + 1], own_cell)

    def _of_values(self, values: np.ndarray) -> np.ndarray:
        weights, offsets = self.places
        products = values * weights
        terms = (products, products**2, products * (values**2 + weights**2))
        return self.statistic(np.array([np.add.reduceat(x, offsets[:-1], axis=1) for x in terms]))
