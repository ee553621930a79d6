"""A drop-in at work, to be sent to threads and other processes. Modules in jobs/ list `JOBS`."""

from collections.abc import Callable
from typing import NamedTuple


class Job(NamedTuple):
    """`make()` gives a drop-in's object, or the function itself; `use(it)` a repeatable array.

    `use` is a module's own function, so that it pickles. It makes any data that it needs.
    """

    name: str
    make: Callable
    use: Callable
