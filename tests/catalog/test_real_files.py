"""Files as archives serve them. The first values are those that a text editor shows."""

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits

from fastastro import InputError
from fastastro.catalog import Wanted, open_catalog
from tests.catalog.reading import SKY, column, lists

# The number of rows, a column, its first value and its unit.
FILES = {
    "vizier_fermi_blazars.tsv": (1392, "logRad", 42.36, u.dex(1e-7 * u.W)),
    "vizier_jla_binned.tsv": (31, "mu", 32.9539, u.mag),
    "mrt_bgps_spectroscopy.mrt": (1882, "F1.1", 0.246, u.Jy),
    "ipac_wise_most.tbl": (12, "sun_dist", 1.82, u.au),
    "gaia_archive.ecsv": (5, "phot_g_mean_flux", 234.576568712628, u.electron / u.s),
    "votable_vizier_kang2010.xml": (50, "[8.0]", np.float32(10.94), u.mag),
    "gaia_archive_m67.csv": (5546, "ra", 132.94536968437498, None),
    "ztf_irsa_lightcurve.csv": (374, "hjd", 2458206.9835605086, None),
}


@pytest.mark.parametrize("name", FILES)
def test_rows_values_and_units(data, name):
    n_rows, heading, first, unit = FILES[name]
    found = column(data / "formats" / name, heading)
    assert (len(found), found[0], getattr(found, "unit", None)) == (n_rows, first, unit)


def test_vizier_blanks_and_names(data):
    path = data / "formats/vizier_fermi_blazars.tsv"
    table = pd.read_csv(path, sep="\t", comment="#", dtype=str)[2:].map(str.strip)
    found = lists(path, [*SKY, Wanted("z", "z"), Wanted("id", "3FGL", "label")])
    numbers = [[float(cell) if cell else None for cell in table[n]] for n in ("_RA", "_DE", "z")]
    assert found == [*numbers, table["3FGL"].tolist()]


def test_sexagesimal_parts_agree_with_the_galactic_positions_beside_them(data):
    wanted = [*SKY, Wanted("l", "GLON"), Wanted("b", "GLAT")]
    ra, dec, *galactic = lists(data / "formats/mrt_bgps_spectroscopy.mrt", wanted)
    apart = SkyCoord(ra, dec, unit="deg").separation(
        SkyCoord(*galactic, unit="deg", frame="galactic")
    )
    assert apart.max() < 10 * u.arcsec
    assert any(-1 < each < 0 for each in dec)


def test_gaia_ids_and_blanks(data):
    path = data / "formats/gaia_archive_m67.csv"
    table = pd.read_csv(path)
    assert column(path, "source_id", "label").tolist() == table["source_id"].tolist()
    np.testing.assert_allclose(column(path, "parallax").filled(np.nan), table["parallax"], 1e-12)
    ecsv = data / "formats/gaia_archive.ecsv"
    names, ids = (column(ecsv, name, "label") for name in ("designation", "source_id"))
    assert names.tolist() == [f"Gaia DR3 {each}" for each in ids]


def test_fermi_nulls_vectors_and_extensions(data):
    path = data / "formats/fermi_3fhl.fit.gz"
    assert column(path, "Variability_BayesBlocks").count() == 1555
    for extension, name in [(1, "Redshift"), (1, "Flux_Band"), (2, "RAJ2000")]:
        found = np.ma.filled(column(path, name, extension=extension), np.nan)
        np.testing.assert_array_equal(found, fits.getdata(path, extension)[name].ravel())


def test_ztf_columns_are_found_but_for_its_two_times(data):
    path = data / "formats/ztf_irsa_lightcurve.csv"
    wanted = [Wanted("value"), Wanted("error", kind="error")]
    wanted += [Wanted("id", kind="label"), Wanted("band", kind="label")]
    catalog = open_catalog(path, wanted, where="catflags == 0")
    assert list(catalog.guessed.values()) == ["mag", "magerr", "oid", "filtercode"]
    assert catalog.read().n_filtered == (pd.read_csv(path)["catflags"] != 0).sum() > 0
    with pytest.raises(InputError, match=r"'hjd', 'mjd', .* --time"):
        open_catalog(path, [Wanted("time")])
