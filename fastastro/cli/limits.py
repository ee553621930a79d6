"""Limits, as a table gives them: in a column of flags, or as < or > before the number."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from typer import Option

from fastastro.catalog.limits import flag_values, is_limit
from fastastro.cli import options
from fastastro.cli.sample import Sample, named

if TYPE_CHECKING:
    from fastastro.catalog import Wanted

_FLAG = """The value that means a limit, such as -1 or '<'; by default, true or 1. If one column
flags both kinds, the upper's and the lower's: -1,1."""

UpperLimit = Annotated[str | None, options.column("Flags the upper limits.")]
LowerLimit = Annotated[str | None, options.column("Flags the lower limits.")]
Flag = Annotated[str | None, Option(help=_FLAG)]


class Limited(NamedTuple):
    """A column of detections and limits under a ``role``, and the columns that flag its limits."""

    role: str
    name: str
    upper_limit: str | None
    lower_limit: str | None
    flag: str | None

    def wanted(self) -> list["Wanted | None"]:
        return [
            named(self.role, self.name, "limited"),
            named(f"{self.role} upper", self.upper_limit, "flag"),
            named(f"{self.role} lower", self.lower_limit, "flag"),
        ]

    def limits(self, sample: Sample) -> dict[str, Any]:
        """The arguments ``upper_limit`` and ``lower_limit``, for the kinds in use."""
        found = {}
        roles = {side: f"{self.role} {side}" for side in ("upper", "lower")}
        names = {side: sample.names.get(role) for side, role in roles.items()}
        shared = names["upper"] is not None and names["upper"] == names["lower"]
        for side, (flag, beside) in zip(roles, flag_values(self.flag, shared)):
            marked = sample[f"{self.role}_{side}_limit"].filled(False)
            if name := names[side]:
                marked = marked | is_limit(name, sample[roles[side]], flag, beside)
            if name or marked.any():
                found[f"{side}_limit"] = np.ma.array(marked)
        return found
