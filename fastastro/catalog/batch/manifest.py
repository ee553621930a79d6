"""The record of a run that its folder keeps. docs/batch-runs.md describes the format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fastastro import __version__
from fastastro._core.errors import InputError
from fastastro.catalog.batch.inputs import SIZE, Stamps, changes
from fastastro.catalog.batch.labels import Label
from fastastro.catalog.batch.partitions import Partition

FORMAT, FORMAT_VERSION = "fastastro-run", 1
AFRESH = "choose another output, or add --overwrite to start afresh"


@dataclass
class Manifest:
    """What was asked for; then how the rows were cut; and at the end what came of them."""

    job: str
    options: dict[str, Any]
    inputs: Stamps
    fastastro: str = __version__
    checksum: str = ""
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
        """How a new request differs from the one recorded, as far as shows without its rows."""
        if asked.job != self.job:
            yield f"it is a run of {self.job}, not of {asked.job}"
            return
        for name in self.options | asked.options:
            before, now = self.options.get(name), asked.options.get(name)
            if before != now:
                yield f"{name} was {_shown(before)} and is now {_shown(now)}"
        yield from changes(self.inputs, asked.inputs, SIZE)


def _shown(value: Any) -> str:
    return "not given" if value is None else repr(value)
