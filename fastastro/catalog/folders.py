"""The files that a path stands for, and the columns that their paths hold."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from fastastro._core.errors import InputError
from fastastro.catalog.formats import ending, kind_by_ending

UNFINISHED = "_UNFINISHED"
_NOT_DATA = re.compile(r"(?i)[._]|~\$|(readme|licen[cs]e|notes?|md5sums?|manifest)(\.|$)")
_PART = re.compile(r"(?i)(part|data|chunk)[-._]?\d.*|npix=.*|[0-9a-f]{32}-\d+")


def list_files(path: Path, exclude: Path | None = None) -> list[Path]:
    """The tables that a file, a folder or a glob names, sorted, but for those at ``exclude``."""
    if path.is_file():
        return [path]
    left_out = exclude.resolve() if exclude else None
    if path.is_dir():
        return _in_folder(path, left_out)
    if path.exists() or not glob.has_magic(str(path)):
        raise InputError(f"{path} is {'not a file' if path.exists() else 'missing'}; name a table")
    files: set[Path] = set()
    for each in map(Path, glob.glob(str(path.expanduser()), recursive=True)):  # noqa: PTH207
        hidden = any(_is_hidden(part) for part in each.parts if part not in path.parts)
        if not (hidden or _NOT_DATA.match(each.name) or _is_within(each, left_out)):
            files.update(
                _below(each, left_out) if each.is_dir() else filter(kind_by_ending, [each])
            )
    if not files:
        raise InputError(f"no table matches {path}; check the pattern")
    for folder in {file.parent for file in files}:
        _refuse_unfinished(folder)
    once = {(file.parent.resolve(), file.name): file for file in sorted(files, reverse=True)}
    return _one_catalog(sorted(once.values()), path)


def _is_hidden(folder: str) -> bool:
    return folder[0] in "._" and "=" not in folder


def _is_within(path: Path, place: Path | None) -> bool:
    return place is not None and path.resolve().is_relative_to(place)


def _in_folder(folder: Path, left_out: Path | None) -> list[Path]:
    files = _one_catalog(sorted(_below(folder, left_out)), folder)
    if not files:
        raise InputError(f"{folder} holds no file of a known kind of table; check the folder")
    examples = {kind_by_ending(file): file for file in files}
    if len(examples) > 1:  # they may well be the same rows twice
        one, other, *_ = examples.values()
        raise InputError(
            f"{folder} holds several kinds of table, such as {one.name} and {other.name}; "
            f"choose with a pattern in quotes, as in '{one.parent / '*'}{one.suffix}'"
        )
    return files


def _below(folder: Path, left_out: Path | None) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        real = Path(parent).resolve()
        if real in seen or _is_within(real, left_out):  # a link may lead to a folder twice
            folders.clear()
            continue
        seen.add(real)
        _refuse_unfinished(Path(parent))
        if left_out and real == left_out.parent:
            names = [name for name in names if name != left_out.name]
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        files = (Path(parent, name) for name in names if not _NOT_DATA.match(name))
        yield from filter(kind_by_ending, files)


def _refuse_unfinished(folder: Path) -> None:
    if (folder / UNFINISHED).exists():
        raise InputError(f"{folder} holds an unfinished run; repeat its command to finish it")


def _one_catalog(files: list[Path], path: Path) -> list[Path]:
    """Each row once. Of a HATS catalog only the pixels are data, and its margins repeat rows."""
    if twice := set(map(str, files)) & {f"{file}.gz" for file in files}:
        raise InputError(f"{min(twice)} is there unzipped as well; move one of the two away")
    pixels = [file for file in files if f"{os.sep}Norder=" in os.sep + str(file)]
    roots = sorted({str(file).partition("Norder=")[0] for file in pixels})
    if len(roots) > 1:
        raise InputError(f"{path} holds several HATS catalogs; name one of {', '.join(roots[:5])}")
    return pixels or files


def partition_keys(file: Path) -> dict[str, str | None]:
    """The columns that Hive's layout keeps in the names of folders, as in ``band=g``."""
    pairs = (part.split("=", 1) for part in file.parent.parts if "=" in part)
    return {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in pairs
    }


def object_names(files: Sequence[Path]) -> list[str]:
    """Each file's name without its endings; after its folders, if two would be the same."""
    stems = [file.name[: file.name.lower().rfind(ending(file))] for file in files]
    folders = [[part for part in file.parent.parts if "=" not in part] for file in files]
    if len(set(stems)) == len(set(zip(stems, map(tuple, folders)))):
        return stems
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders))))
    return ["/".join([*parts[shared:], stem]) for parts, stem in zip(folders, stems)]


def are_parts(names: Sequence[str]) -> bool:
    """Whether files are named as the pieces of one table, and not after objects."""
    return all(map(_PART.fullmatch, names))
