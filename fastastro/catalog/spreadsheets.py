"""Keep text in a CSV file from being run as a formula, in a way that reading undoes."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

# Text that already has apostrophes before such a sign gains one too, so that nothing is ambiguous.
_FORMULA = r"('*[-=+@\t\r])"


def inert(text: Any) -> Any:
    """A string or an Arrow column, with an apostrophe before what a spreadsheet would run."""
    return _replaced(text, f"^{_FORMULA}", r"'\1")


def as_typed(text: Any) -> Any:
    """The inverse of `inert`."""
    if isinstance(text, str) and not text.startswith("'"):
        return text
    return _replaced(text, f"^'{_FORMULA}", r"\1")


def _replaced(text: Any, pattern: str, replacement: str) -> Any:
    changed = pc.replace_substring_regex(text, pattern, replacement)
    return changed.as_py() if isinstance(changed, pa.Scalar) else changed
