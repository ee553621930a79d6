"""Read named columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fastastro.catalog.source import Wanted, open_catalog


class Catalog(NamedTuple):
    """Columns under the names asked for: masked where blank, null, NaN or infinite, with units."""

    numbers: dict[str, Any]
    labels: dict[str, Any]
    n_rows: int


def read_catalog(path: Path, numbers: Sequence[str], labels: Sequence[str] = ()) -> Catalog:
    """Read ``numbers`` as float64, and ``labels`` as exact integers or text."""
    wanted = [Wanted(f"n {name}", name) for name in numbers]
    wanted += [Wanted(f"l {name}", name, "label") for name in labels]
    columns, n_rows, *_ = open_catalog(path, wanted).read()
    return Catalog(
        {name: columns[f"n {name}"] for name in numbers},
        {name: columns[f"l {name}"] for name in labels},
        n_rows,
    )
