"""Results go to standard output, and everything else to standard error."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from clustersense.words import visible

if TYPE_CHECKING:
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
