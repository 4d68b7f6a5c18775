import shutil

import pytest
from playwright.sync_api import sync_playwright

import clustersense as cs
from tests.render.awkward import COLUMNS, LABELS, LEVELS, TITLE
from tests.support.customers import make_customers


@pytest.fixture(scope="session")
def awkward_report():
    table = make_customers(300)
    table["region"] = table["segment"].map(LEVELS)
    table["earlier"] = table["segment"].map(LEVELS)
    table["segment"] = table["segment"].map(LABELS)
    return cs.report(
        table.rename(columns=COLUMNS),
        "segment",
        outcomes=COLUMNS["churned"],
        reference="earlier",
        title=TITLE,
        top=None,
        quote_rows=True,
    )


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need Chromium on the PATH: apt-get install chromium."
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-background-networking", "--disable-component-update"],
        )
        yield launched
        launched.close()
