"""Files in and out: what people and spreadsheets save becomes a typed Arrow table."""

from clustersense.data.files.columns import parse_text
from clustersense.data.files.embedding import read_embedding
from clustersense.data.files.options import DataFile
from clustersense.data.files.output import check_output, write_whole
from clustersense.data.files.reading import FileTable, read_file
from clustersense.data.files.writing import TABLE_SUFFIXES, write_table

__all__ = [
    "TABLE_SUFFIXES",
    "DataFile",
    "FileTable",
    "check_output",
    "parse_text",
    "read_embedding",
    "read_file",
    "write_table",
    "write_whole",
]
