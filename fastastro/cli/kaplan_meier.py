"""``fastastro kaplan-meier``."""

from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from typer import Option

import fastastro as fa
from fastastro.cli import options
from fastastro.cli.files import Files
from fastastro.cli.messages import naming_columns
from fastastro.cli.progress import showing_progress
from fastastro.cli.sample import Sample
from fastastro.cli.summary import print_summary, status_counts

_FLAG = "The value in that column that means a limit, such as -1 or '<'; by default, true or 1."
_FACTS = ("mean", "mean_error", "mean_is_bound", "median", "median_interval", "median_bound")


def kaplan_meier(
    table: options.TableFile,
    column: Annotated[str, options.column("The detections and limits.", "--column", "--value")],
    upper_limit: Annotated[str | None, options.column("Flags the upper limits.")] = None,
    lower_limit: Annotated[str | None, options.column("Flags the lower limits.")] = None,
    flag: Annotated[str | None, Option(help=_FLAG)] = None,
    group: options.Group = None,
    confidence_level: options.ConfidenceLevel = 0.95,
    workers: options.Workers = None,
    output: options.Output = None,
    plot: options.Plot = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """The distribution of a quantity with upper or lower limits.

    The output table holds the steps of the curve or, with --group, a row for each label.
    """
    files = Files(output, plot, overwrite, [table])
    flag_column = upper_limit or lower_limit
    if (upper_limit and lower_limit) or (flag is not None and not flag_column):
        raise fa.InputError("name the column of flags in one of --upper-limit and --lower-limit")
    with showing_progress("Estimating the distribution"):
        sample = Sample(table, [column], group=group, labels=[flag_column])
        is_limit = _is_limit(flag_column, sample.labels(flag_column), flag) if flag_column else None
        with naming_columns({"values": column}):
            result = fa.kaplan_meier(
                sample.numbers(column),
                upper_limit=is_limit if upper_limit else None,
                lower_limit=is_limit if lower_limit else None,
                groups=sample.labels(group),
                confidence_level=confidence_level,
                workers=workers,
            )
        files.write(result)

    counts = {"limits": result.limits, "dropped": sample.n_rows - np.sum(result.n)}
    if group is None:
        facts = {name: getattr(result, name) for name in (*_FACTS, "n", "n_limits")}
        print_summary(facts | counts, {}, json)
    else:
        tally = {"statuses": status_counts(result.status)}
        print_summary(tally | counts, result.to_table().columns, json)


def _is_limit(name: str, column: Any, flag: str | None) -> np.ndarray:
    """Which rows are limits. A column must hold one code for them and at most one for the rest."""
    blank = np.ma.getmaskarray(column)
    found, place = np.unique(np.asarray(column)[~blank], return_inverse=True)
    codes, limit = [_code(each) for each in found.tolist()], _code("true" if flag is None else flag)
    others = set(codes) - {limit}
    as_usual = others <= {1 if limit == 0 else 0}
    as_told = flag is not None and limit in codes and len(others) == 1 and others.isdisjoint("<>")
    if not (as_usual or as_told):
        raise fa.InputError(
            f"column {name!r} holds {', '.join(map(repr, found[:6].tolist()))}; give --flag the "
            "value that means a limit, in a column whose only other value means a detection"
        )
    is_limit = np.zeros(len(column), bool)
    is_limit[~blank] = np.array([code == limit for code in codes], bool)[place]
    # Catalogs print "<" beside limits and nothing beside detections. But where detections have a
    # code of their own, a blank says that the row's nature is unknown.
    return np.ma.array(is_limit, mask=blank & bool(others))


def _code(value: object) -> float | str:
    """A flag in a form that compares equal however it is spelled: True, T, 1 and 1.0."""
    text = str(value).strip().casefold()
    with suppress(ValueError):
        return float(text)
    truth = dict.fromkeys(("true", "t", "yes", "y"), 1) | dict.fromkeys(
        ("false", "f", "no", "n"), 0
    )
    return truth.get(text, text)
