"""Keep text in a CSV file from being run as a formula, in a way that reading undoes."""

from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fastastro.catalog.cells import is_text

# Text that already has apostrophes before such a sign gains one too, so that nothing is ambiguous.
_FORMULA = r"('*[-=+@\t\r])"


def inert(table: Any) -> Any:
    """An Arrow table with an apostrophe before each name or text that a spreadsheet would run."""
    escaped = partial(_replaced, pattern=f"^{_FORMULA}", replacement=r"'\1")
    columns = [escaped(each) if is_text(each.type) else each for each in table.columns]
    return pa.table(columns, names=list(map(escaped, table.column_names)))


def as_typed(text: Any) -> Any:
    """A string or an Arrow column as it was before `inert`."""
    if isinstance(text, str) and not text.startswith("'"):
        return text
    return _replaced(text, f"^'{_FORMULA}", r"\1")


def _replaced(text: Any, pattern: str, replacement: str) -> Any:
    changed = pc.replace_substring_regex(text, pattern, replacement)
    return changed.as_py() if isinstance(changed, pa.Scalar) else changed
