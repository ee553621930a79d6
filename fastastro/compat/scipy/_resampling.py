"""The arguments that SciPy's `bootstrap` and `permutation_test` share.

Pipelines catch errors by their wording, so the messages are SciPy's.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from numbers import Integral
from typing import Any, ParamSpec, TypeVar

import numpy as np

from fastastro._core.containers import Unpacked, unpack
from fastastro._core.errors import InputError
from fastastro._core.units import convert

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def seeded(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make ``rng`` a Generator: from itself if named, or ``random_state``, or NumPy's seed."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
        if "rng" not in options:
            options["rng"] = _from_random_state(options.pop("random_state", None))
        elif "random_state" in options:
            raise TypeError(
                f"{function.__name__}() got multiple values for argument now known as `rng`"
            )
        options["rng"] = np.random.default_rng(options["rng"])  # type: ignore[arg-type]
        return function(*arguments, **options)

    return call


def _from_random_state(state: Any) -> Any:
    if state is None or state is np.random:
        return np.random.get_bit_generator()  # type: ignore[attr-defined]
    if isinstance(state, Integral):
        return np.random.RandomState(int(state))
    if isinstance(state, np.random.RandomState | np.random.Generator):
        return state
    raise InputError(
        f"random_state must be a whole number, a RandomState or a Generator; got {state!r}"
    )


def is_vectorized(vectorized: bool | None, statistic: Callable) -> bool:
    """Whether the statistic is to be given ``axis``."""
    if vectorized not in (True, False, None):
        raise InputError("`vectorized` must be `True`, `False`, or `None`.")
    if vectorized is None:
        return "axis" in inspect.signature(statistic).parameters
    return bool(vectorized)


def integer(name: str, value: Any, least: float = -np.inf, kind: str = "an integer") -> int:
    """``value`` as an int, of which ``kind`` says what is wanted."""
    if value != int(value) or value < least:
        raise InputError(f"`{name}` must be {kind}.")
    return int(value)


def batch_size(batch: int | None) -> int | None:
    return None if batch is None else integer("batch", batch, 1, "a positive integer or None")


def choice(name: str, value: str, choices: Sequence[str], among: str = "in") -> str:
    """One of the ``choices``, in whatever case."""
    if value.lower() not in choices:
        raise InputError(f"`{name}` must be {among} {{{', '.join(map(repr, choices))}}}.")
    return value.lower()


def read_samples(data: Any, axis: int, *, pooled: bool = False) -> list[np.ndarray]:
    """The samples, broadcast, with their rows along the last axis and their nulls masked.

    Those that are to be ``pooled`` are put in one unit first.
    """
    given = [_unpacked(f"data[{k}]", sample) for k, sample in enumerate(data)]
    ndim = max(1, *(sample.values.ndim for sample in given))
    axis = integer("axis", axis)
    samples = []
    for k, (values, null, unit) in enumerate(given):
        if pooled and given[0].unit is not None:
            values = convert(f"data[{k}]", values, unit, given[0].unit)
        if null is not None and null.any():
            values = np.ma.array(values, mask=null)
        values = values.reshape((1,) * (ndim - values.ndim) + values.shape)
        samples.append(values if axis in (-1, ndim - 1) else np.moveaxis(values, axis, -1))
    samples = _broadcast(samples)
    if min(sample.shape[-1] for sample in samples) < 2:
        raise InputError(
            "each sample in `data` must contain two or more observations along `axis`."
        )
    return samples


def _unpacked(name: str, sample: Any) -> Unpacked:
    # An array of objects may hold anything that the statistic knows, such as whole light curves.
    return Unpacked(sample) if type(sample) is np.ndarray else unpack(name, sample)


def _broadcast(samples: list[np.ndarray]) -> list[np.ndarray]:
    shapes = {sample.shape[:-1] for sample in samples}
    if len(shapes) == 1:
        return samples
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise InputError("Array shapes are incompatible for broadcasting.") from None
    return [
        np.ma.array(
            np.broadcast_to(sample, (*shape, sample.shape[-1])),
            mask=np.broadcast_to(np.ma.getmaskarray(sample), (*shape, sample.shape[-1])),
        )
        for sample in samples
    ]
