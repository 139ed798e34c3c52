import re
from dataclasses import fields
from pathlib import Path

from sayback.events import Event


def test_the_api_page_lists_every_event_with_its_keys():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8").partition("## Events")[2]
    listed = {
        kind: set(re.findall(r"\w+", keys)) for kind, keys in re.findall(r"^\| `(\w+)` \|(.*?)\|", page, re.M)
    }
    assert listed == {
        event.type: {key.name for key in fields(event)} - {"t"} for event in Event.__subclasses__()
    }
