import json
from dataclasses import dataclass

import numpy as np
import pytest
from astropy.table import Table

import fastastro as fa
from fastastro.cli import main


@dataclass
class CommandLine:
    capsys: object

    def __call__(self, line, *paths):
        """What a command prints; each {} in it stands for one of ``paths``."""
        status, out, err = self.run(line, *paths)
        assert status == 0, err
        return out

    def run(self, line, *paths):
        remaining = iter(paths)
        status = main([str(next(remaining)) if word == "{}" else word for word in line.split()])
        return status, *self.capsys.readouterr()

    def json(self, line, *paths):
        return json.loads(self(f"{line} --json", *paths))


@pytest.fixture
def fastastro(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CommandLine(capsys)


@pytest.fixture
def survey(tmp_path):
    """One table, saved as survey.csv, with columns for every command; and randoms.csv."""
    rng = np.random.default_rng(3)
    curves = fa.simulate.light_curves(3, epochs=(100, 100), periods=(2, 9), amplitude=3, rng=rng)
    x, y = fa.simulate.clustered_points(300, 2, width=0.3, boxsize=10, cluster_size=60, rng=rng).T
    columns = {"star": curves.ids, "mjd": curves.t, "mag": curves.y, "err": curves.dy}
    table = Table({**columns, "x": x, "y": y, "limit": rng.integers(2, size=300)})
    table.write(tmp_path / "survey.csv")
    Table(rng.uniform(0, 10, (900, 2)), names=["x", "y"]).write(tmp_path / "randoms.csv")
    return table
