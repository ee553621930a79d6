"""The bins and the cosmology of ``fastastro two-point``, from its options."""

from typing import Any

import numpy as np

import fastastro as fa
from fastastro.cli.options import split_numbers

_MOST_COVARIED = 4000  # bins; the file has a row for each pair of them


def separation_edges(
    listed: str | None, first: float | None, last: float | None, bins: int, linear: bool
) -> np.ndarray:
    """The edges of r, θ, s or rp."""
    if listed is not None and first is None and last is None:
        return np.array(split_numbers("--edges", listed))
    if listed is not None or first is None or last is None:
        raise fa.InputError("give either --min-separation and --max-separation, or --edges")
    if not 0 <= first < last < np.inf:
        raise fa.InputError(
            f"--min-separation ({first}) must be zero or more, and below --max-separation ({last})"
        )
    if first == 0 and not linear:
        raise fa.InputError("logarithmic bins cannot start at 0; raise it, or add --linear")
    return np.linspace(first, last, bins + 1) if linear else np.geomspace(first, last, bins + 1)


def second_edges(
    mu: tuple[int | None, str | None], pi: tuple[float | None, int | None, str | None]
) -> dict[str, np.ndarray]:
    """The library's ``mu_edges`` or ``pi_edges``, or neither."""
    (mu_bins, mu_listed), (pi_max, pi_bins, pi_listed) = mu, pi
    if sum(each is not None for each in (mu_bins, mu_listed, pi_max, pi_listed)) > 1:
        raise fa.InputError("give only one of --mu-bins, --mu-edges, --pi-max and --pi-edges")
    if pi_max is not None:
        if not 0 < pi_max < np.inf:
            raise fa.InputError(f"--pi-max must be a length above zero; got {pi_max}")
        return {"pi_edges": np.linspace(0, pi_max, (pi_bins or 20) + 1)}
    if pi_bins is not None:
        raise fa.InputError("--pi-bins goes with --pi-max; give both")
    if pi_listed is not None:
        return {"pi_edges": np.array(split_numbers("--pi-edges", pi_listed))}
    if mu_listed is not None:
        return {"mu_edges": np.array(split_numbers("--mu-edges", mu_listed))}
    return {} if mu_bins is None else {"mu_edges": np.linspace(0, 1, mu_bins + 1)}


def summary_orders(multipoles: str | None, wp: bool, second: dict[str, np.ndarray]) -> list[int]:
    """The orders of any multipoles. What the bins cannot give is refused before the count."""
    mu_edges, pi_edges = second.get("mu_edges", [np.nan]), second.get("pi_edges", [np.nan])
    if wp and pi_edges[0] != 0:
        raise fa.InputError("--wp needs --pi-max, or --pi-edges that start at 0")
    if multipoles is None:
        return []
    orders = split_numbers("--multipoles", multipoles)
    if (mu_edges[0], mu_edges[-1]) != (0, 1):
        raise fa.InputError("--multipoles needs --mu-bins, or --mu-edges that run from 0 to 1")
    if not set(orders) <= set(range(0, 101, 2)):
        raise fa.InputError(f"--multipoles takes even orders, as in 0,2,4; got {multipoles}")
    return list(map(int, orders))


def check_covariance(n_bins: int, has_patches: bool) -> None:
    """Refuse a file of covariances that would be empty or vast."""
    if not has_patches:
        raise fa.InputError("--covariance needs --patches or --patch; give one")
    if n_bins > _MOST_COVARIED:
        raise fa.InputError(
            f"--covariance takes up to {_MOST_COVARIED:,} bins, not {n_bins:,}; use fewer, "
            "or add --multipoles or --wp"
        )


def read_cosmology(text: str) -> Any:
    """One that astropy has a name for, or a flat ΛCDM from ``H0,Om0``."""
    from astropy import cosmology

    names = {name.lower(): name for name in cosmology.available}
    if text.lower() in names:
        return getattr(cosmology, names[text.lower()])
    hubble, matter = split_numbers("--cosmology", text, (2,)) if "," in text else (0, 0)
    if not (10 <= hubble <= 1000 and 0 < matter <= 1):
        raise fa.InputError(
            f"--cosmology takes H0,Om0 as in 70,0.3, or one of {', '.join(names.values())}; "
            f"got {text!r}"
        )
    return cosmology.FlatLambdaCDM(hubble, matter)


def comoving_unit(little_h: bool) -> Any:
    """Mpc, or Mpc/h."""
    from astropy.cosmology.units import littleh
    from astropy.units import Mpc

    return Mpc / littleh if little_h else Mpc
