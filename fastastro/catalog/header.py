"""Find the header of a delimited text table.

The names that are wanted are known, so nothing needs guessing: the header is the first line that
holds them all, and whatever separates them there is the file's separator.
"""

import csv
import gzip
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fastastro._core.errors import InputError
from fastastro.catalog.names import column_index, plain

_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE = 1000


class Header(NamedTuple):
    """The column names, what separates them, and their line's number, counted from 1."""

    names: list[str]
    separator: str
    line: int


def find_header(path: Path, wanted: Sequence[str]) -> Header:
    """The header that names all of ``wanted``, below any title, comments or empty lines."""
    lines = _first_lines(path)
    wanted_names = set(map(plain, wanted))
    headers = [
        Header(_split(line, separator), separator, number)
        for number, line in enumerate(lines, 1)
        for separator in _SEPARATORS
        if line.strip()
    ]
    if not headers:
        raise InputError(f"{path} is empty")

    def merit(header: Header) -> tuple[int, bool, int]:
        """Most of the names; then not a comment; then most words, unlike a title or a data row."""
        found = len(wanted_names.intersection(map(plain, header.names)))
        words = sum(name[:1].isalpha() for name in header.names)
        return found, not lines[header.line - 1].startswith("#"), words

    best = max(headers, key=merit)
    spaced = any(wanted_names <= set(map(plain, line.lstrip("#").split())) for line in lines)
    if spaced and len(best.names) == 1 and wanted_names != {plain(best.names[0])}:
        raise InputError(f"{path} has spaces between its columns; save it with commas or tabs")
    for name in wanted:
        column_index(name, best.names, path)
    for number, line in enumerate(lines[: best.line], 1):
        # The reader skips rows, not lines: an open quotation would make it skip data as well.
        if "\n" in "".join(_split(line + "\n", best.separator)):
            raise InputError(f"line {number} of {path} leaves a quotation mark open; remove it")
    return best


def _first_lines(path: Path) -> list[str]:
    opened = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opened(path, "rt", encoding="utf-8-sig") as file:
            return [line.rstrip("\n") for line in islice(file, _MOST_LINES_ABOVE)]
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (EOFError, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is not a readable gzip file: {error}") from None


def _split(line: str, separator: str) -> list[str]:
    # NumPy's savetxt puts "# " before the names.
    line = line.removeprefix("#")[: csv.field_size_limit()]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
