"""Read X-ray and gamma-ray spectra in OGIP format (memos 92-007 and CAL/GEN/92-002)."""

import re
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from astropy import units
from scipy import sparse

from fastastro._core.errors import InputError
from fastastro._core.text import one_line
from fastastro.catalog.formats.fits import opened_table
from fastastro.fitting.spectra import CountSpectrum, Response

Companion: TypeAlias = str | PathLike[str] | Literal[False] | None


class _Counts(NamedTuple):
    channels: np.ndarray
    counts: np.ma.MaskedArray  # masked where the quality is not good
    exposure: np.ndarray  # times AREASCAL
    region: np.ndarray  # BACKSCAL
    header: Any


def read_spectrum(
    path: str | PathLike[str],
    *,
    background: Companion = None,
    rmf: str | PathLike[str] | None = None,
    arf: Companion = None,
) -> CountSpectrum:
    """Read a type I PHA file, with its background, response matrix and effective area.

    Parameters
    ----------
    path : path
    background, rmf, arf : path, optional
        By default, the files that ``BACKFILE``, ``RESPFILE`` and ``ANCRFILE`` name, which are
        looked for only beside the spectrum. False does without a background or an area.

    Returns
    -------
    CountSpectrum
        Channels whose ``QUALITY`` is not 0, in either file, are left out of fits. ``GROUPING`` is
        not applied: Poisson fits need none.
    """
    path = _existing(path)
    source = _read_counts(path)
    matrix_file = _companion(path, source.header, "RESPFILE", "rmf", rmf)
    if matrix_file is None:
        raise InputError(f"{path} names no response matrix in RESPFILE; give one as rmf=")
    area_file = _companion(path, source.header, "ANCRFILE", "arf", arf)
    response = _read_response(matrix_file, area_file, source.channels, may_lack_area=arf is False)
    off_file = _companion(path, source.header, "BACKFILE", "background", background)
    if off_file is None:
        return CountSpectrum(source.counts, response, exposure=source.exposure)
    off = _read_counts(off_file)
    if not np.array_equal(off.channels, source.channels):
        raise InputError(f"{off_file} has other channels than {path}; give its own background")
    scale = source.exposure * source.region / (off.exposure * off.region)
    return CountSpectrum(
        source.counts,
        response,
        exposure=source.exposure,
        background=off.counts,
        background_scale=scale,
    )


def _existing(name: str | PathLike[str]) -> Path:
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"{one_line(name)} is not a file; check its name")
    return path


def _companion(path: Path, header: Any, card: str, argument: str, given: Companion) -> Path | None:
    """The file that the caller names, or else the header. A header gives only a name, no place."""
    if given is not None:
        return None if given is False else _existing(given)
    name = re.split(r"[/\\]", str(header.get(card) or "").strip())[-1]
    if name.lower() in ("", "none"):
        return None
    for beside in (path.parent / name, path.parent / f"{name}.gz"):
        if beside.is_file():
            return beside
    raise InputError(
        f"{path} names {one_line(name)} in {card}, which is not beside it; put it there, or give "
        f"its path as {argument}="
    )


def _table_with(column: str, tables: list, path: Path, kind: str) -> Any:
    found = [each for each in tables if column in map(str.upper, each.columns.names)]
    if len(found) != 1:
        raise InputError(
            f"{path} has {len(found)} tables with a column {column}, and {kind} has one; "
            "check that it is the right file"
        )
    return found[0]


def _column_or_card(table: Any, name: str, default: float) -> np.ndarray:
    if name in map(str.upper, table.columns.names):
        return np.array(table.data[name], float)
    return np.full(len(table.data), float(table.header.get(name, default)))


def _read_counts(path: Path) -> _Counts:
    with opened_table(path, None) as (_, tables):
        spectra = [each for each in tables if each.name == "SPECTRUM"][:1] or tables
        table = _table_with("CHANNEL", spectra, path, "a spectrum")
        header, channels = table.header, np.array(table.data["CHANNEL"], np.int64)
        if channels.ndim != 1:
            raise InputError(f"{path} holds several spectra (type II); split it into type I files")
        if str(header.get("HDUCLAS2")).upper() == "NET":
            raise InputError(f"{path} has had its background subtracted; give the total spectrum")
        seconds = float(header.get("EXPOSURE", 0))
        if not 0 < seconds < np.inf:
            raise InputError(f"{path} has no EXPOSURE above zero; set that card")
        area, region = (_column_or_card(table, name, 1) for name in ("AREASCAL", "BACKSCAL"))
        bad = (_column_or_card(table, "QUALITY", 0) != 0) | ~(area > 0) | ~(region > 0)
        counts = np.where(bad, 0, _raw_counts(table, seconds))
        # A rate in single precision gives back its counts to seven digits.
        if not (np.abs(counts - np.rint(counts)) <= 1e-5 * counts).all():
            raise InputError(f"{path} does not hold whole counts; give the unscaled spectrum")
        area[bad] = region[bad] = 1
        return _Counts(
            channels, np.ma.array(np.rint(counts), mask=bad), seconds * area, region, header
        )


