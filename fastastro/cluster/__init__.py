"""Find groups of points."""

from fastastro.cluster.density_based import DBSCANResult, dbscan, sky_dbscan

__all__ = ["DBSCANResult", "dbscan", "sky_dbscan"]
