"""A small valid call of a public function."""

from dataclasses import dataclass, field

import fastastro as fa

N = 60


@dataclass(frozen=True)
class Call:
    function: str
    rows: dict  # the arguments that hold one value a row, all of one catalog
    options: dict = field(default_factory=dict)
    variant: str = ""
    labels: str | None = None  # the argument that groups the rows
    per_row: tuple = ()  # table columns with one value an input row
    answer: object = None  # result -> columns to compare, where the table will not do
    dimension: tuple = ()  # the arguments that share the data's unit ...
    powers: dict = field(default_factory=dict)  # ... and its power in each table column
    shifts: tuple = ()  # table columns that follow an offset of the first of those arguments
    needs_cosmology: bool = False  # and so astropy, even on plain arrays

    def __str__(self):
        return "-".join(filter(None, (self.function, self.variant)))

    def run(self, **changes):
        return getattr(fa, self.function)(**{**self.rows, **self.options, **changes})
