"""Tables of facts. SOURCES.md credits them."""

import csv
from importlib.resources import files


def read_table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((files(__name__) / name).read_text(encoding="utf-8").splitlines()))
