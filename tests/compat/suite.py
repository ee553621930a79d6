"""How to run a peer's own tests, in place, on our drop-ins. Modules in suites/ list `SUITES`."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Excuse(NamedTuple):
    kind: Literal["private detail", "random stream", "wrong answer"]
    why: str


def private_detail(why):
    return Excuse("private detail", why)


def random_stream(why):
    return Excuse("random stream", why)


def wrong_answer(why):
    return Excuse("wrong answer", why)


@dataclass(frozen=True)
class Suite:
    """Tests that a peer installs with its package.

    `arguments` go to pytest after --pyargs: test modules, and any -k. `substitutes` maps each
    place from which those tests take the original, "scipy.stats:bootstrap", to our object,
    "fastastro.compat.scipy:bootstrap". Ours are all imported first, so that an original that they
    bind at import stays the original. `excused` maps a regular expression, searched for in a
    test's id, to its excuse; each must match a failure. At least `fewest` tests must pass.
    """

    name: str
    arguments: list[str]
    substitutes: dict[str, str]
    fewest: int
    excused: dict[str, Excuse] = field(default_factory=dict)
    reaches_kernels: bool = True
