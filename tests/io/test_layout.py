"""Headers, footers, lone columns and broken files."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from clustersense import _defaults as defaults
from clustersense._io import DataFile, read_embedding
from clustersense._utils.errors import InputError
from tests.support.files import read_whole

TOTALS = "name,a,b\nw,1,2\nx,3,4\ny,5,6\nz,7,8\n{},16,20\n"


def zipped(content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        # A fixed date, since the bytes are part of a test's id, which all workers must share.
        archive.writestr(zipfile.ZipInfo("member"), content, zipfile.ZIP_DEFLATED)

    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("label\n1\n\n2\n\n", {}, {"label": [1, None, 2]}),
        ('label\n1\n""\n', {}, {"label": [1, None]}),
        ("my label\nCluster 1\nCluster 2\n", {}, {"my label": ["Cluster 1", "Cluster 2"]}),
        ("x\n1,5\n2,5\n", {}, {"x": [1.5, 2.5]}),
        ("x\na\nb, c\nd\n", {}, {"x": ["a", "b, c", "d"]}),
        ('x\n"a;b"\n"c;d"\n', {}, {"x": ["a;b", "c;d"]}),
        ("Labels\n\nx\n1\n2\n", {}, {"x": [1, 2]}),
        ("Title\na,b\n1,2\n3,4\n", {}, {"a": [1, 3], "b": [2, 4]}),
        ("Title\n\na,b\nw,x\ny,z\n", {}, {"a": ["w", "y"], "b": ["x", "z"]}),
        ("# By Ann\n# Monday\na,b\nw,x\ny,z\n", {}, {"a": ["w", "y"], "b": ["x", "z"]}),
        ("a   b\n1   2\n30  4\n", {}, {"a": [1, 30], "b": [2, 4]}),
        ("a, cm;b, kg\n1,5;2,5\n", {}, {"a, cm": [1.5], "b, kg": [2.5]}),
        ("a,a,,a_2\n1,2,3,4\n", {}, {"a": [1], "a_3": [2], "column_3": [3], "a_2": [4]}),
        ("0,1\n0.5,1.5\n", {}, {"0": [0.5], "1": [1.5]}),
        ("land,2019,2020\nx,1,2\n", {}, {"land": ["x"], "2019": [1], "2020": [2]}),
        (",0\n0,5\n1,6\n", {}, {"row": [0, 1], "0": [5, 6]}),
        ('a,b\n5" nail,1\n6" nail,2\n', {}, {"a": ['5" nail', '6" nail'], "b": [1, 2]}),
        ("1,2\n3,4\n", {"header_line": 0}, {"column_1": [1, 3], "column_2": [2, 4]}),
        ("a,b\n7,2\n3,4\n", {"header_line": 2}, {"7": [3], "2": [4]}),
        ("a#b\nx#y\n", {"delimiter": "#"}, {"a": ["x"], "b": ["y"]}),
        ("a,b\n1,2\n3,4\n\nMade by Ann\n", {"footer_rows": 1}, {"a": [1, 3], "b": [2, 4]}),
    ],
)
def test_layouts(read, content, options, expected):
    assert read(content, **options).table.to_pydict() == expected


@pytest.mark.parametrize(("footer_rows", "rows"), [(0, 5), (1, 4)])
def test_totals_can_be_kept_or_skipped(read, footer_rows, rows):
    assert read(TOTALS.format("Total"), footer_rows=footer_rows).table.num_rows == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cell"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 cell"),
        ("a;b\n1;2\n3\n4\n5\n", "Line 3 has 1 cell"),
        ('a,b\n1,x\n2,"y\n3,z\n', "opens on line 3"),
        ('a,b\n1,"x\n2,"y"\n3,z\n', "opens on line 2"),
        (TOTALS.format("Total"), "line 6, looks like totals.*footer_rows=1"),
        (TOTALS.format(""), "line 6, looks like totals"),
        ("a,b\nx,1\ny,2\nSource: Ann,\n", "line 4, looks like a note"),
        (
            "5.1,3.5,setosa\n4.9,3.0,setosa\n4.7,3.2,rose\n",
            "Line 1 looks like data.*header_line=0",
        ),
        ("0\n1\n0\n2\n", "Line 1 looks like data"),
        ("a\nb\na\nb\n", "Line 1 looks like data"),
        ("x\nSmith, J\nDoe, A\n", "Line 2 has 2 cell"),
        ("", "empty"),
        ("\n \n", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\n,\n", "no rows"),
        ('[{"a": 1},\n{"a": 2}]', "not a table"),
        (bytes(range(256)), "not a table"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "damaged"),
        (b"PK\x03\x04broken", "not a workbook"),
        (zipped("text"), "not a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a workbook"),
        (b"PAR1\x15broken", "damaged"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=rf"table\.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(("name", "message"), [("absent.csv", "no such file"), ("", "folder")])
def test_paths_that_are_not_files(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_whole(DataFile(tmp_path / name))


@pytest.mark.parametrize("options", [{"decimal": ";"}, {"delimiter": "ab"}, {"header_line": -1}])
def test_bad_options(options):
    with pytest.raises(InputError, match="must be"):
        DataFile("table.csv", **options)


@pytest.mark.parametrize(
    "content",
    [gzip.compress(bytes(2000)), zipped(bytes(2000)), pd.DataFrame({"a": [0] * 500}).to_parquet()],
    ids=["gzip", "zip", "parquet"],
)
def test_limit_on_unpacked_size(read, monkeypatch, content):
    monkeypatch.setattr(defaults, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        read(content)


def test_limit_on_columns(read, monkeypatch):
    monkeypatch.setattr(defaults, "MAX_TABLE_COLUMNS", 2)
    with pytest.raises(InputError, match="3 columns"):
        read("a,b,c\n1,2,3\n")


def test_embedding(tmp_path):
    np.save(tmp_path / "e.npy", np.eye(3, dtype=np.float32))
    np.testing.assert_array_equal(read_embedding(tmp_path / "e.npy"), np.eye(3))


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.write_text("1,2"), "not a whole"),
        (lambda path: np.save(path, np.array([{}])), "not a whole"),
        (lambda path: np.save(path, np.array(["a"])), "must hold numbers"),
    ],
)
def test_bad_embedding(tmp_path, save, message):
    save(tmp_path / "e.npy")
    with pytest.raises(InputError, match=message):
        read_embedding(tmp_path / "e.npy")
