"""Files in and out: what people and spreadsheets save becomes a typed Arrow table."""

from clustersense._io.data_file import DataFile
from clustersense._io.npy import read_embedding
from clustersense._io.reading import read_file
from clustersense._io.typed import TypedTable
from clustersense._io.writing import TABLE_SUFFIXES, check_output, write_table, write_whole

__all__ = [
    "TABLE_SUFFIXES",
    "DataFile",
    "TypedTable",
    "check_output",
    "read_embedding",
    "read_file",
    "write_table",
    "write_whole",
]
