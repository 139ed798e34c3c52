"""How long the board takes to open in Chromium, and each of its queries, with many stored calls.

python -m benchmarks.board [--calls 100000] [--db URL]
"""

import argparse
import asyncio
import random
import shutil
import string
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

import psutil
from playwright.sync_api import sync_playwright
from sqlalchemy import Connection, insert

from sayback.store import Store
from sayback.store.schema import actions, calls, changes, search_text

RUNS = 7
QUERIES = (
    "/api/board",
    "/api/board?q=4TRX882",
    "/api/board?q=honda",
    "/api/board?show=open",
    "/api/board?show=done",
    "/api/calls",
    "/api/actions",
    "/api/overview?days=1",
    "/api/overview?days=30",
    "/api/export.csv?days=1",
)
DRAWN = """new MutationObserver((_, observer) => {
  if (!document.querySelector(".call")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.drawnAt = performance.now())));
}).observe(document, { childList: true, subtree: true })"""


def store_calls(connection: Connection, numbers: range, total: int) -> None:
    """Spread over 90 days. Four in five have a job, and one in fifty was never seen to."""
    rng, rows = random.Random(numbers.start), {calls: [], actions: [], changes: []}
    for number in numbers:
        at, key = time.time() - 90 * 86_400 * (1 - number / total), uuid.UUID(int=rng.getrandbits(128)).hex
        values = {
            "location": f"I-{rng.randint(5, 99)} north, exit {rng.randint(1, 300)}",
            "vehicle": rng.choice(("blue Honda Civic", "white Ford F-150", "red Toyota Camry", "Kia Soul")),
            "plate": "".join(rng.choices(string.ascii_uppercase + string.digits, k=7))
            if number
            else "4TRX882",
            "callback": f"+1202{rng.randrange(10**7):07}",
        }
        both = {
            "id": key,
            "agent": "roadside",
            "sample": False,
            "updated_at": at,
            "caller_number": values["callback"],
        }
        fields = {
            name: {"label": name, "value": value, "state": "confirmed", "required": True}
            for name, value in values.items()
        }
        flagged = "dropped" if number % 50 == 0 else None
        rows[calls].append(
            both
            | {
                "transport": "twilio",
                "status": "ended",
                "started_at": at,
                "ended_at": at + 70,
                "end_reason": "completed",
            }
            | {
                "attention": flagged,
                "handoff": flagged,
                "urgent": False,
                "transferred": False,
                "recorded": False,
            }
            | {"turns": 6, "captured": 4, "repairs": rng.choice((0, 0, 1, 2)), "reply_ms": rng.gauss(520, 80)}
            | {"risk": rng.betavariate(2, 6), "fields": fields, "search": search_text(*values.values())}
        )
        if number % 5:
            reference, status = str(100_000 + number), "open" if total - number < 30 else "done"
            job = {"status": status, "version": 1, "arguments": values}
            rows[actions].append(
                both
                | job
                | {"reference": reference, "call_id": key, "tool": "dispatch", "created_at": at, "guesses": 0}
                | {"delivery": "delivered", "search": search_text(reference, *values.values())}
            )
            rows[changes].append(
                job | {"action_id": key, "at": at, "kind": "created", "author": "caller", "changed": {}}
            )
    for table, batch in rows.items():
        connection.execute(insert(table), batch)


async def fill(url: str, total: int) -> None:
    store = await Store.open(url)
    if await store.read(lambda connection: connection.execute(calls.select().limit(1)).first()):
        sys.exit("This database holds calls already. Name an empty one.")
    for start in range(0, total, 5000):
        await store.write(store_calls, range(start, min(total, start + 5000)), total)
    await store.aclose()


@contextmanager
def serving(url: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "sayback", "serve", "--port", "0", "--db", url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            words = (word for line in server.stdout for word in line.split())
            yield (
                next(word for word in words if word.startswith("http://")).rstrip("/"),
                psutil.Process(server.pid),
            )
        finally:
            server.terminate()


def time_query(address: str) -> float:
    began = time.perf_counter()
    with urllib.request.urlopen(address) as response:
        while response.read(1 << 20):
            pass
    return 1000 * (time.perf_counter() - began)


def time_opening(address: str, runs: int) -> list[float]:
    """From the start of navigation to the first painted rows, each time with an empty cache."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )
        times = []
        for _ in range(runs):
            with browser.new_context() as context:
                page = context.new_page()
                page.add_init_script(DRAWN)
                page.wait_for_timeout(3000)  # a new window is busy with itself at first
                page.goto(address)
                times.append(page.wait_for_function("() => window.drawnAt").json_value())
        return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--db", help="an empty database; the default is a temporary SQLite file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        url = options.db or f"sqlite:///{folder}/calls.db"
        asyncio.run(fill(url, options.calls))
        with serving(url) as (address, server):
            for query in QUERIES:
                time_query(address + query)
                before = sum(server.cpu_times()[:2])
                wall = median(time_query(address + query) for _ in range(RUNS))
                cpu = 1000 * (sum(server.cpu_times()[:2]) - before) / RUNS
                print(f"{query:28}{wall:8.0f} ms, with {cpu:.0f} ms of the server's CPU")
            times = time_opening(f"{address}/board", RUNS)
            print(f"{'board drawn in Chromium':28}{median(times):8.0f} ms (slowest {max(times):.0f})")


if __name__ == "__main__":
    main()
