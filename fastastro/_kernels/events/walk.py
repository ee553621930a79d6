"""Random walks among the sets of phases whose statistic exceeds a level."""

from typing import NamedTuple

import numpy as np

from fastastro._kernels.jit import helper, kernel


class Form(NamedTuple):
    """A statistic: the greatest running total of ``|Σ weight * basis[cell]|²``, less a penalty."""

    basis: np.ndarray  # [cell of phase, term], complex
    penalty: np.ndarray  # for stopping after each term; infinite where that is not allowed
    weight: np.ndarray


@helper(inline=True, fastmath=("contract",))
def _score_after(
    form: Form, sums: np.ndarray, weight: float, old: int, new: int, moved: np.ndarray
) -> float:
    """The statistic if a photon were to go from one cell to another. Fills the ``moved`` sums."""
    source, target = form.basis[old], form.basis[new]
    total, best = 0.0, -np.inf
    for term in range(len(sums)):
        real = sums[term].real + weight * (target[term].real - source[term].real)
        imag = sums[term].imag + weight * (target[term].imag - source[term].imag)
        moved[term] = complex(real, imag)
        total += real * real + imag * imag
        score = total - form.penalty[term]
        best = score if score > best else best
    return best


@helper(inline=True, fastmath=("contract",))
def _add(sums: np.ndarray, weight: float, row: np.ndarray) -> None:
    for term in range(len(sums)):
        sums[term] += complex(weight * row[term].real, weight * row[term].imag)


@kernel
def walk(
    form: Form,
    cells: np.ndarray,
    steps: np.ndarray,
    level: float,
    scratch: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Move each walker's photons in turn by its ``steps``, unless that takes it down to ``level``.

    ``cells`` and ``steps`` have a row a walker, and a step is less than a turn. Fills ``scores``
    with the walkers' statistics; ``scratch`` has two rows of a sum a term.
    """
    count, turn = len(form.weight), len(form.basis)
    sums, moved = scratch[0], scratch[1]
    for walker in range(len(cells)):
        own = cells[walker]
        sums[:] = 0
        for photon in range(count):
            _add(sums, form.weight[photon], form.basis[own[photon]])
        score, photon = _score_after(form, sums, 0.0, own[0], own[0], moved), 0
        for step in steps[walker]:
            old, weight = own[photon], form.weight[photon]
            new = old + step - (turn if old + step >= turn else 0)
            after = _score_after(form, sums, weight, old, new, moved)
            if after > level:
                own[photon], score, sums, moved = new, after, moved, sums
            photon = photon + 1 if photon + 1 < count else 0
        scores[walker] = score
