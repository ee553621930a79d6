"""The table and the figure that a command leaves behind."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

import fastastro as fa

_FIGURE_FORMATS = (".png", ".pdf", ".svg")
_NOT_RECORDED = ("output", "plot", "overwrite", "json", "workers", "memory", "scheduler")


class Files:
    """Where the output goes. Making one checks the paths, so that no work is done in vain."""

    def __init__(
        self,
        context: typer.Context,
        table: str | None,
        figure: Path | None,
        overwrite: bool,
        sources: Sequence[Path | None] = (),
    ) -> None:
        self.table, self.figure = None if table is None else Path(table), figure
        given = {name: each for name, each in context.params.items() if name not in _NOT_RECORDED}
        self._options = {"command": context.info_name, **given}
        if table and table.endswith(("/", "\\")):
            raise fa.InputError(
                f"{table} is a folder, which is for runs with --id or --group; name a table file"
            )
        if self.table:
            fa.catalog.check_output(self.table, overwrite=overwrite, sources=sources)
        if figure:
            if figure.suffix.lower() not in _FIGURE_FORMATS:
                endings = ", ".join(_FIGURE_FORMATS)
                raise fa.InputError(f"{figure} names no figure format; end it in {endings}")
            import_module("fastastro.plot")
            fa.catalog.check_place(figure, overwrite=overwrite, sources=sources)

    def write(
        self,
        result: Any,
        guessed: Mapping[str, str],
        leading: Mapping[str, Any] | None = None,
        draw: Callable[[Any], object] | None = None,
        inches: tuple[float, float] = (7, 4.5),
    ) -> None:
        """Write the result's table, after any ``leading`` columns, and its picture; or neither."""
        with ExitStack() as drafts:
            if self.table:
                columns = {**(leading or {}), **result.to_table().columns}
                draft = drafts.enter_context(fa.catalog.written_whole(self.table))
                fa.catalog.write_table(columns, draft, options=self._options | dict(guessed))
            self.write_figure(inches, draw or (lambda figure: result.plot(figure.subplots())))

    def write_figure(self, inches: tuple[float, float], draw: Callable[[Any], object]) -> None:
        """Save what ``draw`` puts on a new figure, if one was asked for."""
        if self.figure:
            from matplotlib.figure import Figure

            figure = Figure(figsize=inches, dpi=130, layout="constrained")
            draw(figure)
            with fa.catalog.written_whole(self.figure) as draft:
                figure.savefig(draft)
