"""Which type a column gets, and when the user is asked."""

import math
from datetime import datetime

import pyarrow as pa
import pytest

from clustersense._io import parse_text
from clustersense._utils.errors import InputError

MEASURED = [f"{n}.5" for n in range(1000)]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1.234", "5"], {"decimal": ","}, [1234, 5]),
        (["1.234", "5"], {"decimal": "."}, [1.234, 5]),
        (["1.234", "0.125"], {}, [1.234, 0.125]),
        (["1.234", "1.234.567"], {}, [1234, 1234567]),
        (["1.5", "inf", "-Inf"], {}, [1.5, math.inf, -math.inf]),
        (["1", "Unknown", "-99"], {"missing": ["unknown", "-99"]}, [1, None, None]),
        (["007", "010"], {"roles": {"x": "number"}}, [7, 10]),
        (["", "NA"], {"roles": {"x": "number"}}, [None, None]),
        (["", "NA"], {"roles": {"x": "date"}}, [None, None]),
        (["01/02/2024"], {"day_first": True}, [datetime(2024, 2, 1)]),
        (["01/02/2024"], {"day_first": False}, [datetime(2024, 1, 2)]),
        (["1/20/2024 1:05 PM -05:00"], {}, [datetime(2024, 1, 20, 18, 5)]),
        (["20240201"], {"roles": {"x": "date"}}, [datetime(2024, 2, 1)]),
        (["1.234", " NA "], {"roles": {"x": "category"}}, ["1.234", "NA"]),
        (["1", "2", "oops"], {"ignore": ["x"]}, ["1", "2", "oops"]),
    ],
)
def test_values(read_column, cells, options, expected):
    assert read_column(cells, **options).table["x"].to_pylist() == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["12345678901234567890123", "1"],
        ["1", "2", "3", "4+"],
        ["1", "2", "A", "B", "C"],
        ["NA", "EU", "NA"],
        ["0x1F", "0x20"],
        ["1.2.10", "1.3.11"],
        ["40-47-84", "20-00-00"],
        ["10:30", "11:45"],
    ],
)
def test_codes_and_categories_stay_text(read_column, cells):
    result = read_column(cells)
    assert (result.table["x"].to_pylist(), result.notices) == (cells, ())


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([*map(str, range(1, 23)), "X", "Y"] * 3, "read as text"),
        (["12 kg", "13.5 kg", "20 kg"], "move the unit"),
        (["$5", "€6"], "mixes units"),
    ],
)
def test_doubtful_columns_are_noted(read_column, cells, words):
    (note,) = read_column(cells).notices
    assert words in note.message()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["5", "1.234"], "'1.234' on line 3.*decimal="),
        (["1,234", "5"], "'1,234' on line 2.*decimal="),
        (["1.5", "2.5", "3,5"], "'3,5' on line 4"),
        (["01/02/2024", "03/04/2024"], "line 2.*day_first=True"),
        (["13/02/2024", "14/02/2024", "02/15/2024"], "line 4"),
        (["2024-01-01", "2024-01-02", "2024-02-31"], "line 4, which is not a date"),
        (["2024-01-01", "2024-01-02", "soon"], "line 4, which is not a date"),
        (["1", "2", "n.d."], "'n.d.' on line 4"),
        (["1", "2", "oops", "3"], "'oops' on line 4.*missing=..oops.*roles=.*category"),
        ([*MEASURED, "oops"], "line 1002"),
        ([*MEASURED, *["refused"] * 2000], "line 1002"),
        ([*MEASURED, "<0.1", "<0.2", "low", "high"], "line 1002"),
    ],
)
def test_ambiguity_is_an_error(read_column, cells, message):
    with pytest.raises(InputError, match=f"Column 'x' .*{message}"):
        read_column(cells)


def test_unless_strict_only_a_column_with_a_role_is_refused(read):
    content = "day,x,price\n01/02/2024,1,$5\n03/04/2024,2,€6\n05/06/2024,oops,$7\n"
    result = read(content, strict=False)
    assert (result.table.schema.types, result.notices) == (
        [pa.string(), pa.string(), pa.int64()],
        (),
    )
    with pytest.raises(InputError, match="'oops' on line 4") as refusal:
        read(content, strict=False, roles={"x": "number"})
    assert "--role" not in str(refusal.value)


def test_other_columns_settle_the_order_of_dates(read):
    table = read("a,b\n01/02/2024,02/20/2024\n").table
    assert table["a"].to_pylist() == [datetime(2024, 1, 2)]


def test_a_forced_role_names_the_line_after_blank_and_quoted_lines(read):
    with pytest.raises(InputError, match="'b' on line 7"):
        read('Title\n\nt,x,y\n"two\nlines",1,1\n\nz,b,2\n', roles={"x": "number"})


def test_parse_text():
    column = pa.chunked_array([["1.200,5", None], [" NA", "3"]])
    assert parse_text("x", column, "number").to_pylist() == [1200.5, None, None, 3]
    with pytest.raises(InputError, match=r"'1\.200,5' on row 1, which is not a date"):
        parse_text("x", column, "date")
