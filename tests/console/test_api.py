import csv
import io

import pytest

from sayback.store import board
from sayback.web.console import export
from tests.console import stories
from tests.console.site import records_site

on_both = pytest.mark.parametrize("database_url", ["sqlite", "postgres"], indirect=True)


def ids(calls):
    return [call["id"] for call in calls]


async def change(site, job, **body):
    response = await site.http.patch(f"/api/actions/{job['id']}", json={"version": job["version"], **body})
    return response.status, await response.json()


async def exported(site, query=""):
    text = await (await site.http.get(f"/api/export.csv{query}")).text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


@on_both
async def test_the_board_puts_danger_first_and_the_overview_counts_finished_real_calls(site, store):
    shift = await stories.a_shift(store)
    groups = await site.get("/api/board")
    assert {name: ids(group["calls"]) for name, group in groups.items()} == {
        "attention": [shift["danger"].id, shift["dropped"].id],
        "live": [shift["live"].id],
        "rest": [shift["job"].id, shift["sample"].id],
    }
    assert (await site.get("/api/board?limit=1"))["attention"]["more"]

    for days, periods in ((1, 24), (7, 7)):
        overview = await site.get(f"/api/overview?days={days}&utc_offset_minutes=330")
        assert len(overview["periods"]) == periods
        assert sum(period["calls"] for period in overview["periods"][-2:]) == 3
        assert overview["periods"][0]["start"][14:19] == "30:00"
        assert overview["total"].items() >= {
            "calls": 3, "completed": 1, "handoffs": 1, "repairs_per_field": 1 / 5, "reply_ms": 450,
        }.items()  # fmt: skip


@on_both
@pytest.mark.parametrize("rare", [1000, 1])
async def test_search_and_filters_find_the_right_calls(site, store, monkeypatch, rare):
    monkeypatch.setattr(board, "RARE", rare)
    shift = await stories.a_shift(store)
    for query, names in {
        "q=4trx 882": ["job"],
        f"q={shift['job'].reference}": ["job"],
        "q=(415) 555-0142": ["dropped"],
        "q=exit 12": ["job", "sample"],
        "q=%25": [],
        "q=' OR 1=1 --": [],
        "show=open": ["job"],
        "show=done": [],
        "show=live": ["live"],
        "show=attention&q=route 9&days=1": ["danger"],
    }.items():
        assert ids(await site.get(f"/api/calls?{query}")) == [shift[name].id for name in names], query

    everything = ids(await site.get("/api/calls"))
    assert ids(await site.get(f"/api/calls?limit=2&before={everything[1]}")) == everything[2:4]
    assert [job["call_id"] for job in await site.get("/api/actions?q=8KWM204")] == [shift["sample"].id]


@on_both
async def test_a_correction_is_normalised_recorded_searchable_and_exported(site, store):
    story = await stories.dispatched(store)
    [job] = await site.get("/api/actions")
    typed = {"plate": "one-4u", "callback": "(303) 555-0199", "trucks": "2"}
    _, changed = await change(site, job, arguments=typed)

    values = {"plate": "ONE4U", "callback": "+13035550199", "trucks": 2}
    assert changed["changes"][-1].items() >= {"author": "dispatcher", "changed": values}.items()
    [call] = await site.get("/api/calls?q=one4u")
    assert call["fields"]["plate"].items() >= {"value": "ONE4U", "state": "corrected"}.items()
    [row] = await exported(site)
    assert (row["id"], row["plate"], row["callback"]) == (story.id, "ONE4U", "'+13035550199")

    status, _ = await change(site, job, arguments={"plate": "STALE1"})
    assert status == 409
    assert (await site.get(f"/api/actions/{job['id']}"))["arguments"]["plate"] == "ONE4U"


async def test_a_bad_change_is_refused_with_its_cause(site, store):
    await stories.dispatched(store)
    [job] = await site.get("/api/actions")
    for body, cause in (
        ({"arguments": {"callback": "555"}}, "callback is not a whole"),
        ({"arguments": {"location": " "}}, "location cannot be left empty"),
        ({"arguments": {"trucks": "many"}}, "trucks is not valid"),
        ({"arguments": {"colour": "red"}}, "no field named colour"),
        ({"status": "lost"}, "'assigned'"),
        ({}, "either arguments or status"),
    ):
        status, answer = await change(site, job, **body)
        assert status in (404, 422)
        assert cause in str(answer["detail"])
    assert await site.get("/api/actions") == [job]


async def test_an_export_spans_batches_and_keeps_formulas_as_text(site, store, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 2)
    places = [stories.FORMULA, " @SUM(A1)", "Elm;-2+3", "Elm\n=1+1", 'Café "Zoë", I-95']
    for place in places:
        await stories.dispatched(store, location=place)
    await stories.dropped(store)

    unfinished, *rows = await exported(site)
    assert unfinished["plate"] == "7BDP310 (unconfirmed)"
    assert [row["location"] for row in reversed(rows)] == [
        f"'{stories.FORMULA}", "' @SUM(A1)", "Elm;'-2+3", "Elm\n'=1+1", 'Café "Zoë", I-95',
    ]  # fmt: skip
    assert await site.get("/api/export.json") == await site.get("/api/calls")
    assert await site.get("/api/export.json?q=nothing") == await exported(site, "?q=nothing") == []


async def test_a_call_gives_its_events_from_any_point_until_it_is_deleted(site, store):
    story = await stories.dispatched(store, recorded=True)
    path = f"/api/calls/{story.id}"
    events = (await site.get(path))["events"]
    assert (events[0]["type"], events[-1]["type"]) == ("start", "end")
    assert (await site.get(f"{path}?skip_events=5"))["events"] == events[5:]
    assert (await (await site.http.get(f"{path}/recording")).read()).startswith(b"fLaC")

    assert (await site.http.delete(path)).status == 204
    for gone in (path, f"{path}/recording", f"/api/calls?before={story.id}", "/static/any/none.js"):
        assert (await site.http.get(gone)).status == 404


async def test_every_record_needs_the_token(database_url, store):
    story = await stories.dispatched(store, recorded=True)
    call, job = f"calls/{story.id}", "actions/any"
    reads = ("board", "overview", "export.csv", "calls", call, f"{call}/recording", "actions", job)
    writes = (("POST", f"{call}/resolve"), ("DELETE", call), ("PATCH", job), ("POST", f"{job}/resend"))
    async with records_site(database_url, token="a long enough secret") as site:
        for method, path in (*(("GET", path) for path in reads), *writes):
            assert (await site.http.request(method, f"/api/{path}")).status == 401, path
