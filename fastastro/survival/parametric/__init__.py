"""Named distributions fitted by maximum likelihood, under limits and selection."""

from fastastro.survival.parametric.fit import fit_distribution
from fastastro.survival.parametric.result import DistributionFitResult

__all__ = ["DistributionFitResult", "fit_distribution"]
