"""What all commands share: guessed columns, --where, batch runs, Dask and the record of options."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table
from pyarrow import parquet

import fastastro as fa

GRID = "--min-period 1 --max-period 10"
BINS = "--min-separation 0.1 --max-separation 3 --bins 5"
MANY = [
    f"periods {{}} {GRID}",
    "bootstrap {} --column mag --group star --n-resamples 99 --seed 1",
    "kaplan-meier {} --column mag --upper-limit limit --group star",
]


def test_usual_names_are_found_and_printed(fastastro, survey):
    status, out, err = fastastro.run(f"periods survey.csv {GRID} --json")
    assert (status, err.split("\n")[0]) == (0, "Using --id star --time mjd --value mag --error err")
    found = json.loads(out)
    assert found.pop("guessed") == {"id": "star", "time": "mjd", "value": "mag", "error": "err"}
    named = fastastro.json(
        f"periods survey.csv {GRID} --id star --time mjd --value mag --error err"
    )
    assert named == found | {"guessed": {}}


@pytest.mark.parametrize("ids", [7, np.arange(100)], ids=["one object", "row numbers"])
def test_one_curve_stays_one_whatever_its_id_column(fastastro, survey, ids):
    curve = survey[survey["star"] == 1]
    curve["star"] = ids
    curve.write("one.csv")
    together = fastastro.json(f"periods survey.csv {GRID}")
    assert fastastro.json(f"periods one.csv {GRID}")["period"] == together["period"][1]


def test_a_ztf_download(fastastro, data):
    path = data / "formats/ztf_irsa_lightcurve.csv"
    status, _, message = fastastro.run("periods {}", path)
    assert status == 2
    assert "'hjd', 'mjd'" in message.replace(" and ", ", ")
    found = fastastro.json("periods {} --time hjd --where catflags=0 --min-period 0.1", path)
    flagged = np.count_nonzero(Table.read(path)["catflags"])
    assert (found["n"], found["filtered"]) == (374 - flagged, flagged)
    assert found["guessed"] == {"value": "mag", "error": "magerr", "band": "filtercode"}


@pytest.mark.parametrize("ids", ["none", "star"])
def test_unusable_errors_are_dropped_and_counted(fastastro, survey, ids):
    survey[3:].write("clean.csv")
    survey["err"][:3] = 0, -1, np.nan
    survey.write("dirty.csv")
    line = f"periods {{}} --id {ids} {GRID} --n-frequencies 9000"
    assert fastastro.json(line, "dirty.csv") == fastastro.json(line, "clean.csv") | {"dropped": 3}


@pytest.mark.parametrize(
    "line",
    [
        *MANY,
        "kde {} --column mag",
        "dbscan {} --columns x,y --eps 0.3",
        "ripley {} --columns x,y --window 0,10,0,10 --max-radius 1",
        f"two-point {{}} --columns x,y --boxsize 10 {BINS}",
        "survival {} --column mag --upper-limit limit",
    ],
)
def test_where_is_as_if_the_rows_were_absent(fastastro, survey, line):
    kept = survey[survey["err"] < 1.3]
    kept.write("kept.csv")
    filtered = fastastro.json(f"{line} --where ERR<1.3", "survey.csv")
    assert filtered == fastastro.json(line, "kept.csv") | {"filtered": len(survey) - len(kept)}


def test_where_cuts_the_randoms_too_unless_told(fastastro, survey):
    survey[survey["x"] < 5].write("half.csv")
    randoms = Table.read("randoms.csv")
    randoms[randoms["x"] < 5].write("half_randoms.csv")
    line = f"two-point {{}} --randoms {{}} --columns x,y {BINS}"
    expected = fastastro.json(line, "half.csv", "half_randoms.csv")["xi"]
    assert fastastro.json(f"{line} --where x<5", "survey.csv", "randoms.csv")["xi"] == expected
    line += " --where (x<5)and(err>0) --random-where"
    assert fastastro.json(f"{line} x<5", "survey.csv", "randoms.csv")["xi"] == expected
    assert fastastro.json(f"{line} none", "survey.csv", "half_randoms.csv")["xi"] == expected


def test_rows_that_where_leaves_out_keep_their_ids(fastastro):
    Path("a.csv").write_text("name,x\n01,0\n02,1\n03,2\n")
    fastastro("dbscan a.csv --column x --eps 1 --min-samples 2 --id name --where x>0 -o b.parquet")
    written = parquet.read_table("b.parquet").to_pydict()
    assert (written["id"], written["label"]) == (["01", "02", "03"], [-1, 0, 0])


def test_sexagesimal_positions_are_found_unasked(fastastro):
    rows = ["23 59 59.9,-00 00 01", "00 00 00.1,+00 00 01", "12 00 00,+10 00 00"]
    Path("a.csv").write_text("\n".join(["RAJ2000,DEJ2000", *rows]))
    apart = np.hypot(3, 2) / 3600
    for eps, sizes in [(1.01 * apart, [2]), (0.99 * apart, [])]:
        assert fastastro.json(f"dbscan a.csv --eps {eps} --min-samples 2")["size"] == sizes


@pytest.mark.parametrize(
    ("header", "rows", "options"),
    [
        ("flux", "1 <2 3 >4 5 6", ""),
        ("flux,c", "1,0 2,-1 3,0 4,1 5,0 6,0", "--upper-limit c --lower-limit c --flag=-1,1"),
        ("flux,c", "1, 2,< 3, 4,> 5, 6,", "--upper-limit c --lower-limit c --flag <,>"),
        ("flux,u,l", "1,0,0 2,1,0 3,0,0 4,0,1 5,0,0 6,0,0", "--upper-limit u --lower-limit l"),
    ],
)
def test_both_kinds_of_limit(fastastro, header, rows, options):
    Path("a.csv").write_text("\n".join([f"{header},g", *(f"{row},a" for row in rows.split())]))
    flux = np.arange(1, 7)
    expected = fa.kaplan_meier(flux, upper_limit=flux == 2, lower_limit=flux == 4)
    line = f"kaplan-meier a.csv --column flux {options}"
    alone, grouped = fastastro.json(line), fastastro.json(f"{line} --group g")
    assert alone["limits"] == grouped["limits"] == "both"
    assert alone["mean"] == grouped["mean"][0] == expected.mean


@pytest.mark.parametrize("line", MANY)
def test_a_folder_in_and_a_folder_out(fastastro, survey, line):
    Path("parts").mkdir()
    for k, rows in enumerate(np.array_split(np.arange(len(survey)), 4)):
        survey[rows].write(f"parts/part-{k}.fits")
    expected = fastastro.json(line, "survey.csv")
    assert fastastro.json(f"{line} -o results/", "parts") == expected
    assert pd.read_parquet("results")["status"].tolist() == expected["status"] == ["ok"] * 3
    assert fastastro.json(f"{line} -o results/ --memory 1GB", "parts")["resumed"] > 0
    status, _, message = fastastro.run(f"{line} -o results/ --where x>1", "parts")
    assert status == 2
    assert "--overwrite" in message


@pytest.mark.parametrize(
    "line",
    [
        *MANY,
        "bootstrap {} --column mag --seed 1",
        f"two-point {{}} --columns x,y --randoms many.fits {BINS} --weight err "
        "--random-weight none",
    ],
)
def test_a_scheduler_gives_the_local_results(fastastro, survey, client, line):
    from distributed import get_task_stream

    Table(np.random.default_rng(0).uniform(0, 10, (20_000, 2)), names=["x", "y"]).write("many.fits")
    with get_task_stream(client) as tasks:
        there = fastastro.json(f"{line} --scheduler {client.scheduler.address}", "survey.csv")
    assert tasks.data
    assert there == fastastro.json(line, "survey.csv")


def test_the_output_records_the_version_and_options(fastastro, survey):
    fastastro(f"periods survey.csv --id none {GRID} --where x>1 -o out.ecsv")
    record = Table.read("out.ecsv").meta["fastastro"]
    assert record["version"] == fa.__version__
    expected = {"command": "periods", "time": "mjd", "where": "x>1", "min_period": 1}
    assert expected.items() <= record["options"].items()


def test_a_choice_of_extension(fastastro):
    tables = [fits.BinTableHDU(Table({"x": [k, k + 2]}), name=name) for k, name in enumerate("AB")]
    fits.HDUList([fits.PrimaryHDU(), *tables]).writeto("two.fits")
    means = [
        fastastro.json(f"bootstrap two.fits --column x {option}")["estimate"]
        for option in ("", "--extension b", "--extension 2")
    ]
    assert means == [1, 2, 2]


def test_photons_in_several_files_and_cuts_on_them(fastastro):
    rng = np.random.default_rng(0)
    for name, start, zero in [("a1", 0, 0), ("a2", 1500, 0), ("b", 3000, 1)]:
        events = Table({"TIME": rng.uniform(start, start + 1000, 500), "PI": rng.random(500)})
        good = Table({"START": [start], "STOP": [start + 1000]})
        events.meta["TIMEZERO"] = zero
        tables = fits.table_to_hdu(events), fits.BinTableHDU(good, name="GTI")
        fits.HDUList([fits.PrimaryHDU(), *tables]).writeto(f"{name}.evt")
    line = f"pulsations a*.evt --frequency {1 / 1500}"
    both = fastastro.json(line)  # the gap between the files is no pulse
    assert (both["n"], both["pvalue"] > 0.01) == (1000, True)
    assert fastastro.json(f"{line} --where (time>100)and(pi>0.5)")["pvalue"] > 0.01
    assert "middle of the times" in fastastro.run(f"{line} --where abs(time-500)>100")[2]
    assert "differ in" in fastastro.run("pulsations *.evt --frequency 1")[2]
