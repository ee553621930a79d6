"""The record of a run that its folder keeps. docs/batch-runs.md describes the format."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fastastro import __version__
from fastastro._core.errors import InputError
from fastastro.catalog.batch.labels import Label
from fastastro.catalog.batch.partitions import Partition

FORMAT, FORMAT_VERSION = "fastastro-run", 1
AFRESH = "choose another output, or add --overwrite to start afresh"


@dataclass
class Manifest:
    """What was asked for; then how the rows were cut; and at the end what came of them."""

    job: str
    options: dict[str, Any]
    inputs: dict[str, list[int]]
    fastastro: str = __version__
    rows: dict[str, int] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    label_type: str = ""
    first_labels: list[Label] = field(default_factory=list)
    partition_rows: list[int] = field(default_factory=list)
    part_bytes: list[int] | None = None
    statuses: dict[str, int] | None = None

    @property
    def partitions(self) -> list[Partition]:
        """Each ends where the next begins."""
        bounds = zip(self.first_labels, [*self.first_labels[1:], None], self.partition_rows)
        return [Partition(number, *each) for number, each in enumerate(bounds)]

    def write(self, path: Path) -> None:
        """Save as JSON."""
        with path.open("w", encoding="utf-8") as file:
            json.dump({"format": FORMAT, "version": FORMAT_VERSION} | vars(self), file, indent=1)

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        """Load from JSON, and refuse any format but this one."""
        damaged = f"{path} is damaged, or is not fastastro's; delete its folder, or choose another"
        try:
            fields = dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError):
            raise InputError(damaged) from None
        if fields.pop("format", None) != FORMAT:
            raise InputError(damaged)
        if (version := fields.pop("version", None)) != FORMAT_VERSION:
            raise InputError(
                f"{path.parent} is in version {version} of the folder format, and this fastastro "
                f"knows version {FORMAT_VERSION}; upgrade fastastro, or choose another folder"
            )
        try:
            return cls(**fields)
        except TypeError:
            raise InputError(damaged) from None

    def differences(self, asked: "Manifest") -> Iterator[str]:
        """How a new request differs from the one recorded, in words."""
        if asked.job != self.job:
            yield f"it is a run of {self.job}, not of {asked.job}"
            return
        for name in self.options | asked.options:
            before, now = self.options.get(name), asked.options.get(name)
            if before != now:
                yield f"{name} was {_shown(before)} and is now {_shown(now)}"
        yield from input_changes(self.inputs, asked.inputs)


def _shown(value: Any) -> str:
    return "not given" if value is None else repr(value)


def fingerprints(files: Sequence[Path]) -> dict[str, list[int]]:
    """Each file's size and time of change, by its path below the folder that they share."""
    paths = [file.absolute() for file in files]
    shared = os.path.commonpath({path.parent for path in paths})
    return {
        path.relative_to(shared).as_posix(): [about.st_size, about.st_mtime_ns]
        for path, about in zip(paths, map(os.stat, paths))
    }


def input_changes(before: dict[str, list[int]], now: dict[str, list[int]]) -> Iterator[str]:
    """How two sets of `fingerprints` differ, in words."""
    changes = {
        "added": now.keys() - before.keys(),
        "removed": before.keys() - now.keys(),
        "altered": {name for name in before.keys() & now.keys() if before[name] != now[name]},
    }
    for change, names in changes.items():
        if names:
            others = f" and {len(names) - 1:,} more were" if len(names) > 1 else " was"
            yield f"the input {min(names)}{others} {change}"
