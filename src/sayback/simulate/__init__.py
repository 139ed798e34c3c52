"""Simulated callers. `sayback.simulate.scenarios` is the way in for tests."""
