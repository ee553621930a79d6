"""The table and the figure that a command leaves behind."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import fastastro as fa
from fastastro.catalog import table_writer, written_whole

_FIGURE_FORMATS = (".png", ".pdf", ".svg")


@dataclass(frozen=True)
class Files:
    """Where the output goes. Making one checks the paths, so that no work is done in vain."""

    table: Path | None
    figure: Path | None
    overwrite: bool
    sources: Sequence[Path | None] = ()

    def __post_init__(self) -> None:
        if self.table:
            table_writer(self.table)
            self._check_place(self.table)
        if self.figure:
            if self.figure.suffix.lower() not in _FIGURE_FORMATS:
                endings = ", ".join(_FIGURE_FORMATS)
                raise fa.InputError(f"{self.figure} names no figure format; end it in {endings}")
            import_module("fastastro.plot")
            self._check_place(self.figure)

    def _check_place(self, path: Path) -> None:
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise fa.InputError(f"cannot write {path}; name a file in a folder that is writable")
        if not path.exists():
            return
        if any(source and source.exists() and path.samefile(source) for source in self.sources):
            raise fa.InputError(f"{path} is also the input; choose another name for the output")
        if not self.overwrite:
            raise fa.InputError(f"{path} exists; choose another name, or add --overwrite")

    def write(self, result: Any, leading: Mapping[str, Any] | None = None) -> None:
        """Write the result's table, after any ``leading`` columns, and its picture; or neither."""
        with ExitStack() as drafts:
            if self.table:
                table = result.to_table()
                for index, (name, column) in enumerate((leading or {}).items()):
                    table.add_column(column, index, name)
                table_writer(self.table)(table, drafts.enter_context(written_whole(self.table)))
            self.write_figure((7, 4.5), lambda figure: result.plot(figure.subplots()))

    def write_figure(self, inches: tuple[float, float], draw: Callable[[Any], object]) -> None:
        """Save what ``draw`` puts on a new figure, if one was asked for."""
        if self.figure:
            from matplotlib.figure import Figure

            figure = Figure(figsize=inches, dpi=130, layout="constrained")
            draw(figure)
            with written_whole(self.figure) as draft:
                figure.savefig(draft)
