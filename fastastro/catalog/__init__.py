"""Read and write tables."""

from fastastro.catalog.read import Catalog, read_catalog
from fastastro.catalog.write import table_writer, written_whole

__all__ = ["Catalog", "read_catalog", "table_writer", "written_whole"]
