"""How bad the caller's line is, and why."""
