"""One reader for each kind of table. Each is imported only when a file of its kind is met."""

import gzip
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from fastastro._core.errors import InputError
from fastastro.catalog.formats.layout import Layout

_ENDINGS = {
    "parquet": ".parquet .parq .pq .pqt",
    "fits": ".fits .fit .fts .ftz .evt",
    "hdf5": ".hdf5 .h5 .hdf .he5",
    "ecsv": ".ecsv",
    "votable": ".vot .votable .xml",
    "ipac": ".ipac",
    "cds": ".mrt .cds",
    "delimited": ".csv .tsv .psv",
    "any": ".txt .dat .tbl .tab .asc .lc",
}
_BY_ENDING = {ending: kind for kind, endings in _ENDINGS.items() for ending in endings.split()}
_SIGNATURES = {
    "fits": re.compile(rb"\ASIMPLE  ="),
    "ecsv": re.compile(rb"\A# %ECSV"),
    "votable": re.compile(rb"\A\s*<(\?xml|VOTABLE)"),
    "cds": re.compile(rb"\nByte-by-byte Description", re.IGNORECASE),
    "ipac": re.compile(rb"\A(\\.*\n|[ \r]*\n)*+(\|.*\n){1,4}+ "),
}
_SIGNATURE_BYTES = 1 << 18

# Their headers can be read without their rows, and give types and lengths.
BINARY = ("parquet", "fits", "hdf5")


def ending(path: Path) -> str:
    """The ending that names the format, which is the one before any ``.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def kind_by_ending(path: Path) -> str | None:
    """The format that the name promises; "any" if it leaves that open, None if it is no table's."""
    return _BY_ENDING.get(ending(path))


def kind_of(path: Path) -> str:
    """The file's format, by its ending or, where that is open, by the format's signature."""
    kind = kind_by_ending(path)
    if kind is None:
        raise InputError(
            f"{path} is not a known kind of table; give a .parquet, .csv, .tsv, .fits, .ecsv, "
            ".vot, .tbl, .mrt, .dat or .hdf5"
        )
    if kind != "any":
        return kind
    if describing_readme(path):
        return "cds"
    with opened(path, "rb") as file:
        start = file.read(_SIGNATURE_BYTES)
    return next((kind for kind, mark in _SIGNATURES.items() if mark.search(start)), "delimited")


def describing_readme(path: Path) -> Path | None:
    """The CDS ReadMe beside ``path``, if it gives the byte-by-byte description of that file."""
    readme = path.with_name("ReadMe")
    if not readme.is_file():
        return None
    text = readme.read_text("ascii", "replace")
    described = " ".join(re.findall("(?i)Byte-by-byte Description of file:(.*)", text))
    table = Path(path.name.removesuffix(".gz"))
    return readme if any(map(table.match, described.replace(",", " ").split())) else None


def layout_of(path: Path, hints: Collection[str], extension: str | int | None) -> Layout:
    """The file's columns. ``hints`` are names that the header of a text table may hold."""
    kind = kind_of(path)
    if extension is not None and kind not in ("fits", "hdf5", "votable"):
        raise InputError(f"{path} holds only one table; leave out --extension")
    if kind == "delimited":
        return import_module(f"{__name__}.delimited").layout(path, hints)
    if kind in BINARY:
        return import_module(f"{__name__}.{kind}").layout(path, extension)
    return import_module(f"{__name__}.described").layout(path, kind, extension)


@contextmanager
def opened(path: Path, mode: str) -> Iterator[Any]:
    """The file, unzipped, as bytes (``"rb"``) or as text with any line endings (``"rt"``)."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, mode, encoding=None if "b" in mode else "utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is not a readable gzip file: {error}") from None
