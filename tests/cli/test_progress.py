"""A terminal shows that work goes on, and a pipe gets nothing but the messages."""

import sys

import pytest

import clustersense as cs
from tests.support.customers import make_customers

ERASE_LINE = "\x1b[2K"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    make_customers(200).to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    ("is_terminal", "flags", "is_shown"),
    [(True, [], True), (True, ["--no-progress"], False), (False, [], False)],
)
def test_a_command_shows_progress_in_a_terminal(
    run, file, monkeypatch, is_terminal, flags, is_shown
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    code, out, err = run("explain", file, "--labels", "segment", *flags)
    assert (code, "Working" in err, "Working" in out) == (0, is_shown, False)
    assert (ERASE_LINE in err.rpartition("Working")[2]) == is_shown


@pytest.mark.parametrize("progress", [True, False])
def test_a_function_shows_it_when_asked(file, capsys, progress):
    cs.evaluate(file, "segment", progress=progress)
    assert ("Working" in capsys.readouterr().err) == progress


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["report", "--help"]])
def test_help_is_no_work(run, file, monkeypatch, arguments):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run(*arguments)[::2] == (0, "")
