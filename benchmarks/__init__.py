"""One command per published table: `python -m benchmarks.<name>`."""
