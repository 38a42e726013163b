"""Users' files: tables of pairs, labels or predictions, read as they come and written safely."""

from dataset_scripts.tables.reading import TABLE_SUFFIXES, read_table
from dataset_scripts.tables.row import Row
from dataset_scripts.tables.writing import write_rows

__all__ = ["TABLE_SUFFIXES", "Row", "read_table", "write_rows"]
