"""Tests of whether samples with limits come from one distribution."""

from fastastro.survival.comparison.rank_tests import survival_test
from fastastro.survival.comparison.result import SurvivalTestResult

__all__ = ["SurvivalTestResult", "survival_test"]
