"""Writing a report to a file."""

import json
from collections.abc import Sequence
from pathlib import Path

from clustersense._io import check_output, write_whole
from clustersense._render.audience import READER
from clustersense._render.html import to_html
from clustersense._render.markdown import to_markdown
from clustersense._render.pages import full
from clustersense._report.report import Report
from clustersense._results.result import Result

SUFFIXES = (".html", ".htm", ".md", ".json")


def save(report: Report, path: Path, inputs: Sequence[Path]) -> None:
    """`inputs` are the files that the report was made from, which are never overwritten."""
    check_output(path, inputs=inputs, suffixes=SUFFIXES)
    suffix = path.suffix.lower()
    if suffix == ".json":
        text = to_json_text(report) + "\n"
    elif suffix == ".md":
        text = to_markdown(report.title, full(report, READER))
    else:
        text = to_html(report.title, full(report, READER))
    write_whole(path, text.encode(), inputs=inputs)


def to_json_text(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=1, allow_nan=False)
