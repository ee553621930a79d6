"""Independent ensembles of walkers, moved on threads."""

import time
from functools import partial

import numpy as np

from fastastro._core.parallel import report, run_chunks, thread_count
from fastastro._core.seeds import draw_seeds
from fastastro._kernels.ensemble.moves import Plan, Walkers
from fastastro.fitting.sampling.proposal import fit_mixture, no_mixture
from fastastro.fitting.sampling.targets import Target, checked, refuse_runaways

_USUAL_SHARE, _TRUSTED_SHARE = 0.5, 0.85  # of the moves that draw from the mixture
_MOST_DRAWS = 40_000  # to fit the mixture to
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
        self.n_steps = self.n_burn_in = 0
        self._plan = Plan(no_mixture(position.shape[-1]), 0.0, 1, False)
        self._seconds_a_step = _SECONDS_A_BLOCK / 2

    @property
    def acceptance(self) -> float:
        """The fraction of moves taken since the burn-in."""
        return float(self.n_moves.mean()) / (self.n_steps - self.n_burn_in)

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
            refuse_runaways(self.position)
            done += count
            report(stage, done, total)
        self.n_steps += total
        return walkers.chain

    def learn(self, chain: np.ndarray, is_settled: bool) -> None:
        """Between rounds of burn-in: fit the mixture to ``chain``, and free the stuck walkers."""
        # Local moves are taken about a third of the time. If more were, the mixture did well.
        share = _TRUSTED_SHARE if is_settled and self.acceptance > 0.35 else _USUAL_SHARE
        mixture = fit_mixture(self._lessons(chain, is_settled), self.rng)
        self._plan = self._plan._replace(mixture=mixture, mixture_share=share)
        self._free_stuck_walkers()
        self.n_moves[:], self.n_burn_in = 0, self.n_steps

    def _lessons(self, chain: np.ndarray, is_settled: bool) -> np.ndarray:
        """Draws to fit. Each costs about as much as a move, so longer rounds can afford more."""
        n_series, n_rows = chain.shape[1:3]
        wanted = max(2000, 200 * n_series, (self.n_steps - self.n_burn_in) * self.log_p.size // 40)
        wanted = min(wanted * (2 if is_settled else 1), _MOST_DRAWS) // self.log_p.size + 1
        rows = np.unique(np.linspace(n_rows - 1, n_rows // 4, wanted, dtype=int))
        draws = np.moveaxis(chain[:, :, rows], 1, -1).reshape(-1, n_series)
        return draws[draws[:, -1] >= np.median(draws[:, -1]) - self._hopeless_depth, :-1]

    def _free_stuck_walkers(self) -> None:
        """Put each beside another of its ensemble. One that sits high may be in a narrow mode."""
        depth = np.median(self.log_p, axis=1, keepdims=True) - self.log_p
        is_idle = self.n_moves <= 0.1 * np.median(self.n_moves)
        stuck = depth > np.where(is_idle, 0, self._hopeless_depth)
        for position, log_p, is_stuck in zip(self.position, self.log_p, stuck):
            donors = self.rng.permutation(np.flatnonzero(~is_stuck))[: is_stuck.sum()]
            position[is_stuck], log_p[is_stuck] = position[donors], log_p[donors]

    @property
    def _hopeless_depth(self) -> float:
        """A fall in log p that only a mode millions of times wider on each axis could make up."""
        return 30 + 15 * self.position.shape[-1]

    def _walkers(self, n_rows: int) -> Walkers:
        n_ensembles, n_walkers, d = self.position.shape
        half = (n_ensembles, n_walkers // 2)
        return Walkers(
            draw_seeds(self.rng, n_ensembles),
            self.position,
            self.log_p,
            np.full_like(self.log_p, np.nan),
            self.n_moves,
            np.zeros((*half, d)),
            np.zeros(half),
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
