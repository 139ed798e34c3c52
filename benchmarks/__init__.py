"""Benchmarks. Run each with `uv run python -m benchmarks.NAME`."""