def _raw_counts(table: Any, seconds: float) -> np.ndarray:
    if "COUNTS" in map(str.upper, table.columns.names):
        return np.array(table.data["COUNTS"], float)
    return np.array(table.data["RATE"], float) * seconds


def _in_unit(table: Any, name: str, unit: str) -> np.ndarray:
    """A column in the standard's unit, which is also what a missing or misspelled one means."""
    given = units.Unit(table.columns[name].unit or unit, parse_strict="silent")
    return np.array(table.data[name], float) * (given.to(unit) if given.is_equivalent(unit) else 1)


def _energies(table: Any, low: str, high: str) -> np.ndarray:
    return np.sort(np.column_stack([_in_unit(table, name, "keV") for name in (low, high)]))


def _read_response(
    path: Path, area_file: Path | None, channels: np.ndarray, may_lack_area: bool
) -> Response:
    with opened_table(path, None) as (_, tables):
        table = _table_with("MATRIX", tables, path, "a response")
        bounds = _table_with("E_MIN", tables, path, "a response")
        energies, edges = (
            _energies(table, "ENERG_LO", "ENERG_HI"),
            _energies(bounds, "E_MIN", "E_MAX"),
        )
        numbers = np.array(bounds.data["CHANNEL"], np.int64)
        place = list(map(str.upper, table.columns.names)).index("F_CHAN") + 1
        first = int(table.header.get(f"TLMIN{place}", numbers[0]))
        matrix = _unpack_matrix(table.data, first, len(numbers), path)
        kind = str(table.header.get("HDUCLAS3")).upper()
    if area_file is None and kind == "REDIST" and not may_lack_area:
        raise InputError(f"{path} holds no effective area, and ANCRFILE names none; give arf=")
    if area_file is not None and kind == "FULL":
        raise InputError(f"{path} already includes the effective area; pass arf=False")
    area = 1.0 if area_file is None else _read_area(area_file, energies, path)
    # Missions number from 0 or from 1, and not always alike in both files.
    places = np.arange(len(numbers)) if len(channels) == len(numbers) else channels - numbers[0]
    if (np.diff(channels) <= 0).any() or not np.isin(places, np.arange(len(numbers))).all():
        raise InputError(f"{path} lacks some of the spectrum's channels; give its own response")
    return Response(energies, matrix[:, places], channels=edges[places], area=area)


def _unpack_matrix(rows: Any, first: int, n_channels: int, path: Path) -> Any:
    """Each energy's row holds runs of channels: where they start, their lengths, their values."""
    columns, values, ends = [], [], [0]
    for count, starts, lengths, row in zip(
        *(rows[n] for n in ("N_GRP", "F_CHAN", "N_CHAN", "MATRIX"))
    ):
        starts, lengths = (np.ravel(each)[:count].astype(np.int64) for each in (starts, lengths))
        total, row = int(lengths.sum()), np.ravel(row)
        used = lengths > 0
        beyond = (starts[used] < first) | ((starts + lengths)[used] > first + n_channels)
        if total > len(row) or beyond.any():
            raise InputError(
                f"{path} has a row of MATRIX beyond its channels; check its TLMIN card"
            )
        before = np.cumsum(lengths) - lengths
        columns.append(np.repeat(starts - first - before, lengths) + np.arange(total))
        values.append(row[:total].astype(float))
        ends.append(ends[-1] + total)
    parts = np.concatenate(values), np.concatenate(columns), ends
    return sparse.csr_array(parts, shape=(len(rows), n_channels))


def _read_area(path: Path, energies: np.ndarray, matrix_file: Path) -> np.ndarray:
    with opened_table(path, None) as (_, tables):
        table = _table_with("SPECRESP", tables, path, "an effective area")
        own, area = _energies(table, "ENERG_LO", "ENERG_HI"), _in_unit(table, "SPECRESP", "cm2")
    if own.shape != energies.shape or (np.abs(own - energies) > 0.02 * np.diff(energies)).any():
        raise InputError(f"{path} has other energies than {matrix_file}; give a matching pair")
    return area
