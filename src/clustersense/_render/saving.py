"""Writing a page to a file."""

import json
from pathlib import Path

from clustersense._io import check_output, write_whole
from clustersense._render.audience import READER
from clustersense._render.html import to_html
from clustersense._render.markdown import to_markdown
from clustersense._render.pages import full, warnings_of
from clustersense._results.result import Result, Saveable

SUFFIXES = (".html", ".htm", ".md", ".json")


def save(result: Saveable, path: Path) -> None:
    check_output(path, inputs=result.inputs, suffixes=SUFFIXES)
    suffix = path.suffix.lower()
    if suffix == ".json":
        text = to_json_text(result) + "\n"
    else:
        write = to_markdown if suffix == ".md" else to_html
        text = write(result.title, full(result, READER) + warnings_of(result, READER))
    write_whole(path, text.encode(), inputs=result.inputs)


def to_json_text(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=1, allow_nan=False)
