"""The manual's code runs, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SAMPLES = {
    page.name: re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL) for page in PAGES
}


@pytest.mark.parametrize("page", [name for name, samples in SAMPLES.items() if samples])
def test_the_samples_on_a_page_run(page, monkeypatch):
    for vendor in ("OPENAI", "DEEPGRAM", "CARTESIA", "ASSEMBLYAI"):
        monkeypatch.setenv(f"{vendor}_API_KEY", "unused")
    Path("sample.py").write_text("\n".join(SAMPLES[page]), "utf-8")
    done = subprocess.run([sys.executable, "sample.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_pharmacy_agent_takes_a_call():
    Path("agent.py").write_text(SAMPLES["agents.md"][0], "utf-8")
    turns = "4 4 1 7 0 9\nI'll pick it up\nI don't have one\nyes\ncancel that\n"
    command = [sys.executable, "-m", "sayback", "chat", "agent.py"]
    said = subprocess.run(command, input=turns, capture_output=True, text=True, check=True).stdout
    assert '"prescription": "441709", "phone": null, "pickup": "in store"' in said
    assert "Your refill is cancelled." in said


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
