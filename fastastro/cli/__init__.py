"""The command line: one small file a command. Heavy libraries load only once a command runs."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import fastastro as fa
from fastastro._core.text import one_line
from fastastro.cli.bootstrap import bootstrap
from fastastro.cli.dbscan import dbscan
from fastastro.cli.demo import demo
from fastastro.cli.fit_line import fit_line
from fastastro.cli.kaplan_meier import kaplan_meier
from fastastro.cli.kde import kde
from fastastro.cli.periods import periods
from fastastro.cli.pulsations import pulsations
from fastastro.cli.ripley import ripley
from fastastro.cli.survival import survival
from fastastro.cli.two_point import two_point
from fastastro.cli.warm import warm

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
ANALYSES = (periods, pulsations, two_point, ripley, dbscan, kde, kaplan_meier, survival, bootstrap)
for command in (*ANALYSES, fit_line, demo, warm):
    app.command()(command)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Fast, careful statistics for astronomical catalogs."""
    if version or context.invoked_subcommand is None:
        print(f"fastastro {fa.__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for bad input, 1 if the system fails it."""
    try:
        return app(arguments, prog_name="fastastro", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _fail(getattr(error, "format_message", error.__str__)(), 2)
    except fa.InputError as error:
        return _fail(str(error), 2)
    except (OSError, ModuleNotFoundError, MemoryError) as error:
        return _fail(str(error) or "out of memory", 1)


def _fail(message: str, status: int) -> int:
    print(f"fastastro: {one_line(message)}", file=sys.stderr)
    return status
