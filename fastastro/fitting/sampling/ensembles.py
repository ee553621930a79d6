"""Independent ensembles of walkers, moved on threads."""

import time
from functools import partial

import numpy as np

from fastastro._core.parallel import report, run_chunks, thread_count
from fastastro._core.seeds import draw_seeds
from fastastro._kernels.ensemble.moves import Plan, Walkers
from fastastro.fitting.sampling.proposal import fit_mixture, no_mixture
from fastastro.fitting.sampling.targets import Target, checked

_MIXTURE_SHARE = 0.7
_SECONDS_A_BLOCK = 0.2
_SECONDS_WORTH_THREADS = 0.004


class Ensembles:
    """Walkers at ``position``, which is (ensembles, walkers, d), and how they move."""

    def __init__(
        self, target: Target, position: np.ndarray, rng: np.random.Generator, workers: int | None
    ) -> None:
        self.target, self.rng, self.workers = target, rng, thread_count(workers)
        self.position = position.copy()
        points = self.position.reshape(-1, position.shape[-1])
        self.log_p = checked(points, target.evaluate(points)).reshape(position.shape[:2]).copy()
        self.n_moves = np.zeros(position.shape[:2], np.int64)
        self.n_steps = 0
        self._plan = Plan(no_mixture(position.shape[-1]), 0.0, 1, False)
        self._seconds_a_step = _SECONDS_A_BLOCK / 2

    def run(self, n_rows: int, thin: int, stage: str, *, climbs: bool = False) -> np.ndarray:
        """Take ``n_rows * thin`` steps, and return their chain as `Walkers` holds it."""
        walkers, plan = self._walkers(n_rows), self._plan._replace(thin=thin, climbs=climbs)
        done, total = 0, n_rows * thin
        while done < total:
            # Blocks follow the clock, which is harmless: a move's random numbers do not.
            count = min(total - done, int(_SECONDS_A_BLOCK / self._seconds_a_step) + 1)
            parts = self._parts(walkers, count)
            task = partial(self._advance, plan=plan, first=2 * done, last=2 * (done + count))
            self._seconds_a_step = sum(run_chunks(task, parts, self.workers)) / count + 1e-7
            done += count
            report(stage, done, total)
        self.n_steps += total
        return walkers.chain

    def learn(self, chain: np.ndarray) -> None:
        """Between rounds of burn-in: fit the mixture to ``chain``, and free the stuck walkers."""
        n_series, n_rows = chain.shape[1:3]
        wanted = max(1500, 60 * n_series)
        rows = np.unique(
            np.linspace(n_rows - 1, n_rows // 3, wanted // self.log_p.size + 1, dtype=int)
        )
        draws = np.moveaxis(chain[:, :-1, rows], 1, -1).reshape(-1, n_series - 1)
        mixture = fit_mixture(draws, self.rng)
        self._plan = self._plan._replace(mixture=mixture, mixture_share=_MIXTURE_SHARE)
        for position, log_p, n_moves in zip(self.position, self.log_p, self.n_moves):
            # One that sits still but high may have found a narrow mode, and stays.
            is_stuck = (n_moves <= 0.1 * np.median(n_moves)) & (log_p < np.median(log_p))
            donors = self.rng.permutation(np.flatnonzero(~is_stuck))[: is_stuck.sum()]
            position[is_stuck], log_p[is_stuck] = position[donors], log_p[donors]
        self.n_moves[:] = 0

    def _walkers(self, n_rows: int) -> Walkers:
        n_ensembles, n_walkers, d = self.position.shape
        half = (n_ensembles, n_walkers // 2)
        return Walkers(
            draw_seeds(self.rng, n_ensembles),
            self.position,
            self.log_p,
            self.n_moves,
            np.zeros((*half, d)),
            np.zeros(half),
            np.zeros(half),
            np.empty((n_ensembles, d + 1, n_rows, n_walkers)),
        )

    def _parts(self, walkers: Walkers, n_steps: int) -> list[Walkers]:
        """Views of the ensembles, one for each thread that is worth starting."""
        if self.workers == 1 or n_steps * self._seconds_a_step < _SECONDS_WORTH_THREADS:
            return [walkers]
        count = min(self.workers, len(walkers.keys))
        return [Walkers(*part) for part in zip(*(np.array_split(each, count) for each in walkers))]

    def _advance(self, walkers: Walkers, plan: Plan, first: int, last: int) -> float:
        """Take the turns, and return the seconds that they took."""
        began = time.perf_counter()
        if not self.target.advance(walkers, plan, first, last):
            checked(walkers.trial, walkers.trial_log_p)
        return time.perf_counter() - began
