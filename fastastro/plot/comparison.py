"""The figure of a test between samples with limits."""

from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from fastastro.plot import as_text, pvalue_text

if TYPE_CHECKING:
    from fastastro.survival.comparison import SurvivalTestResult


def draw_survival_test(result: "SurvivalTestResult", ax: Axes) -> None:
    """Each group's Kaplan-Meier curve, under the test's verdict."""
    result.kaplan_meier().plot(ax)
    pvalue = pvalue_text(result.pvalue, result.pvalue_is_bound)
    higher = "" if result.larger is None else f"; {as_text(result.larger)} ranks highest"
    ax.set_title(f"{result.method}: {pvalue}{higher}")
