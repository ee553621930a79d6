"""From catalogs to ξ and its resamples, in bins of any kind."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.options import one_of, whole_number
from fastastro._core.parallel import run_chunks, spans
from fastastro._kernels.pairs.job import (
    ANGLES,
    DISTANCES,
    UNMEASURED,
    WEIGHTED_SEPARATIONS,
    WEIGHTS,
)
from fastastro.spatial.correlation import random_pairs
from fastastro.spatial.correlation.resampling import Resampling, kept_share
from fastastro.spatial.correlation.survey import DATA, OTHER_RANDOMS, OTHERS, RANDOMS, Survey
from fastastro.spatial.counting import PairCounter, Pairing, PatchCounts, weight_of_all_pairs
from fastastro.spatial.samples import Edges, Sample

_MOST_SPLITS = 1000
_VALUES_A_CHUNK = 2**20
_PRODUCTS_A_CHUNK = 2**29


class _Estimator(NamedTuple):
    formula: Callable[..., np.ndarray]
    uses: tuple[str, ...]  # the counts that it takes ...
    undefined_without: tuple[str, ...]  # ... and those that a bin cannot do without

    def apply(self, fractions: dict[str, np.ndarray]) -> np.ndarray:
        defined = np.all([fractions[each] > 0 for each in self.undefined_without], axis=0)
        xi = np.full_like(fractions["dd"], np.nan)
        xi[defined] = self.formula(*(fractions[each][defined] for each in self.uses))
        return xi


_ALL = ("dd", "dr", "rd", "rr")
_ESTIMATORS = {
    "landy-szalay": _Estimator(lambda dd, dr, rd, rr: (dd - (dr + rd)) / rr + 1, _ALL, ("rr",)),
    "hamilton": _Estimator(lambda dd, dr, rd, rr: dd / dr * rr / rd - 1, _ALL, _ALL[1:]),
    "davis-peebles": _Estimator(lambda dd, rd: dd / rd - 1, ("dd", "rd"), ("rd",)),
    "natural": _Estimator(lambda dd, rr: dd / rr - 1, ("dd", "rr"), ("rr",)),
}


class Method(NamedTuple):
    """The options that all correlation functions share."""

    estimator: str
    mean_separation: bool
    random_splits: int
    random_pairs: Any
    resampling: Resampling

    def checked(self) -> "Method":
        """The options, if they are valid."""
        one_of("estimator", self.estimator, _ESTIMATORS)
        self.resampling.check()
        n_splits = whole_number("random_splits", self.random_splits, most=_MOST_SPLITS)
        return self._replace(random_splits=n_splits)


class _Term(NamedTuple):
    """One count, as the fraction of all pairs that each pair of patches has in each bin."""

    patches: np.ndarray
    fractions: np.ndarray


def correlate(survey: Survey, bins: Edges, counter: PairCounter, method: Method) -> dict[str, Any]:
    """The fields that the results share."""
    estimator, starts = _ESTIMATORS[method.estimator], survey[DATA].patch_starts
    draws = None if starts is None else method.resampling.draw(len(starts) - 1, counter.n_bins)
    samples = _samples(survey, counter, method)
    measure = (ANGLES if bins.angular else DISTANCES) if method.mean_separation else UNMEASURED
    terms, dd, remembered = _count(samples, counter._replace(measure=measure), method)

    fractions = {name: term.fractions.sum(axis=0) for name, term in terms.items()}
    if RANDOMS not in survey:
        uniform = random_pairs.uniform_fractions(bins.distances, counter)
        fractions |= {name: uniform.copy() for name in _ALL[1:]}
    fields = {name: fractions.get(name, np.full(counter.n_bins, np.nan)) for name in _ALL}
    fields["xi"] = estimator.apply(fractions)
    fields["mean_separation"] = bins.show(_mean_separation(dd, measure))
    resamples = np.empty((0, counter.n_bins))
    if draws is not None:
        resamples = _resample(terms, samples, draws, method, counter.workers)
    shape = (len(bins.distances) - 1, -1) if counter.plane else (-1,)
    fields = {name: values.reshape(shape) for name, values in fields.items()}
    return fields | {
        "resamples": resamples.reshape(len(resamples), *fields["xi"].shape),
        "resampling": None if draws is None else method.resampling.method,
        "estimator": method.estimator,
        "random_pairs": remembered,
    }


def _samples(
    survey: Survey, counter: PairCounter, method: Method
) -> dict[str, tuple[Sample, Sample | None]]:
    """The two samples of each count that has to be made, or the one that it is within."""
    data, others, randoms = survey[DATA], survey.get(OTHERS), survey.get(RANDOMS)
    uses, other_randoms = _ESTIMATORS[method.estimator].uses, survey.get(OTHER_RANDOMS)
    if (randoms is None or "rr" not in uses) and (
        method.random_pairs is not None or method.random_splits > 1
    ):
        raise InputError(
            "random_pairs and random_splits are for RR counts, which need randoms and an "
            "estimator other than 'davis-peebles'; leave them out"
        )
    if randoms is None:
        _check_box(counter.sides, other_randoms)
        return {"dd": (data, others)}
    if others is None:
        dr = data, randoms
        every = {"dd": (data, None), "dr": dr, "rd": dr, "rr": (randoms, None)}
        return {
            name: every[name] for name in _ALL if name in uses or (name == "dr" and "rd" in uses)
        }
    if other_randoms is None and "rr" in uses:
        raise InputError(
            f"{others.name} has no randoms of its own; give them, or the same randoms again if "
            "both catalogs share a selection, or use estimator='davis-peebles'"
        )
    # The same randoms twice need only half of their pairs counted.
    rr = randoms, None if other_randoms and _same(randoms, other_randoms) else other_randoms
    every = {"dd": (data, others), "dr": (data, other_randoms), "rd": (randoms, others), "rr": rr}
    return {name: every[name] for name in uses}


def _check_box(sides: np.ndarray | None, other_randoms: Sample | None) -> None:
    if other_randoms:
        raise InputError(f"{other_randoms.name} is given without randoms; give both, or neither")
    if sides is None:
        raise InputError(
            "randoms and boxsize are both missing; give randoms that fill the survey's volume, "
            "or the boxsize of a periodic box"
        )
    if sides.max() == np.inf:
        raise InputError("boxsize leaves an axis open; give randoms that fill the volume")


def _same(one: Sample, other: Sample) -> bool:
    return np.array_equal(one.points, other.points) and np.array_equal(
        np.asarray(one.weights), np.asarray(other.weights)
    )


def _count(
    samples: dict[str, tuple[Sample, Sample | None]], counter: PairCounter, method: Method
) -> tuple[dict[str, _Term], PatchCounts, dict[str, np.ndarray]]:
    """Each term, the sums of the data's pairs, and the result's ``random_pairs``."""
    plans = {"dd": [Pairing("DD pairs", *samples["dd"], counter.measure)]}
    for name in ("dr", "rd"):
        if name in samples and not (name == "rd" and samples["rd"] is samples.get("dr")):
            plans[name] = [Pairing(f"{name.upper()} pairs", *samples[name])]
    terms, description = {}, {}
    if "rr" in samples:
        randoms = [each for each in samples["rr"] if each]
        description = random_pairs.describe(counter, randoms, method.random_splits)
        if method.random_pairs is None:
            plans["rr"] = random_pairs.in_splits(*samples["rr"], method.random_splits)
        else:
            terms["rr"] = _Term(*random_pairs.recall(method.random_pairs, description))
    found = counter.pairs_of_each([each for plan in plans.values() for each in plan])
    waiting = iter(found)
    for name, plan in plans.items():
        parts = [next(waiting) for _ in plan]
        total = sum(weight_of_all_pairs(each.first, each.second) for each in plan)
        if name == "rr" and len(randoms) == 2:
            correction, weight = random_pairs.without_shared(counter, *randoms)
            parts, total = [*parts, correction], total - weight
        terms[name] = _pooled(parts, total)
    if "rd" in samples and "rd" not in terms:
        terms["rd"] = terms["dr"]
    return terms, found[0], description and random_pairs.record(terms["rr"], description)


def _pooled(parts: list[PatchCounts], total: float) -> _Term:
    """The sum of some counts, over the ``total`` weight of their pairs at any separation."""
    if len(parts) == 1:
        return _Term(parts[0].patches, parts[0].sums[:, WEIGHTS] / total)
    # A count may name two patches in either order, which resamples do not tell apart.
    every = np.sort(np.concatenate([each.patches for each in parts]), axis=1)
    patches, rows = np.unique(every, axis=0, return_inverse=True)
    counts, weighted = np.zeros((2, len(patches), parts[0].counts.shape[1]))
    np.add.at(counts, rows, np.concatenate([each.counts for each in parts]))
    np.add.at(weighted, rows, np.concatenate([each.sums[:, WEIGHTS] for each in parts]))
    weighted[counts == 0] = 0  # or taking out shared randoms would leave a rounding error
    return _Term(patches, weighted / total)


def _mean_separation(dd: PatchCounts, measure: int) -> np.ndarray:
    weights, separations = (
        dd.sums[:, each].sum(axis=0) for each in (WEIGHTS, WEIGHTED_SEPARATIONS)
    )
    known = (weights > 0) & (measure != UNMEASURED)
    return np.divide(separations, weights, np.full(len(weights), np.nan), where=known)


def _resample(
    terms: dict[str, _Term],
    samples: dict[str, tuple[Sample, Sample | None]],
    draws: np.ndarray,
    method: Method,
    workers: int | None,
) -> np.ndarray:
    distinct = {id(each): each for pair in samples.values() for each in pair if each}
    shares = {key: kept_share(sample, draws) for key, sample in distinct.items()}
    estimator = _ESTIMATORS[method.estimator]

    def resample(span: tuple[int, int]) -> np.ndarray:
        rows, fractions = slice(*span), {}
        for name in estimator.uses:
            (first, second), term = samples[name], terms[name]
            kept = shares[id(first)][rows] * shares[id(second or first)][rows]
            weights = method.resampling.pair_weights(draws[rows], term.patches)
            fractions[name] = weights @ term.fractions / kept[:, np.newaxis]
        return estimator.apply(fractions)

    n_pairs, n_bins = np.max([term.fractions.shape for term in terms.values()], axis=0).tolist()
    size = min(_VALUES_A_CHUNK // max(n_pairs, n_bins), _PRODUCTS_A_CHUNK // (n_pairs * n_bins + 1))
    return np.concatenate(run_chunks(resample, spans(len(draws), max(size, 1)), workers))
