"""Per-object work over catalogs larger than memory.

A run sorts the rows by label, on disk if need be (`intake`, `spill`), cuts the labels into ranges
(`partitions`), and gives each range to the in-memory function (`job`, `workers`). The results
follow one another in order of label, into a file or a resumable `folder`.
"""

from fastastro.catalog.batch.periods import find_periods
from fastastro.catalog.batch.resampling import bootstrap
from fastastro.catalog.batch.summary import Run
from fastastro.catalog.batch.survival import kaplan_meier

__all__ = ["Run", "bootstrap", "find_periods", "kaplan_meier"]
