"""Results go to standard output, and everything else to standard error."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustersense.words import visible

if TYPE_CHECKING:
    from clustersense.data.files import DataFile
    from clustersense.data.loading import Options
    from clustersense.data.sources import Source
    from clustersense.results import Result


def emit(result: "Result", as_json: bool, *written: Path | None) -> None:
    from rich.console import Console

    from clustersense import reporting

    if as_json:
        print(reporting.to_json_text(result))
    else:
        reporting.show(result, Console(width=None if sys.stdout.isatty() else 120))
    reporting.show_warnings(result, Console(stderr=True))
    for path in filter(None, written):
        print(f"Wrote {visible(str(path))}", file=sys.stderr)


def check_report_path(path: Path | None, *inputs: str) -> None:
    """Fail before the work, not after it."""
    from clustersense.data.files import check_output
    from clustersense.reporting import SUFFIXES

    if path:
        check_output(path, inputs=inputs, suffixes=SUFFIXES)


def open_for_labelling(file: "DataFile", options: "Options", path: Path | None) -> "Source":
    """Read the file once, keeping its cells as they were written."""
    from clustersense.data.files import TABLE_SUFFIXES, check_output
    from clustersense.data.loading import as_list
    from clustersense.data.sources import open_source

    if path:
        check_output(path, inputs=[file.path], suffixes=TABLE_SUFFIXES)
    return open_source(file, roles=options.get("roles"), ignore=as_list(options.get("ignore")))


def write_rows(source: "Source", added: Mapping[str, Any], path: Path | None) -> Path | None:
    from clustersense.data.labelled_rows import write_labelled_rows

    for note in write_labelled_rows(source, added, path) if path else []:
        print(visible(note), file=sys.stderr)
    return path
