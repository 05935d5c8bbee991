"""The commands behind every figure in docs/. Run one as `python -m benchmarks.NAME --help`."""
