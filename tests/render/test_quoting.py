import pytest

import clustersense as cs
from tests.support.customers import make_customers

FORMATS = ["html", "md", "json"]
TABLE = make_customers(200)
# The numbers occur nowhere but in a quoted row: single digits are not read as words.
TABLE["remark"] = [f"called about the bill {'/'.join(f'{row:03d}')}" for row in range(200)]


@pytest.fixture(scope="module")
def quoting():
    return cs.report(TABLE, "segment", text="remark")


@pytest.fixture(scope="module")
def silent():
    return cs.report(TABLE, "segment", text="remark", quote_rows=False)


def saved(report, folder, suffix):
    return report.save(folder / f"report.{suffix}").read_text("utf-8")


@pytest.mark.parametrize("suffix", FORMATS)
def test_rows_are_quoted_by_default_but_identifiers_are_not(quoting, tmp_path, suffix):
    text = saved(quoting, tmp_path, suffix)
    assert sum(remark in text for remark in TABLE["remark"]) == 3 * 5
    assert not any(identifier in text for identifier in TABLE["customer_id"])
    assert suffix == "json" or "This report quotes a few rows" in text


@pytest.mark.parametrize("suffix", FORMATS)
def test_rows_can_be_left_out(silent, tmp_path, suffix):
    text = saved(silent, tmp_path, suffix)
    assert not any(value in text for value in [*TABLE["remark"], *TABLE["customer_id"]])
    assert "What do their rows look like?" not in text
    assert suffix == "json" or "This report quotes no rows" in text
