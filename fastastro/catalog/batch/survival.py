"""The Kaplan-Meier estimate of every group in a catalog."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastastro import survival
from fastastro._core.containers import Unpacked
from fastastro._core.errors import InputError
from fastastro._core.options import fraction
from fastastro.catalog.batch.job import Demand, Job, nulls
from fastastro.catalog.batch.memory import MEMORY
from fastastro.catalog.batch.running import Place, run
from fastastro.catalog.batch.summary import Run
from fastastro.catalog.limits import limit_codes
from fastastro.catalog.roles import Wanted
from fastastro.catalog.source import Catalog

_DIRECTIONS = ("upper", "lower")
_MOST_SPELLINGS = 100  # of a column's two codes
_A_ROW = 2e-7  # seconds


def kaplan_meier(
    path: Place,
    output: Place | None = None,
    *,
    column: str,
    group: str,
    upper_limit: str | None = None,
    lower_limit: str | None = None,
    flag: Any = None,
    confidence_level: float = 0.95,
    where: str | None = None,
    extension: str | int | None = None,
    memory: str | int = MEMORY,
    overwrite: bool = False,
    client: Any = None,
    workers: int | None = None,
    on_open: Callable[[Catalog], None] | None = None,
) -> Run:
    """`fastastro.kaplan_meier` of each group in a catalog of any size, with the same results.

    Parameters
    ----------
    column : str
        The column of detections and limits. A limit may be written with < or > before it.
    group : str
        The column of labels.
    upper_limit, lower_limit : str, optional
        The column that flags the limits.
    flag : optional
        The value in that column that means a limit; by default, true or 1.
    confidence_level : float
        The level of the median's interval.
    path, output, where, extension, memory, overwrite, client, workers, on_open
        As in `find_periods`.

    Returns
    -------
    Run
    """
    flags = {"upper_limit": upper_limit, "lower_limit": lower_limit}
    flagged = [Wanted(role, name, "flag") for role, name in flags.items() if name is not None]
    if len(flagged) > 1 or (flag is not None and not flagged):
        raise InputError("name the column of flags in one of --upper-limit and --lower-limit")
    wanted = [Wanted("group", group, "label"), Wanted("column", column, "limited"), *flagged]
    options = {"flag": flag, "confidence_level": fraction("confidence_level", confidence_level)}
    return run(
        _KaplanMeier(wanted, options),
        path,
        output,
        where=where,
        extension=extension,
        memory=memory,
        overwrite=overwrite,
        client=client,
        workers=workers,
        on_open=on_open,
    )


class _KaplanMeier(Job):
    """The whole table decides which way the limits point, and what each flag means."""

    name, stage = "kaplan_meier", "Estimating rows"

    def __init__(self, wanted: list[Wanted], options: dict[str, Any]) -> None:
        super().__init__(wanted, options)
        self.flags = wanted[2].role if wanted[2:] else None
        self.limit_flags: list[Any] = []
        self.blank_is_unknown = False

    def begin(self) -> None:
        self.directions: set[str] = set()
        self.codes: dict[Any, None] = {}
        self.codes_in_use: set[Any] = set()
        self.n_blank = 0

    def observe(self, rows: pa.Table) -> None:
        usable = rows.filter(rows["column"].is_valid()) if rows["column"].null_count else rows
        self.directions |= {d for d in _DIRECTIONS if pc.any(usable[f"column_{d}_limit"]).as_py()}
        if self.flags:
            self.codes |= dict.fromkeys(rows[self.flags].unique().drop_null().to_pylist())
            self.codes_in_use |= set(usable[self.flags].unique().to_pylist())
            self.n_blank += usable[self.flags].null_count
            if len(self.codes) > _MOST_SPELLINGS:
                self._read_codes()  # raises

    def settle(self) -> int:
        named = "upper"
        if self.flags:
            self._read_codes()
            named = self.flags.removesuffix("_limit")
            self.directions |= {named} if self.codes_in_use & set(self.limit_flags) else set()
        if len(self.directions) > 1:
            raise InputError(
                f"column {self.wanted[1].name!r} has both upper and lower limits, but the "
                "Kaplan-Meier estimator takes one direction only; leave out one kind with --where"
            )
        self.facts = {"limits": min(self.directions, default=named)}
        return self.n_blank if self.blank_is_unknown else 0

    def _read_codes(self) -> None:
        codes = sorted(self.codes)
        limits, self.blank_is_unknown = limit_codes(
            str(self.wanted[2].name), codes, self.options["flag"]
        )
        self.limit_flags = [code for code, is_limit in zip(codes, limits) if is_limit]

    def demand(self, index: np.ndarray, rows: pa.RecordBatch) -> Demand:
        return Demand(_A_ROW)

    def call(self, labels: pa.Array, index: np.ndarray, rows: pa.RecordBatch, workers: int) -> Any:
        role = f"{self.facts['limits']}_limit"
        is_limit, unknown = np.asarray(rows[f"column_{role}"]), None
        if self.flags:
            flags = rows[self.flags]
            is_limit = is_limit | np.asarray(
                pc.is_in(flags, pa.array(self.limit_flags, flags.type))
            )
            unknown = nulls(flags) if self.blank_is_unknown else None
        limits: dict[str, Any] = {role: Unpacked(is_limit, unknown)}
        return survival.kaplan_meier(
            self.column(rows, "column"),
            **limits,
            groups=index,
            confidence_level=self.options["confidence_level"],
            workers=workers,
        )
