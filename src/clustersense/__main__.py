"""`python -m clustersense`."""

from clustersense._cli import main

raise SystemExit(main())
