"""The published answers, through the command line."""

import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table
from scipy.spatial import cKDTree


def test_linear_period(fastastro, data):
    path = data / "lightcurves/linear_11375941.csv"
    summary = fastastro.json("periods {} --time t --value mag --error magerr", path)
    assert 24 * summary["period"] == pytest.approx(2.58014, abs=0.00004)


def test_periods_of_all_stripe_82_stars(fastastro, data):
    line = "periods {} --id id --time time --value mag --error mag_err -o periods.fits"
    path = data / "lightcurves/s82_rrlyrae.parquet"
    summary = fastastro.json(f"{line} --min-period 0.2 --max-period 1.25", path)
    assert summary["statuses"] == {"ok": 322}
    published = Table.read(data / "lightcurves/s82_rrlyrae_periods.csv")
    assert Table.read("periods.fits")["id"].tolist() == sorted(published["id"])


def test_ophiuchus_cluster(fastastro, data):
    path = data / "clustering/gaia_dr2_ophiuchus.csv"
    stars = Table.read(path)
    scaled = ",".join(name for name in stars.colnames if name.endswith("_scaled"))
    line = (
        f"dbscan {{}} --columns {scaled} --eps 0.373 --min-samples 100 --id source_id -o out.fits"
    )
    assert fastastro.json(line, path)["size"] == [492]
    assert Table.read("out.fits")["id"].tolist() == stars["source_id"].tolist()


def test_asurv_means(fastastro, data):
    line = "kaplan-meier {} --column log_L_IR --upper-limit censor --flag -1 --group group"
    summary = fastastro.json(line, data / "censored/asurv_gal2.csv")
    assert summary["mean"][:2] == pytest.approx([27.767, 29.460], abs=5e-4)
    assert summary["mean_error"][:2] == pytest.approx([0.515, 0.460], abs=5e-4)


def test_shapley_galaxies_cluster_in_their_polygon(fastastro, data):
    line = "ripley {} --columns R.A.,Dec. --polygon {} --polygon-columns ra,dec --max-radius 1"
    summary = fastastro.json(
        line, data / "msma/Shapley_galaxy.csv", data / "msma/Shapley_window.csv"
    )
    assert summary["n"] == 4215
    assert (np.array(summary["l"]) > 1.5 * np.array(summary["radius"])).all()


def test_2dflens_correlation_across_ra_zero_agrees_with_scipys_counts(fastastro, data):
    line = "two-point {} --randoms {} --ra ra --dec dec --weight weight"
    paths = [data / f"galaxies/2dflens_{kind}.parquet" for kind in ("galaxies", "randoms")]
    xi = fastastro.json(f"{line} --min-separation 0.03 --max-separation 0.3 --bins 3", *paths)["xi"]

    tables = [pd.read_parquet(path).astype(float) for path in paths]
    trees = [cKDTree(SkyCoord(t.ra, t.dec, unit="deg").cartesian.xyz.value.T) for t in tables]
    chords = 2 * np.sin(np.radians(np.geomspace(0.03, 0.3, 4)) / 2)

    def fraction(i, j):
        v, w = np.array(tables[i].weight), np.array(tables[j].weight)
        pairs = np.diff(trees[i].count_neighbors(trees[j], chords, weights=(v, w)))
        return pairs / (v.sum() * w.sum() - (v @ w if i == j else 0))

    assert xi == pytest.approx((fraction(0, 0) - 2 * fraction(0, 1)) / fraction(1, 1) + 1, rel=1e-8)
