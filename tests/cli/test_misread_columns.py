"""Columns whose names say that they mean the opposite of what an option takes."""

import pytest


@pytest.mark.parametrize("command", ["kaplan-meier", "kaplan-meier --group Type", "survival"])
def test_a_column_that_flags_detections_needs_its_flag(fastastro, data, command):
    line = f"{command} {{}} --column logN_Be --upper-limit Ind_Be"
    status, _, error = fastastro.run(line, data / "msma/censor_Be.csv")
    assert status == 2
    assert "'Ind_Be' suggests that 1 or true may mean a detection" in error


@pytest.mark.parametrize(
    "name", ["flag", "nondetection", "not_detected", "detection_limit", "kind"]
)
def test_other_names_mean_that_one_is_a_limit(fastastro, tmp_path, name):
    (tmp_path / "t.csv").write_text(f"f,{name}\n1,0\n2,1\n3,0\n4,0\n")
    found = fastastro.json(f"kaplan-meier {{}} --column f --upper-limit {name}", tmp_path / "t.csv")
    assert found["n_limits"] == 1


@pytest.mark.parametrize("grouping", ["", "--group Asteroid"])
def test_errors_are_not_taken_for_weights(fastastro, data, grouping):
    line = f"bootstrap {{}} --column Dens,Err --statistic weighted_mean {grouping}"
    status, _, error = fastastro.run(line, data / "msma/asteroid_dens.csv")
    assert status == 2
    assert "'Err' seems to hold errors" in error
