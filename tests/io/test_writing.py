import codecs
import os
from datetime import datetime

import pyarrow as pa
import pytest

from clustersense._io import (
    TABLE_SUFFIXES,
    DataFile,
    check_output,
    write_table,
    write_whole,
)
from clustersense._utils.errors import InputError
from tests.support.files import read_whole


@pytest.mark.parametrize("suffix", [*TABLE_SUFFIXES, ".CSV"])
def test_round_trip(tmp_path, suffix):
    table = pa.table(
        {
            "name, full": ["Zoë", 'a,\t"b"\nc', None],
            "x": [-5.5, None, 1e-12],
            "n": [2**62, 1, -2],
            "code": ["007", "1", "2"],
            "when": [datetime(2024, 1, 2, 3, 4), datetime(1850, 1, 1), None],
            "ok": [True, False, None],
        }
    )
    write_table(table, tmp_path / f"out{suffix}")
    assert read_whole(DataFile(tmp_path / f"out{suffix}")).table == table


@pytest.mark.parametrize(("suffix", "guard"), [(".csv", "'"), (".tsv", "'"), (".xlsx", "")])
def test_formulas_stay_text(tmp_path, suffix, guard):
    formulas, harmless = ["=1+1", "+A1", "-2+3", "@SUM(A1)"], ["-5", "-1,5", "-", "{=A1}"]
    write_table(pa.table({"=name": formulas + harmless, "n": range(8)}), tmp_path / f"o{suffix}")
    cells = read_whole(DataFile(tmp_path / f"o{suffix}")).cells
    assert cells[guard + "=name"].to_pylist() == [guard + cell for cell in formulas] + harmless


@pytest.mark.parametrize(("word", "start"), [("é", codecs.BOM_UTF8), ("e", b"")])
def test_only_non_ascii_text_gets_a_byte_order_mark(tmp_path, word, start):
    write_table(pa.table({"a": [word]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == start + f"a\n{word}\n".encode()


@pytest.mark.parametrize(
    "table",
    [
        pa.table({"a": pa.nulls(1_048_576)}),
        pa.table({str(n): pa.nulls(1) for n in range(16_385)}),
        pa.table({"a": ["x" * 32_768]}),
    ],
    ids=["rows", "columns", "cell"],
)
def test_excel_limits(tmp_path, table):
    with pytest.raises(InputError, match="Excel holds at most"):
        write_table(table, tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_overwritten(tmp_path, link):
    source = tmp_path / "in.csv"
    source.write_text("data")
    link(source, tmp_path / "link.csv")
    for target in source, tmp_path / "link.csv":
        with pytest.raises(InputError, match="is an input"):
            write_whole(target, b"new", inputs=[source])
    assert source.read_text() == "data"


@pytest.mark.parametrize(
    ("name", "message"), [("", "is a folder"), ("no/o.csv", "no folder"), ("o.doc", "must end in")]
)
def test_bad_output_paths(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / name, inputs=[], suffixes=TABLE_SUFFIXES)


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (PermissionError, InputError)]
)
def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch, failure, raised):
    def fail(_):
        raise failure

    target = tmp_path / "out.csv"
    target.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_whole(target, b"new")
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "old")


def test_permissions_are_ordinary(tmp_path):
    (tmp_path / "plain").write_text("")
    write_whole(tmp_path / "whole", b"")
    assert (tmp_path / "whole").stat().st_mode == (tmp_path / "plain").stat().st_mode
