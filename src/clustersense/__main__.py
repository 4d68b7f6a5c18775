"""`python -m clustersense`."""

from clustersense.cli import main

raise SystemExit(main())
