"""The survival command, against what ASURV 1.2 prints for its own examples."""

from pathlib import Path

import numpy as np
import pytest
from astropy.table import Table

import fastastro as fa

ASURV = "survival {} --column log_L_IR --upper-limit censor --flag -1"


def by_name(rows):
    return {next(iter(row.values())): row for row in rows}


def test_one_sample(fastastro, data):
    found = fastastro.json(f"{ASURV} --edges 25,27,29,31,33,35", data / "censored/asurv_gal1.csv")
    [sample] = found["distribution"]
    assert (sample["mean"], sample["mean_error"]) == pytest.approx((27.767, 0.515), abs=5e-4)
    assert [row["counts"] for row in found["bins"]] == pytest.approx([3.75, 1.25, 1, 0, 0])
    steps = [[round(row[name], 3) for name in ("value", "sf", "error")] for row in found["steps"]]
    assert steps == [[26.9, 0.375, 0.213], [28.5, 0.167, 0.152], [30.1, 0, 0]]
    assert found["totals"][0]["in_bins"] == pytest.approx(6)


def test_the_rows_in_no_bin_are_counted(fastastro):
    Path("a.csv").write_text("flux\n<1\n2\n3\n9\n")
    [totals] = fastastro.json("survival a.csv --column flux --edges 0,5")["totals"]
    assert list(totals.values())[1:] == pytest.approx([2, 1, 1])


def test_samples_with_both_kinds_of_limit_are_compared(fastastro):
    values = [f"<{v}" if v < 3 else f">{v}" if v > 36 else str(v) for v in range(40)]
    Table([values, np.arange(40) // 20], names=["flux", "kind"]).write("a.csv")
    printed = fastastro("survival a.csv --column flux --group kind")
    assert (printed.count("<0.0001"), "Skipped" in printed) == (5, False)


def test_two_samples(fastastro, data):
    line = f"{ASURV} --group group --where group<2 -o out.csv --plot out.png"
    found = fastastro.json(line, data / "censored/asurv_gal2.csv")
    printed = {
        "gehan-permutation": (1.652, 0.0986),
        "gehan": (1.687, 0.0917),
        "logrank": (1.814, 0.0696),
        "peto-peto": (1.730, 0.0837),
        "peto-prentice": (1.706, 0.0881),
    }
    assert printed == {
        name: (round(row["statistic"], 3), round(row["asymptotic_pvalue"], 4))
        for name, row in by_name(found["comparison"]).items()
    }
    assert {row["larger"] for row in found["comparison"]} == {1}
    starburst = by_name(found["interpolated"])[1]
    assert (starburst["median"], starburst["q75"]) == pytest.approx((28.75, 29.9))
    written = {tuple(row)[:3]: row["value"] for row in Table.read("out.csv")}
    assert written["distribution", "1", "mean"] == pytest.approx(29.460, abs=5e-4)
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_correlation_and_regression(fastastro, data):
    line, path = f"{ASURV} --x log_L_opt", data / "censored/asurv_gal3.csv"
    found = fastastro.json(f"{line} --plot out.png -o out.fits", path)
    assert round(by_name(found["correlation"])["cox"]["chi_square"], 3) == 18.458
    assert found["limits"] == [{"sample": "all", "y_only": 6, "x_only": 0, "both": 0}]
    line_fit = by_name(found["regression"])["normal"]
    assert [round(line_fit[name], 4) for name in ("slope", "slope_error", "scatter")] == [
        1.0519,
        0.0793,
        0.3687,
    ]
    assert {"Distribution", "Correlation", "Regression"} < set(fastastro(line, path).splitlines())


def test_limits_in_x_leave_out_the_methods_that_cannot_take_them(fastastro):
    rng = np.random.default_rng(0)
    distance = rng.normal(size=80)
    x, y = distance + rng.normal(size=(2, 80))
    x, y, x_limit, y_limit = np.maximum(x, -1), np.maximum(y, -1), x < -1, y < -1
    marked = [
        np.char.add(np.where(limit, "<", ""), v.astype(str))
        for v, limit in [(x, x_limit), (y, y_limit)]
    ]
    Table([*marked, distance], names=["x", "y", "d"]).write("a.csv")
    found = fastastro.json("survival a.csv --y y --x x --given d")
    assert set(found["skipped"]) == {"cox", "normal", "buckley-james"}
    flags = {"upper_limit": y_limit, "x_upper_limit": x_limit}
    partial = fa.censored_correlation(x, y, given=distance, **flags, rng=0)
    assert by_name(found["correlation"])["partial kendall"]["pvalue"] == partial.pvalue


@pytest.mark.parametrize(("rows", "median"), [("<1 <2 <3 4", "<1"), ("1 >2 >3 >4", ">4")])
def test_a_median_out_of_reach_is_printed_as_a_bound(fastastro, rows, median):
    Path("a.csv").write_text("\n".join(["flux", *rows.split()]))
    assert fastastro.json("survival a.csv --column flux")["distribution"][0]["median"] == median


def test_every_table_speaks_of_the_same_rows(fastastro, data):
    line = (
        "survival {} --y logN_Be --upper-limit Ind_Be --flag 0 --x logN_Li --x-upper-limit Ind_Li"
    )
    found = fastastro.json(line, data / "msma/censor_Be.csv")
    assert (found["n"], found["dropped"], found["distribution"][0]["n"]) == (66, 2, 66)
