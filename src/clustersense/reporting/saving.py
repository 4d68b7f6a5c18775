"""Writing a report to a file."""

import json
from pathlib import Path

from clustersense.data.files import check_output, write_whole
from clustersense.reporting.html import to_html
from clustersense.reporting.markdown import to_markdown
from clustersense.reporting.pages import full
from clustersense.results import Result
from clustersense.summary.building import Report

SUFFIXES = (".html", ".htm", ".md", ".json")


def save(report: Report, path: Path) -> None:
    check_output(path, inputs=report.excerpt.inputs, suffixes=SUFFIXES)
    suffix = path.suffix.lower()
    if suffix == ".json":
        text = to_json_text(report) + "\n"
    else:
        text = (to_markdown if suffix == ".md" else to_html)(report.title, full(report))
    write_whole(path, text.encode(), inputs=report.excerpt.inputs)


def to_json_text(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=1, allow_nan=False)
