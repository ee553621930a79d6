"""Read columns of a delimited text table with DuckDB.

Cells are read as text and converted here. Guessed types would turn the id 007 into 7, and a column
with one typing slip into text. Users' names never enter the SQL: columns go by position.
"""

import glob
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb

from fastastro._core.errors import InputError
from fastastro.catalog.header import Header, find_header
from fastastro.catalog.names import column_index

_MISSING = "('', 'na', 'n/a', '#n/a', 'null', 'none', '-', '--', '---', '...')"
# A number that might as well have a thousands separator as a decimal comma.
_LIKE_THOUSANDS = r"[+-]?[1-9]\d{0,2},\d{3}"


def read_delimited(path: Path, numbers: Sequence[str], labels: Sequence[str]) -> tuple[list, list]:
    """Arrow columns for ``numbers`` and for ``labels``."""
    header = find_header(path, [*numbers, *labels])
    cell = {name: f"c{column_index(name, header.names, path)}" for name in (*numbers, *labels)}

    def read(database: Any) -> tuple[list, list]:
        _load_cells(database, path, header, {"c0", *cell.values()})
        _refuse_totals(database, path)
        commas = _has_decimal_commas(database, path, header, [cell[name] for name in numbers])
        return (
            [_numbers(database, path, name, cell[name], commas) for name in numbers],
            [_labels(database, cell[name]) for name in labels],
        )

    # A thread that runs a query may not hear Ctrl-C, so this one only waits.
    with duckdb.connect(config={"temp_directory": ""}) as database, ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(read, database).result()
        finally:
            database.interrupt()


def _load_cells(database: Any, path: Path, header: Header, wanted: set[str]) -> None:
    """Fill the table ``cells``, without the empty rows and the comments."""
    every = [f"c{index}" for index in range(len(header.names))]
    trimmed = ", ".join(f"nullif(trim({cell}, ' \t\xa0'), '') AS {cell}" for cell in wanted)
    query = f"""
        CREATE TABLE cells AS SELECT {trimmed} FROM read_csv(
            $path, skip = $skip, delim = $separator, columns = $columns, quote = '"', escape = '"',
            header = false, auto_detect = false, hive_partitioning = false, store_rejects = true
        ) AS line
        WHERE trim(concat({", ".join(f"line.{cell}" for cell in every)})) != ''
            AND NOT coalesce(starts_with(line.c0, '#') AND line.c0 != '#N/A', false)
    """
    arguments = {
        "path": glob.escape(str(path.resolve())),
        "skip": header.line,
        "separator": header.separator,
        "columns": dict.fromkeys(every, "VARCHAR"),
    }
    try:
        database.execute(query, arguments)
    except (duckdb.InvalidInputException, duckdb.IOException) as error:
        raise InputError(
            f"{path} is damaged, or mixes Windows and Unix line endings; save it again"
        ) from error
    rejected = database.sql(
        r"""SELECT line, lower(error_type::VARCHAR), csv_line FROM reject_errors
        WHERE NOT regexp_matches(csv_line, '^\s*(#|[\s,;|]*$)') ORDER BY line LIMIT 1"""
    ).fetchall()
    if rejected:
        [(line, cause, text)] = rejected
        raise InputError(
            f"line {line} of {path} does not fit the {len(every)} columns named on line "
            f"{header.line} ({cause}): {text.strip()[:60]!r}; mend it, or start it with #"
        )


def _refuse_totals(database: Any, path: Path) -> None:
    """A spreadsheet's closing row of sums or means would count as one more object."""
    closing = database.sql(
        """SELECT c0 FROM (SELECT c0 FROM cells ORDER BY rowid DESC LIMIT 1)
        WHERE regexp_full_match(lower(c0), '((grand )?totals?|sum|mean|average):?')"""
    ).fetchall()
    if closing:
        raise InputError(f"the last row of {path} is {closing[0][0]!r}, not data; start it with #")


def _has_decimal_commas(database: Any, path: Path, header: Header, cells: list[str]) -> bool:
    """Whether commas in numbers are decimal marks. Raises where that is open to doubt."""
    any_comma = " OR ".join(f"contains({cell}, ',')" for cell in cells)
    if not database.sql(f"SELECT 1 FROM cells WHERE {any_comma} LIMIT 1").fetchall():
        return False
    [(with_comma, with_point, proof)] = database.sql(
        rf"""SELECT
            min(cell) FILTER (regexp_full_match(cell, '[+-]?\d*,\d+([eE].*)?')),
            min(cell) FILTER (regexp_matches(cell, '\.\d')),
            bool_or(contains(cell, ',') AND NOT regexp_full_match(cell, '{_LIKE_THOUSANDS}'))
        FROM (SELECT unnest([{", ".join(cells)}]) AS cell FROM cells)"""
    ).fetchall()
    if with_comma is None:
        return False
    if with_point is None and (proof or header.separator == ";"):
        return True
    raise InputError(
        f"{path} holds {with_comma!r}, whose comma may mark decimals or thousands; "
        "save its numbers with decimal points and no thousands separators"
    )


def _numbers(database: Any, path: Path, name: str, cell: str, decimal_commas: bool) -> Any:
    text = f"translate({cell}, '−,', '-.')" if decimal_commas else f"replace({cell}, '−', '-')"
    number = f"try_cast({text} AS DOUBLE)"
    wrong = database.sql(
        f"""SELECT rowid + 1, {cell} FROM cells
        WHERE {number} IS NULL AND lower({cell}) NOT IN {_MISSING} ORDER BY rowid LIMIT 1"""
    ).fetchall()
    if wrong:
        [(row, found)] = wrong
        cure = (
            "mend it or leave it blank" + (row == 1) * "; if the row holds units, start it with #"
        )
        raise InputError(
            f"column {name!r} of {path} holds {found[:40]!r} in row {row} below the header, "
            f"which is not a number; {cure}"
        )
    return _column(database, number)


def _labels(database: Any, cell: str) -> Any:
    """Integers if every cell is one, spelled plainly, so that they sort as numbers; else text."""
    survives = f"try_cast({cell} AS BIGINT)::VARCHAR IS NOT DISTINCT FROM {cell}"
    [(integers,)] = database.sql(f"SELECT bool_and({survives}) FROM cells").fetchall()
    return _column(database, f"{cell}::BIGINT" if integers else cell)


def _column(database: Any, expression: str) -> Any:
    return database.sql(f"SELECT {expression} FROM cells").to_arrow_table()[0]
