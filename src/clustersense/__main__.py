"""`python -m clustersense`."""

from clustersense._cli import program

raise SystemExit(program())
