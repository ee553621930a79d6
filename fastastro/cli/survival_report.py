"""The tables of ``fastastro survival``: every method that applies to one sample with limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

import fastastro as fa
from fastastro._core.units import without_unit

_TESTS = ("logrank", "gehan", "gehan-permutation", "peto-peto", "peto-prentice")
_CORRELATIONS = ("kendall", "spearman", "cox")
_REGRESSIONS = ("normal", "buckley-james", "akritas-theil-sen", "schmitt")
_PVALUES = ("statistic", "asymptotic_pvalue", "pvalue", "pvalue_is_bound", "pvalue_method")
_QUARTILES = {"q25": 0.25, "median": 0.5, "q75": 0.75}
_PLACES = {"steps": "value", "bins": "low"}  # what tells apart the rows of one sample
_MOST_SAMPLES = 20
_MOST_STEPS = 1000


class Report:
    """Rows of plain values by section, the first of each row being its name.

    A method that the data do not allow is ``skipped``, with its reason, and stops no other.
    """

    estimate: "fa.KaplanMeierResult"

    def __init__(
        self, y: Any, limits: dict[str, Any], confidence_level: float, rng: int, workers: int | None
    ) -> None:
        self._y, self._level, self._rng = y, confidence_level, rng
        self._limits, self._shared = limits, {**limits, "workers": workers}
        self.sections: dict[str, list[dict[str, Any]]] = {}
        self.skipped: dict[str, str] = {}
        self.fit: fa.CensoredRegressionResult | None = None

    def describe(self, groups: Any, edges: list[float] | None) -> None:
        """The Kaplan-Meier estimate of each sample."""
        whole = fa.kaplan_meier(
            self._y, groups=groups, confidence_level=self._level, **self._shared
        )
        self.estimate = whole
        labels = ["all"] if whole.group is None else whole.group.tolist()
        if len(labels) > _MOST_SAMPLES:
            raise fa.InputError(
                f"groups holds {len(labels):,} labels, and a report takes {_MOST_SAMPLES}; "
                "for a row each, use the command kaplan-meier"
            )
        for label in labels:
            curve = whole if groups is None else whole.curve(label)
            if curve.status != "ok":
                self.skipped[f"sample {label}"] = curve.status
                continue
            self._summarise(label, curve)
            self._list_steps(label, curve)
            if edges is not None:
                self._count(label, curve, edges)

    def compare(self, groups: Any) -> None:
        """Whether the samples differ."""
        for method in _TESTS:
            with self._attempt(method):
                test = fa.survival_test(
                    self._y, groups, method=method, rng=self._rng, **self._shared
                )
                self._add("comparison", test=method, **_fields(test, *_PVALUES, "larger"))

    def relate(self, x: Any, x_limits: dict[str, Any], given: Any) -> None:
        """Whether y depends on x, and by what line."""
        shared = {**self._shared, "rng": self._rng}
        shared |= {f"x_{name}": flags for name, flags in x_limits.items()}
        y_limit, x_limit = (_is_limit(flags, self._y) for flags in (self._limits, x_limits))
        self._add(
            "limits",
            sample="all",
            y_only=int(np.sum(y_limit & ~x_limit)),
            x_only=int(np.sum(x_limit & ~y_limit)),
            both=int(np.sum(x_limit & y_limit)),
        )
        trials: dict[str, dict] = {method: {"method": method} for method in _CORRELATIONS}
        trials |= {} if given is None else {"partial kendall": {"given": given}}
        for name, choice in trials.items():
            with self._attempt(name):
                test = fa.censored_correlation(x, self._y, **choice, **shared)
                found = _fields(test, "coefficient", "coefficient_error", "chi_square", *_PVALUES)
                self._add("correlation", test=name, **found)
        for method in _REGRESSIONS:
            with self._attempt(method):
                fit = fa.censored_regression(
                    x, self._y, method=method, confidence_level=self._level, **shared
                )
                line = _fields(fit, "slope", "slope_error", "intercept", "intercept_error")
                self._add(
                    "regression",
                    method=method,
                    **line,
                    **_fields(fit, "intercept_is_bound", "scatter"),
                )
                self.fit = self.fit or fit

    def to_table(self) -> Any:
        """A row for every number; what is text goes in ``note``."""
        from astropy.table import Table

        cells = []
        for section, rows in self.sections.items():
            for row in rows:
                (_, name), *rest = row.items()
                if section in _PLACES:
                    name = f"{name} from {row[_PLACES[section]]:.15g}"
                for quantity, value in rest:
                    is_text = quantity == "larger" or isinstance(value, str)
                    number, note = (np.nan, value) if is_text else (float(value), None)
                    cells.append(
                        (section, str(name), quantity, number, "" if note is None else str(note))
                    )
        return Table(rows=cells, names=["section", "name", "quantity", "value", "note"])

    def _summarise(self, label: Any, curve: "fa.KaplanMeierResult") -> None:
        summary = _fields(curve, "n", "n_limits", "mean", "mean_error", "mean_is_bound")
        summary |= {name: _quantile(curve, q) for name, q in _QUARTILES.items()}
        low, high = curve.median_interval
        self._add("distribution", sample=label, **summary, median_low=low, median_high=high)
        between = {name: _quantile(curve, q, interpolate=True) for name, q in _QUARTILES.items()}
        self._add("interpolated", sample=label, **between)

    def _list_steps(self, label: Any, curve: "fa.KaplanMeierResult") -> None:
        falls = np.diff(curve.sf(), prepend=curve.sf(-np.inf)) < 0
        if falls.sum() > _MOST_STEPS:
            self.skipped[f"steps of {label}"] = (
                f"there are over {_MOST_STEPS:,}; the command kaplan-meier writes them all"
            )
            return
        steps = curve.value, curve.step_detections, curve.sf(), curve.cdf_error()
        for value, detections, sf, error in zip(*(each[falls] for each in steps)):
            self._add("steps", sample=label, value=value, detections=detections, sf=sf, error=error)

    def _count(self, label: Any, curve: "fa.KaplanMeierResult", edges: list[float]) -> None:
        binned = curve.binned(edges)
        for row in binned.to_table():
            wanted = ("low", "high", "counts", "counts_error", "is_bound")
            self._add("bins", sample=label, **{name: row[name] for name in wanted})
        in_bins = binned.counts.sum()
        outside = round(curve.n - in_bins - binned.unplaced, 6) + 0.0  # rows, clear of rounding
        self._add(
            "totals",
            sample=label,
            in_bins=in_bins,
            outside_edges=outside,
            beyond_last_limit=binned.unplaced,
        )

    def _add(self, section: str, **row: Any) -> None:
        plain = {name: without_unit(value) for name, value in row.items()}
        self.sections.setdefault(section, []).append(plain)

    @contextmanager
    def _attempt(self, method: str) -> Iterator[None]:
        try:
            yield
        except fa.InputError as error:
            self.skipped[method] = str(error).partition(";")[0]  # the rest is advice for Python


def _fields(result: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}


def _is_limit(flags: dict[str, Any], y: Any) -> np.ndarray:
    """Which of the rows in use are limits of either kind."""
    marked = sum((np.ma.filled(each, False) for each in flags.values()), np.zeros(len(y))) > 0
    return marked[~np.ma.getmaskarray(y)]


def _quantile(curve: "fa.KaplanMeierResult", q: float, interpolate: bool = False) -> float | str:
    """A quantile or, if it lies beyond the last limit, its bound as text."""
    value = float(without_unit(curve.quantile(q, interpolate=interpolate)))
    if not np.isnan(value):
        return value
    bound = curve.quantile_bound(q)
    return f"{'<' if curve.cdf(bound) >= q else '>'}{float(without_unit(bound)):.8g}"
